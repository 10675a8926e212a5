"""The public data sets, and the thresholds at which they are raced."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ..job import Job, SalesColumns
from ..paths import cached
from ..routes.loading import read_sales
from .writers import write_fimi


@dataclass(frozen=True)
class Dataset:
    name: str
    file: str
    baskets: int
    columns: SalesColumns | None = None

    def fimi_file(self, data: Path) -> Path:
        source, columns = data / self.file, self.columns
        if columns is None:
            return source

        def convert(path: Path) -> None:
            sales = read_sales(str(source), columns, "polars").select(
                basket=columns.basket, item=pl.col(columns.item).rank("dense")
            )
            write_fimi([sales.sort("basket", "item")], path)

        return cached(f"{self.name}.dat", convert)


RETAIL = Dataset("retail", "fimi/retail.dat", 88_162)
QUEST = Dataset("T10I4D100K", "fimi/T10I4D100K.dat", 100_000)
BMS1 = Dataset("BMS1", "fimi/BMS1.dat", 59_602)
CHESS = Dataset("chess", "fimi/chess.dat", 3_196)
MUSHROOM = Dataset("mushroom", "fimi/mushroom.dat", 8_124)
CHAIN = Dataset(
    "chain", "stores/chain-transactions.parquet", 155_848, SalesColumns("basket_id", "product_id")
)
ONLINE_RETAIL = Dataset(
    "online-retail", "stores/online-retail.csv.gz", 25_900, SalesColumns("InvoiceNo", "StockCode")
)

RULE_CONFIDENCE_PERCENT = 80


@dataclass(frozen=True)
class Workload:
    dataset: Dataset
    min_count: int
    itemsets: int
    rules: int | None
    """At 80% with one consequent. None where there are over 50 million."""
    held_out: bool = False
    """Never used for tuning."""

    @property
    def name(self) -> str:
        return f"{self.dataset.name} @ {self.min_count}"

    def job(self, data: Path, confidence_percent: int | None = None) -> Job:
        path = str(self.dataset.fimi_file(data))
        return Job(path, self.dataset.baskets, self.min_count, confidence_percent)


WORKLOADS = [
    Workload(RETAIL, 10, 189_400, 132_670, held_out=True),
    Workload(RETAIL, 4, 4_106_008, 21_228_739),
    Workload(QUEST, 100, 27_532, 65_959),
    Workload(QUEST, 10, 411_365, 570_908, held_out=True),
    Workload(BMS1, 36, 461_521, 2_844_483),
    Workload(CHAIN, 20, 58_689, 26_750, held_out=True),
    Workload(CHAIN, 10, 2_108_512, 12_790_764),
    Workload(ONLINE_RETAIL, 200, 2_070, 111),
    Workload(CHESS, 1600, 1_261_227, 9_848_972, held_out=True),
    Workload(CHESS, 1000, 29_442_848, None),
    Workload(MUSHROOM, 400, 3_771_727, 26_539_545),
]
