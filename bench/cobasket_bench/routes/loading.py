"""Loads baskets as a careful Python user would: only the columns needed, and never densely.

Imports are local, so that a route is not charged for a library that it does not use.
"""

from collections import Counter, defaultdict
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from ..job import Job, SalesColumns


def read_baskets(job: Job, loader: str) -> list[list[str]]:
    if job.sales is None:
        with Path(job.path).open() as file:
            return [line.split() for line in file]
    sales = read_sales(job.path, job.sales, loader)
    basket, item = job.sales.basket, job.sales.item
    if loader == "polars":
        return list(sales.group_by(basket).agg(item)[item].cast(list[str]).to_list())
    # Faster than pandas' own groupby, which builds a Series for each basket.
    baskets = defaultdict(list)
    for key, label in zip(sales[basket].tolist(), sales[item].astype(str).tolist(), strict=True):
        baskets[key].append(label)
    return list(baskets.values())


def read_sales(path: str, columns: SalesColumns, loader: str) -> Any:
    """A polars or pandas frame of distinct (basket, item) rows."""
    keys = [columns.basket, columns.item]
    is_parquet = path.endswith(".parquet")
    if loader == "polars":
        import polars as pl

        text = dict.fromkeys(keys, pl.String)
        scan = pl.scan_parquet(path) if is_parquet else pl.scan_csv(path, schema_overrides=text)
        if columns.positive:
            scan = scan.filter(pl.col(columns.positive) > 0)
        return scan.select(keys).unique().collect()

    import pandas as pd

    if is_parquet:
        frame = pd.read_parquet(path, columns=columns.names)
    else:
        frame = pd.read_csv(path, usecols=columns.names, dtype=dict.fromkeys(keys, str))
    if columns.positive:
        frame = frame[frame[columns.positive] > 0]
    return frame[keys].drop_duplicates()


def one_hot(baskets: list[list[str]], min_count: int) -> tuple[Any, list[str]]:
    """A sparse matrix with a column for each frequent item, and the columns' labels."""
    from scipy.sparse import csr_matrix

    counts = Counter(chain.from_iterable(baskets))
    labels = [label for label, count in counts.items() if count >= min_count]
    column = {label: index for index, label in enumerate(labels)}
    rows = [sorted({column[label] for label in basket if label in column}) for basket in baskets]
    cells = list(chain.from_iterable(rows))
    starts = [0, *accumulate(map(len, rows))]
    return csr_matrix(([True] * len(cells), cells, starts), shape=(len(rows), len(labels))), labels
