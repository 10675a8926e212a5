"""Shuffles more rows than memory holds."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

PILES = 64


@contextmanager
def shuffled(blocks: Iterable[pl.DataFrame], scratch: Path) -> Iterator[pl.LazyFrame]:
    """Deals the rows at random onto piles on disk, then shuffles one pile at a time."""
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory(dir=scratch, prefix="shuffle-") as folder:
        piles: dict[int, list[Path]] = {}
        for index, block in enumerate(blocks):
            dealt = block.with_columns(pile=random.integers(PILES, size=block.height))
            for (pile,), rows in dealt.partition_by("pile", as_dict=True).items():
                part = Path(folder, f"{pile}-{index}")
                rows.drop("pile").write_ipc(part, compression="lz4")
                piles.setdefault(pile, []).append(part)

        wholes = []
        for pile, parts in sorted(piles.items()):
            rows = pl.concat(map(pl.read_ipc, parts))
            wholes.append(Path(folder, str(pile)))
            rows[random.permutation(rows.height)].write_parquet(wholes[-1], compression="lz4")
        yield pl.scan_parquet(wholes)
