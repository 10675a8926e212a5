"""Races between real processes that print a fixed answer."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from cobasket_bench.answers import Syntax
from cobasket_bench.process import Limits, RunError, measure
from cobasket_bench.race import WRONG, Entrant, Method, Outcome, Row, run_race

LIMITS = Limits(seconds=30, memory_bytes=2**30)
BASKETS = 4
ANSWER = "1 (3)\n9 (4)\n1 9 (3)\n"


def printer(answer: str, count_when_discarding: int | None = None) -> Entrant:
    def command(output: Path | None) -> list[str]:
        count = (None if output else count_when_discarding) or answer.count("\n")
        script = 'printf %s "$0" > "$1"; echo "$2" >&2'
        return ["sh", "-c", script, answer, str(output or os.devnull), str(count)]

    return Entrant("printer", command, lambda messages, _: int(messages), Syntax.ITEMSETS)


def race(peer: Entrant, known_results: int = 3) -> list[Outcome]:
    row = Row("row", BASKETS, [replace(printer(ANSWER), ours=True), peer], known_results)
    return list(run_race(row, Method(runs=2, write_files=False, limits=LIMITS)).outcomes)


def test_equal_answers_are_timed() -> None:
    outcomes = race(printer("9 1 (3)\n9 (4)\n1 (3)\n"))
    assert [(each.verdict, len(each.runs)) for each in outcomes] == [(None, 2), (None, 2)]


def test_a_different_answer_of_the_same_size_fails() -> None:
    _, peer = race(printer("1 (3)\n9 (4)\n1 9 (2)\n"))
    assert peer.verdict == WRONG and peer.fails_benchmark


def test_a_wrong_count_on_a_timed_run_fails() -> None:
    assert race(printer(ANSWER, count_when_discarding=2))[1].verdict == WRONG


def test_agreeing_on_the_wrong_number_of_results_fails() -> None:
    assert race(printer(ANSWER), known_results=4)[0].verdict == WRONG


def test_only_a_peer_known_for_it_may_omit_an_item_in_every_basket() -> None:
    peer = printer("1 (3)\n1 9 (3)\n")
    assert race(peer)[1].verdict == WRONG
    assert race(replace(peer, omits_universal=True))[1].verdict is None


def test_a_peer_that_crashes_does_not_fail_the_benchmark() -> None:
    _, peer = race(replace(printer(ANSWER), command=lambda _: ["false"]))
    assert peer.verdict == "failed" and not peer.fails_benchmark


def test_our_own_memory_is_not_charged_to_the_program(tmp_path: Path) -> None:
    ballast = b"x" * (100 << 20)
    assert measure(["true"], LIMITS, tmp_path).peak_bytes < len(ballast) / 10


def test_limits_stop_a_run(tmp_path: Path) -> None:
    with pytest.raises(RunError, match="timed out"):
        measure(["sleep", "30"], replace(LIMITS, seconds=0.1), tmp_path)
    hog = [sys.executable, "-c", "import time; held = b'x' * (100 << 20); time.sleep(30)"]
    with pytest.raises(RunError, match="out of memory"):
        measure(hog, replace(LIMITS, memory_bytes=50 << 20), tmp_path)
