"""Compares two programs' measures of the same rules."""

import csv
import math
from collections.abc import Mapping
from pathlib import Path

Rule = tuple[frozenset[str], ...]
Cells = Mapping[str, str]


def read_rules(path: Path) -> dict[Rule, Cells]:
    """Each rule's row of a CSV file. Labels are assumed to need no quoting."""
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    rules: dict[Rule, Cells] = {_rule(row): row for row in rows}
    if len(rules) != len(rows):
        raise ValueError(f"{path.name} repeats a rule")
    return rules


def relative_difference(ours: str, theirs: str) -> float:
    """Between two cells. An infinite or undefined value agrees only with its like."""
    first, second = _number(ours), _number(theirs)
    if first == second or (math.isnan(first) and math.isnan(second)):
        return 0.0
    if not (math.isfinite(first) and math.isfinite(second)):
        return math.inf
    return abs(first - second) / max(abs(first), abs(second))


def _rule(row: Cells) -> Rule:
    sides = (row["antecedent"], row["consequent"])
    return tuple(frozenset(side.strip("{}").split(",")) for side in sides)


def _number(cell: str) -> float:
    return math.nan if cell in ("", "NA") else float(cell)
