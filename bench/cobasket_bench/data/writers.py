"""Writes a frame of (basket, item) rows in each format. Labels are assumed to need no quoting."""

import gzip
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
import zstandard

ITEM = pl.col("item")


def write_fimi(blocks: Iterable[pl.DataFrame], path: Path) -> None:
    _write_lines(blocks, path, " ")


def write_ragged_csv(sales: pl.DataFrame, path: Path) -> None:
    _write_lines([sales], path, ",")


def write_braces(sales: pl.DataFrame, path: Path) -> None:
    _write_lines([sales], path, ",", "{", "}")


def write_json_lines(sales: pl.DataFrame, path: Path) -> None:
    _write_lines([sales], path, '","', '["', '"]')


def write_long_csv(sales: pl.DataFrame, path: Path) -> None:
    _shuffled(sales).write_csv(path)


def write_long_gzip(sales: pl.DataFrame, path: Path) -> None:
    with gzip.open(path, "wb", compresslevel=6) as file:
        file.writelines(_csv_pieces(_shuffled(sales)))


def write_long_zstd(sales: pl.DataFrame, path: Path) -> None:
    with zstandard.open(path, "wb") as file:
        for piece in _csv_pieces(_shuffled(sales)):
            file.write(piece)


def write_long_parquet(sales: pl.DataFrame, path: Path) -> None:
    _shuffled(sales).write_parquet(path)


def write_long_xlsx(sales: pl.DataFrame, path: Path) -> None:
    _shuffled(sales).write_excel(path)


def write_list_parquet(sales: pl.DataFrame, path: Path) -> None:
    _lists(sales).select(items=ITEM).write_parquet(path)


def write_one_hot_csv(sales: pl.DataFrame, path: Path) -> None:
    labels, numbered = _number_items(sales)
    cells = np.zeros((sales["basket"].n_unique(), len(labels)), dtype=np.uint8)
    cells[numbered["basket"].to_numpy(), numbered["item"].to_numpy()] = 1
    pl.DataFrame(cells, schema=labels, orient="row").write_csv(path)


def write_sparse_arff(sales: pl.DataFrame, path: Path) -> None:
    labels, numbered = _number_items(sales)
    attributes = "".join(f"@attribute {label} {{0,1}}\n" for label in labels)
    header = f"@relation baskets\n{attributes}@data\n"
    _write_lines([numbered.sort("basket", "item")], path, " 1,", "{", " 1}", header)


def _write_lines(
    blocks: Iterable[pl.DataFrame],
    path: Path,
    separator: str,
    opening: str = "",
    closing: str = "",
    header: str = "",
) -> None:
    """A line for each basket."""
    joined = ITEM.cast(pl.List(pl.String)).list.join(separator)
    line = pl.concat_str(pl.lit(opening), joined, pl.lit(closing))
    with path.open("wb", buffering=0) as file:
        file.write(header.encode())
        for block in blocks:
            _lists(block).select(line).write_csv(file, include_header=False, quote_style="never")


def _lists(sales: pl.DataFrame) -> pl.DataFrame:
    return sales.group_by("basket", maintain_order=True).agg(ITEM)


def _shuffled(sales: pl.DataFrame) -> pl.DataFrame:
    return sales.sample(fraction=1, shuffle=True, seed=0)


def _csv_pieces(sales: pl.DataFrame) -> Iterable[bytes]:
    for index, piece in enumerate(sales.iter_slices(1_000_000)):
        yield piece.write_csv(include_header=index == 0).encode()


def _number_items(sales: pl.DataFrame) -> tuple[list[str], pl.DataFrame]:
    """The sorted labels, and the sales with baskets and items numbered from 0."""
    return sales["item"].unique().sort().to_list(), sales.select(pl.all().rank("dense") - 1)
