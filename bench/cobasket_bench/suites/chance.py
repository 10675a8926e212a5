"""Nothing is timed: the tests must find nothing in real baskets that have been shuffled."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from ..data.public import CHAIN, ONLINE_RETAIL
from ..paths import WORK
from ..report import table
from .suite import Findings, Setting

SEEDS = 20
LEAST_CLEAN = 19

LOW = "--min-support 0.2% --min-confidence 20% --max-length 3"
# Shuffled items have no link. Halves and uneven parts keep their links, and do not differ.
COMMANDS = (
    ("shuffled", "pairs"),
    ("shuffled", "pairs --apart"),
    ("shuffled", "pairs --by part"),
    ("shuffled", "rules --significant 0.05"),
    ("shuffled", f"rules --significant 0.05 {LOW}"),
    ("shuffled", f"rules --significant 0.05 --by part --min-count 10 {LOW}"),
    ("uneven", "pairs --by part"),
    ("uneven", "pairs --apart --by part"),
    ("halves", "compare --significant 0.05 --by part"),
    ("halves", f"compare --significant 0.05 --by part {LOW}"),
)


def chance(setting: Setting) -> Findings:
    columns: dict[str, list[int]] = {}
    for name, sales in _all_sales(setting.options.data):
        if setting.options.selects(name):
            runs = [_clean_runs(setting.cobasket.binary, sales, seed) for seed in range(SEEDS)]
            columns[name] = [sum(outcomes) for outcomes in zip(*runs, strict=True)]
    lines = [
        [f"`{command}`", file, *(str(clean[place]) for clean in columns.values())]
        for place, (file, command) in enumerate(COMMANDS)
    ]
    failures = [f"{name}: false findings" for name, it in columns.items() if min(it) < LEAST_CLEAN]
    header = [f"Runs of {SEEDS} that find nothing", "Baskets", *columns]
    return Findings(table(header, lines) if columns else "", failures)


def _all_sales(data: Path | None) -> Iterator[tuple[str, pl.DataFrame]]:
    if data is None:
        return
    products = pl.read_parquet(data / "stores/chain-products.parquet")
    chain = pl.read_parquet(data / CHAIN.file).join(products, on="product_id")
    yield "chain categories", chain.select(basket="basket_id", item="product_category")
    rows = (data / "stores/groceries.csv").read_text().splitlines()
    lists = pl.DataFrame({"item": [row.split(",") for row in rows]})
    yield "groceries", lists.with_row_index("basket").explode("item")
    retail = pl.read_csv(data / ONLINE_RETAIL.file, infer_schema=False)
    yield ONLINE_RETAIL.name, retail.select(basket="InvoiceNo", item="StockCode")


def _clean_runs(binary: Path, sales: pl.DataFrame, seed: int) -> list[bool]:
    sales, random = sales.drop_nulls().unique().sort("basket", "item"), np.random.default_rng(seed)
    baskets = sales["basket"].rank("dense").to_numpy()
    lots = pl.Series(random.integers(10, size=len(sales) + 1)[baskets])
    files = {
        "shuffled": sales.with_columns(item=pl.col("item").shuffle(seed), part=lots),
        "halves": sales.with_columns(part=lots % 2),
        "uneven": sales.with_columns(part=lots.clip(upper_bound=1 + seed % 5)),
    }
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        for name, frame in files.items():
            frame.write_parquet(Path(folder, f"{name}.parquet"))

        def finds_nothing(file: str, command: str) -> bool:
            words = [*command.split(), f"{file}.parquet", "--basket", "basket", "--item", "item"]
            run = subprocess.run(
                [binary, *words, "--count-only"], cwd=folder, capture_output=True, check=True
            )
            return int(run.stdout) == 0

        return [finds_nothing(file, command) for file, command in COMMANDS]
