"""What is passed to the peers, and read from them."""

from cobasket_bench.job import Job, Kind
from cobasket_bench.programs.native import lcm_results


def test_lcm_s_empty_set_is_subtracted_only_where_it_was_counted() -> None:
    assert lcm_results("iters=4\n4\n1\n3\n") == 3
    assert lcm_results("iters=4\n4\n0\n1\n3\n") == 4


def test_a_job_reaches_a_python_peer_with_its_kind() -> None:
    job = Job("baskets.dat", baskets=9, min_count=2, kind=Kind.MAXIMAL)
    assert Job.from_json(job.to_json()).kind is Kind.MAXIMAL
