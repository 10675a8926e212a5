"""`pairs` with customers and value: against DuckDB, and on ten times the baskets."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from ..data.generated import Chain
from ..data.public import CHAIN, ONLINE_RETAIL
from ..paths import BENCH, WORK, cached
from ..process import Measurement, measure
from ..report import table
from .suite import Findings, Setting

GENERATED_BASKETS = (200_000, 2_000_000)
BASKETS_OF_A_CUSTOMER = 60


@dataclass(frozen=True)
class Sales:
    name: str
    path: Path
    columns: Sequence[str] = ("basket", "item", "customer", "value")
    races: bool = True

    def options(self) -> list[str]:
        names = ("--basket", "--item", "--customer", "--value")
        return [word for pair in zip(names, self.columns, strict=True) for word in pair]

    def query(self) -> str:
        basket, item, customer, value = self.columns
        path = str(self.path).replace("'", "''")
        source = f"'{path}'"
        if self.path.suffix != ".parquet":
            source = f"read_csv({source}, types = {{'{basket}': 'TEXT', '{item}': 'TEXT'}})"
        return (
            f"SELECT {basket} AS basket, {item} AS item, {customer} AS customer, "
            f"{value} AS value FROM {source}"
        )


def pairs(setting: Setting) -> Findings:
    options, lines, failures = setting.options, [], []
    if options.python is None:
        pins = BENCH / "requirements-peers.txt"
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "-c", str(pins), "duckdb"]
        subprocess.run(pip, stdout=sys.stderr, check=True)
    peer = [str(options.python or sys.executable), "-m", "cobasket_bench.routes.duckdb_pairs"]
    for sales in (each for each in _all_sales(setting) if options.selects(each.name)):
        ours = [str(setting.cobasket.binary), "pairs", str(sales.path), *sales.options()]
        commands = [[*ours, "-o", "0.csv"], [*ours, "--threads", "1", "-o", "1.csv"]]
        commands += [[*peer, sales.query(), "2.csv"]] * sales.races
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            turns = [
                [measure(command, options.method.limits, Path(folder)) for command in commands]
                for _ in range(options.method.runs)
            ]
            answers = [_answer(Path(folder, f"{place}.csv")) for place in range(len(commands))]
        failures += [f"{sales.name}: the answers differ"] * (
            answers.count(answers[0]) < len(answers)
        )
        lines.append([sales.name, f"{len(answers[0]):,}", *_cells(list(zip(*turns, strict=True)))])
    header = ["Sales", "Pairs", "cobasket", "1 thread", "Peak MB", "DuckDB", "Its peak MB", "Lead"]
    return Findings(table(header, lines) if lines else "", failures)


def _all_sales(setting: Setting) -> Iterator[Sales]:
    if data := setting.options.data:
        columns = ("basket_id", "product_id", "household_id", "sales_value")
        yield Sales(CHAIN.name, data / CHAIN.file, columns)
        columns = ("InvoiceNo", "StockCode", "CustomerID", "Quantity*UnitPrice")
        yield Sales(ONLINE_RETAIL.name, data / ONLINE_RETAIL.file, columns)
    for baskets in GENERATED_BASKETS:
        chain = Chain(setting.cobasket.binary, baskets)
        path = cached(f"{chain.stem}-receipts.parquet", partial(_write_receipts, chain))
        yield Sales(f"generated @ {baskets:,}", path, races=baskets == GENERATED_BASKETS[0])


def _write_receipts(chain: Chain, path: Path) -> None:
    pl.concat(chain.blocks()).with_columns(
        customer=pl.col("basket") % (chain.baskets // BASKETS_OF_A_CUSTOMER),
        value=(pl.int_range(pl.len()) % 997 + 1) / 100,
    ).write_parquet(path)


def _answer(path: Path) -> dict[frozenset[str], tuple[int, int, int]]:
    """Each pair's count, customers and value, which must agree to a thousandth."""
    found = pl.read_csv(path, schema_overrides={"item": pl.String, "other": pl.String})
    rows = found.select("item", "other", "count", "customers", "value").iter_rows()
    return {
        frozenset([item, other]): (count, customers, round(value * 1000))
        for item, other, count, customers, value in rows
    }


def _cells(runs: Sequence[Sequence[Measurement]]) -> list[str]:
    seconds = [statistics.median(run.seconds for run in own) for own in runs]
    peaks = [f"{max(run.peak_bytes for run in own) / 1e6:,.0f}" for own in runs]
    ours = [f"{seconds[0]:.3f}", f"{seconds[1]:.3f}", peaks[0]]
    if len(runs) < 3:
        return [*ours, "", "", ""]
    return [*ours, f"{seconds[2]:.3f}", peaks[2], f"{seconds[2] / seconds[0]:.1f}x"]
