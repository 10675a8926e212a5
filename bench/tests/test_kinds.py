"""The data and the NumPy baseline of the `kinds` suite."""

from pathlib import Path

import numpy as np
import polars as pl

from cobasket_bench.data.resampled import resample_baskets, resample_table
from cobasket_bench.job import Job
from cobasket_bench.routes import fuzzy


def test_a_resampled_table_is_seeded_and_holds_new_rows() -> None:
    table = pl.DataFrame({"pay": [0, 1000, 5000], "job": ["none", "cook", "pilot"]})
    larger = resample_table(table, 3000)
    assert larger.equals(resample_table(table, 3000))
    assert larger.schema == table.schema
    assert larger.n_unique() > 300
    assert larger.filter(job="none")["pay"].median() == 0


def test_resampled_baskets_mostly_keep_their_items_together() -> None:
    sales = resample_baskets(pl.Series([["gin", "tonic"], ["tea"], ["a", "b", "c"]]), 1000)
    baskets = sales.group_by("basket").agg("item")["item"].to_list()
    assert len(baskets) == 1000
    pairs = [basket for basket in baskets if len(basket) == 2]
    assert 0.8 * len(pairs) < pairs.count(["gin", "tonic"]) < len(pairs)


def test_terms_peak_in_the_middle_of_each_third() -> None:
    assert fuzzy.peaks(np.arange(1, 10)) == (2, 5, 8)
    assert fuzzy.peaks(np.array([0, 0, 0, 0, 0, 0, 3, 4, 5, 9])) == (0, 4, 9)


def test_the_baseline_sums_the_least_degrees(tmp_path: Path) -> None:
    path = tmp_path / "table.csv"
    path.write_text("size,tag\n0,a\n1,a\n4,?\n6,b\n8,b\n")
    assert sorted(fuzzy.mine(Job(str(path), 5, min_count=1, confidence_percent=80))) == [
        "size=high => tag=b (1.500000)\n",
        "size=low => tag=a (1.750000)\n",
        "tag=a => size=low (1.750000)\n",
    ]
