"""The fingerprint ignores order, and nothing else."""

from pathlib import Path

import pytest

from cobasket_bench import answers
from cobasket_bench.answers import Answer, Syntax, read_answer

BASKETS = 9
ITEMSETS = "1 2 (3)\n3 4 (3)\n5 (4)\n"


def read(folder: Path, text: str, syntax: Syntax = Syntax.ITEMSETS) -> Answer:
    path = folder / "results"
    path.write_text(text)
    return read_answer(path, syntax, BASKETS)


def test_order_and_the_empty_set_are_ignored(tmp_path: Path) -> None:
    assert read(tmp_path, " (9)\n5 (4)\n4 3 (3)\n2 1 (3)\n") == read(tmp_path, ITEMSETS)


def test_block_boundaries_are_ignored(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    whole = read(tmp_path, ITEMSETS)
    monkeypatch.setattr(answers, "BLOCK_BYTES", 3)
    assert read(tmp_path, ITEMSETS) == whole


@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param("1 2 (3)\n3 4 (3)\n5 (5)\n", id="count"),
        pytest.param("1 2 (3)\n3 4 (3)\n6 (4)\n", id="item"),
        pytest.param("1 2 (4)\n3 4 (3)\n5 (3)\n", id="counts swapped"),
        pytest.param("1 4 (3)\n3 2 (3)\n5 (4)\n", id="items swapped"),
        pytest.param("1 2 (3)\n1 2 (3)\n5 (4)\n", id="repeated"),
        pytest.param("1 2 (3)\n3 4 (3)\n", id="lost"),
        pytest.param("", id="empty"),
    ],
)
def test_any_other_change_is_noticed(tmp_path: Path, wrong: str) -> None:
    assert read(tmp_path, wrong) != read(tmp_path, ITEMSETS)


def test_a_rule_is_the_same_in_every_syntax_but_keeps_its_direction(tmp_path: Path) -> None:
    rule = read(tmp_path, "1 5 => 9 (3)\n", Syntax.RULES)
    csv = 'antecedent,consequent,count,lift\n"{5,1}",{9},3,1.5\n'
    assert read(tmp_path, csv, Syntax.RULES_CSV) == rule
    assert read(tmp_path, "9 <- 5 1 (3)\n", Syntax.REVERSED_RULES) == rule
    assert read(tmp_path, "1 9 => 5 (3)\n", Syntax.RULES) != rule
    assert read(tmp_path, "9 => 1 5 (3)\n", Syntax.RULES) != rule


def test_a_sum_of_degrees_is_compared_to_the_millionth(tmp_path: Path) -> None:
    rule = read(tmp_path, "1 => 9 (3200000.5)\n", Syntax.FUZZY_RULES)
    assert read(tmp_path, "1 => 9 (3200000.500000)\n", Syntax.FUZZY_RULES) == rule
    assert read(tmp_path, "1 => 9 (3200000.500001)\n", Syntax.FUZZY_RULES) != rule


@pytest.mark.parametrize("line", ["1 2\n", "1 2 (0.5)\n"])
def test_a_line_without_a_count_is_refused(tmp_path: Path, line: str) -> None:
    with pytest.raises(ValueError):
        read(tmp_path, line)
