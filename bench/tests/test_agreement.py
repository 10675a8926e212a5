"""Measures agree only where their values do."""

import math
from pathlib import Path

import pytest

from cobasket_bench.agreement import read_rules, relative_difference


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("0", "-0", 0),
        ("inf", "Inf", 0),
        ("", "NA", 0),
        ("1e-200", "2e-200", 0.5),
        ("inf", "1e300", math.inf),
        ("", "0", math.inf),
        ("inf", "NaN", math.inf),
    ],
)
def test_relative_difference(ours: str, theirs: str, expected: float) -> None:
    assert relative_difference(ours, theirs) == expected


def test_a_rule_repeated_in_another_order_is_refused(tmp_path: Path) -> None:
    path = tmp_path / "rules.csv"
    path.write_text('antecedent,consequent\n"{a,b}",{c}\n"{b,a}",{c}\n')
    with pytest.raises(ValueError, match="repeats"):
        read_rules(path)
