"""Reduces a file of results to a fingerprint that ignores the order of lines and of items."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import polars as pl

BLOCK_BYTES = 16 << 20


class Syntax(Enum):
    ITEMSETS = auto()  # 1 5 9 (3)
    RULES = auto()  # 1 5 => 9 (3)
    FUZZY_RULES = auto()  # 1 5 => 9 (2.75)
    REVERSED_RULES = auto()  # 9 <- 1 5 (3)
    RULES_CSV = auto()  # "{1,5}",{9},3


@dataclass(frozen=True)
class Fingerprint:
    """A sum of hashes: a result that is lost, repeated or changed alters it."""

    results: int = 0
    hash_sum: int = 0

    def __add__(self, other: "Fingerprint") -> "Fingerprint":
        return Fingerprint(self.results + other.results, (self.hash_sum + other.hash_sum) % 2**64)


@dataclass(frozen=True)
class Answer:
    ordinary: Fingerprint
    universal: Fingerprint
    """Results that hold in every basket, which some peers leave out."""

    @property
    def results(self) -> int:
        return self.ordinary.results + self.universal.results

    def without_universal(self) -> "Answer":
        return Answer(self.ordinary, Fingerprint())


def read_answer(path: Path, syntax: Syntax, baskets: int) -> Answer:
    """Raises ValueError if the file is not in that syntax."""
    ordinary = universal = Fingerprint()
    try:
        for block in _hashed_blocks(path, syntax):
            if block["count"].has_nulls():
                raise ValueError("a result has no count")
            ordinary += _fingerprint(block.filter(pl.col("count") != baskets))
            universal += _fingerprint(block.filter(pl.col("count") == baskets))
    except pl.exceptions.PolarsError as error:
        raise ValueError(str(error)) from error
    return Answer(ordinary, universal)


def _fingerprint(block: pl.DataFrame) -> Fingerprint:
    # Hashing each result again keeps an item from moving to another result unnoticed.
    return Fingerprint(block.height, int(block.hash_rows().sum()))


def _hashed_blocks(path: Path, syntax: Syntax) -> Iterator[pl.DataFrame]:
    """A row for each result: a hash of each of its sets, and its count."""
    count = pl.col("count").cast(pl.UInt64)
    if syntax is Syntax.FUZZY_RULES:
        count = (pl.col("count").cast(pl.Float64) * 1e6).round().cast(pl.UInt64)
    if syntax is Syntax.RULES_CSV:
        sides = [pl.col(side).str.strip_chars("{}") for side in ("antecedent", "consequent")]
        rules = pl.read_csv(path, infer_schema=False)
        yield rules.select(*(_hash_set(side, ",") for side in sides), count)
        return
    for lines in _line_blocks(path):
        parts = pl.col("line").str.strip_suffix(")").str.splitn(" (", 2)
        yield (
            lines.lazy()
            .select(parts.struct.rename_fields(["items", "count"]))
            .unnest("line")
            .filter(pl.col("items") != "")  # lcm writes the empty set
            .select(*(_hash_set(side, " ") for side in _fimi_sets(syntax)), count)
            .collect()
        )


def _fimi_sets(syntax: Syntax) -> list[pl.Expr]:
    items = pl.col("items")
    if syntax is Syntax.ITEMSETS:
        return [items]
    arrow, order = (" <- ", (1, 0)) if syntax is Syntax.REVERSED_RULES else (" => ", (0, 1))
    return [items.str.splitn(arrow, 2).struct[side] for side in order]


def _hash_set(text: pl.Expr, separator: str) -> pl.Expr:
    return text.str.split(separator).list.eval(pl.element().hash()).list.sum()


def _line_blocks(path: Path) -> Iterator[pl.DataFrame]:
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline():
            yield pl.read_csv(
                block, has_header=False, separator="\0", quote_char=None, schema={"line": pl.String}
            )
