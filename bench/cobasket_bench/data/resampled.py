"""Public data at any size: rows are drawn at random, and jittered so that they are no copies."""

from pathlib import Path

import numpy as np
import polars as pl

from ..paths import cached

# Part of every cached file's name: change it with any change to what is drawn.
SEED = 1
ADULT_ROWS = 32_561

SHARE_SWAPPED = 0.05
SHARE_MOVED = 0.5
RELATIVE_SPREAD = 0.03


def adult(data: Path, times: int) -> Path:
    """The census table with its cells trimmed: as it is, or resampled to so many times its rows."""

    def write(path: Path) -> None:
        text = (data / "tables/adult.csv").read_text().replace(", ", ",")
        table = pl.read_csv(text.strip().encode())
        (table if times == 1 else resample_table(table, times * ADULT_ROWS)).write_csv(path)

    return cached(f"adult-{SEED}-x{times}.csv", write)


def groceries(data: Path, times: int) -> Path:
    """A row for each item sold, in so many times as many baskets as the census table has rows."""

    def write(path: Path) -> None:
        lines = pl.Series((data / "stores/groceries.csv").read_text().splitlines())
        baskets = lines.str.split(",").list.eval(_as_one_word(pl.element()))
        resample_baskets(baskets, times * ADULT_ROWS).write_csv(path)

    return cached(f"groceries-{SEED}-x{times}.csv", write)


def groceries_catalog(data: Path) -> Path:
    def write(path: Path) -> None:
        catalog = pl.read_csv(data / "stores/groceries-hierarchy.csv")
        catalog.select(_as_one_word(pl.col("item", "category"))).write_csv(path)

    return cached("groceries-catalog.csv", write)


def resample_table(table: pl.DataFrame, rows: int) -> pl.DataFrame:
    """A few cells come from another row, and half of the numbers move by a few percent."""
    random = np.random.default_rng(SEED)
    drawn = random.integers(table.height, size=rows)

    def jitter(column: pl.Series) -> pl.Series:
        others = random.integers(table.height, size=rows)
        cells = column.gather(np.where(random.random(rows) < SHARE_SWAPPED, others, drawn))
        if not column.dtype.is_integer():
            return cells
        moves = random.normal(0, RELATIVE_SPREAD, rows) * (random.random(rows) < SHARE_MOVED)
        return (cells * pl.Series(1 + moves)).round().cast(column.dtype)

    return pl.DataFrame([jitter(column) for column in table])


def resample_baskets(baskets: pl.Series, size: int) -> pl.DataFrame:
    """A few items are swapped for another that was sold."""
    random = np.random.default_rng(SEED)
    lengths = baskets.list.len().to_numpy().astype(np.int64)
    sold = pl.Series([item for basket in baskets.to_list() for item in basket])
    drawn = random.integers(len(baskets), size=size)
    ids = np.repeat(np.arange(size), lengths[drawn])
    # How far each basket's items lie from where they were in `sold`.
    shifts = np.cumsum(lengths)[drawn] - np.cumsum(lengths[drawn])
    places = np.arange(len(ids)) + shifts[ids]
    others = random.integers(len(sold), size=len(ids))
    items = sold.gather(np.where(random.random(len(ids)) < SHARE_SWAPPED, others, places))
    return pl.DataFrame({"basket": ids + 1, "item": items})


def _as_one_word(label: pl.Expr) -> pl.Expr:
    """So that no program has to quote it."""
    return label.str.strip_chars().str.replace_all(" ", "-")
