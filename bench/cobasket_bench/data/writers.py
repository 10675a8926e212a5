"""Writes sales in each format. Labels are assumed to need no quoting."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
import zstandard

from .shuffle import shuffled

Blocks = Iterable[pl.DataFrame]
"""Frames of (basket, item) rows. No basket spans two."""

ITEM = pl.col("item")


def write_fimi(blocks: Blocks, path: Path) -> None:
    _write_lines(blocks, path, " ")


def write_ragged_csv(blocks: Blocks, path: Path) -> None:
    _write_lines(blocks, path, ",")


def write_braces(blocks: Blocks, path: Path) -> None:
    _write_lines(blocks, path, ",", "{", "}")


def write_json_lines(blocks: Blocks, path: Path) -> None:
    _write_lines(blocks, path, '","', '["', '"]')


def write_long_csv(blocks: Blocks, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(_long_csv_pieces(blocks, path.parent))


def write_long_gzip(blocks: Blocks, path: Path) -> None:
    with gzip.open(path, "wb", compresslevel=6) as file:
        file.writelines(_long_csv_pieces(blocks, path.parent))


def write_long_zstd(blocks: Blocks, path: Path) -> None:
    with zstandard.open(path, "wb") as file:
        for piece in _long_csv_pieces(blocks, path.parent):
            file.write(piece)


def write_long_parquet(blocks: Blocks, path: Path) -> None:
    with shuffled(blocks, path.parent) as sales:
        sales.sink_parquet(path)


def write_long_xlsx(blocks: Blocks, path: Path) -> None:
    with shuffled(blocks, path.parent) as sales:
        sales.collect().write_excel(path)


def write_list_parquet(blocks: Blocks, path: Path) -> None:
    pl.concat(map(_lists, blocks)).select(items=ITEM).write_parquet(path)


def write_one_hot_csv(blocks: Blocks, path: Path) -> None:
    labels, numbered = _number_items(blocks)
    cells = np.zeros((numbered["basket"].n_unique(), len(labels)), dtype=np.uint8)
    cells[numbered["basket"].to_numpy(), numbered["item"].to_numpy()] = 1
    pl.DataFrame(cells, schema=labels, orient="row").write_csv(path)


def write_sparse_arff(blocks: Blocks, path: Path) -> None:
    labels, numbered = _number_items(blocks)
    attributes = "".join(f"@attribute {label} {{0,1}}\n" for label in labels)
    header = f"@relation baskets\n{attributes}@data\n"
    _write_lines([numbered.sort("basket", "item")], path, " 1,", "{", " 1}", header)


def _write_lines(
    blocks: Blocks,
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


def _long_csv_pieces(blocks: Blocks, scratch: Path) -> Iterator[bytes]:
    with shuffled(blocks, scratch) as sales:
        for index, piece in enumerate(sales.collect_batches()):
            yield piece.write_csv(include_header=index == 0).encode()


def _number_items(blocks: Blocks) -> tuple[list[str], pl.DataFrame]:
    """The sorted labels, and the sales with baskets and items numbered from 0."""
    sales = pl.concat(blocks)
    return sales["item"].unique().sort().to_list(), sales.select(pl.all().rank("dense") - 1)
