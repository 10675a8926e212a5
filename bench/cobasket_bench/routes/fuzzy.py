"""python -m cobasket_bench.routes.fuzzy JOB OUTPUT

Fuzzy rules in NumPy, under the minimum t-norm. The search is depth first, on all cores, and keeps
only the rows and items that are still in play. Degrees are whole millionths, as in cobasket, so
that the two agree even on a rule that sits on a threshold.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..job import Job

WHOLE = 1_000_000
# So many degrees add up within 32 bits, which is quicker than widening each.
SUMMED_AT_ONCE = 2048

Degrees = NDArray[np.int32]
Integers = NDArray[np.int64]
Counts = dict[tuple[int, ...], int]


@dataclass(frozen=True)
class Item:
    count: int
    label: str
    column: int
    degrees: Degrees


def peaks(values: Integers) -> tuple[int, int, int]:
    """Where low, medium and high are full, in a column of at least three distinct values."""
    ranked, rows = np.sort(values), len(values)

    def ranks_of(value: int) -> tuple[int, int]:
        return int(ranked.searchsorted(value)), int(ranked.searchsorted(value, "right"))

    medium = ranked[(rows - 1) // 2]
    if medium in (ranked[0], ranked[-1]):
        medium = ranked[(ranks_of(ranked[0])[1] + ranks_of(ranked[-1])[0] - 1) // 2]
    below, through = ranks_of(medium)
    return ranked[(below - 1) // 3], medium, ranked[rows - 1 - (rows - through - 1) // 3]


def frequent_items(table: pl.DataFrame, least: int) -> list[Item]:
    """Rarest first."""
    items = []
    for column, cells in enumerate(table):
        for value, degrees in _terms(cells) if cells.dtype.is_numeric() else _words(cells, least):
            if (count := int(_sums(degrees))) >= least:
                items.append(Item(count, f"{cells.name}={value}", column, degrees))
    return sorted(items, key=lambda item: item.count)


def _terms(cells: pl.Series) -> Iterator[tuple[str, Degrees]]:
    values = cells.to_numpy()
    low, medium, high = peaks(values)
    past_low, past_medium = (
        (np.clip((values - start) / (end - start), 0, 1) * WHOLE + 0.5).astype(np.int32)
        for start, end in ((low, medium), (medium, high))
    )
    yield from {
        "low": WHOLE - past_low,
        "medium": past_low - past_medium,
        "high": past_medium,
    }.items()


def _words(cells: pl.Series, least: int) -> Iterator[tuple[str, Degrees]]:
    for value, rows in cells.drop_nulls().value_counts().iter_rows():
        if rows * WHOLE >= least:
            yield value, cells.eq_missing(value).to_numpy() * np.int32(WHOLE)


def _sums(degrees: Degrees) -> Integers:
    starts = np.arange(0, degrees.shape[-1], SUMMED_AT_ONCE)
    parts = np.add.reduceat(degrees, starts, axis=-1, dtype=np.int32)
    return np.asarray(parts.sum(axis=-1, dtype=np.int64))


def count_itemsets(items: Sequence[Item], least: int) -> Counts:
    counts: Counts = {(place,): item.count for place, item in enumerate(items)}

    def extend(prefix: tuple[int, ...], ids: list[int], held: list[Degrees], first: int) -> None:
        """`held` has the degrees of the prefix with each of `ids`. This adds the one at `first`."""
        column = items[ids[first]].column
        later = [at for at in range(first + 1, len(ids)) if items[ids[at]].column != column]
        if not later:
            return
        prefix = (*prefix, ids[first])
        rows = np.flatnonzero(held[first] > 0)
        joint = np.empty((len(later), len(rows)), np.int32)
        for at, degrees in zip(later, joint, strict=True):
            held[at].take(rows, out=degrees, mode="clip")
        np.minimum(joint, held[first].take(rows), out=joint)
        next_ids, next_held = [], []
        for at, degrees, count in zip(later, joint, _sums(joint).tolist(), strict=True):
            if count >= least:
                counts[*prefix, ids[at]] = count
                next_ids.append(ids[at])
                next_held.append(degrees)
        for place in range(len(next_ids) - 1):
            extend(prefix, next_ids, next_held, place)

    ids, held = list(range(len(items))), [item.degrees for item in items]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        list(threads.map(lambda first: extend((), ids, held, first), ids))
    return counts


def rules(items: Sequence[Item], counts: Counts, confidence_percent: int) -> Iterator[str]:
    for itemset, count in counts.items():
        labels = [items[item].label for item in itemset]
        for place, consequent in enumerate(labels if len(labels) > 1 else []):
            if 100 * count >= confidence_percent * counts[itemset[:place] + itemset[place + 1 :]]:
                antecedent = " ".join(labels[:place] + labels[place + 1 :])
                yield f"{antecedent} => {consequent} ({count / WHOLE:.6f})\n"


def mine(job: Job) -> list[str]:
    least = job.min_count * WHOLE
    items = frequent_items(pl.read_csv(job.path, null_values="?"), least)
    return list(rules(items, count_itemsets(items, least), job.confidence_percent or 0))


if __name__ == "__main__":
    lines = mine(Job.from_json(sys.argv[1]))
    Path(sys.argv[2]).write_text("".join(lines))
    print(f"\nresults: {len(lines)}")
