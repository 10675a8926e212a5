"""How often the rules that `evaluate` saves are right, on the chain's last nine weeks."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from ..data.public import CHAIN
from ..paths import WORK
from ..report import table
from .suite import Findings, Setting

LAST_WEEK = 44
LIMIT = 5

# EASE inverts a matrix with a row for each item, so it gets only the commonest.
EASE_ITEMS = 8000
EASE_PENALTIES = (100, 500, 2000)


def suggestions(setting: Setting) -> Findings:
    if not (data := setting.options.data):
        return Findings()
    products = pl.read_parquet(data / "stores/chain-products.parquet")
    sales = pl.read_parquet(data / CHAIN.file).join(products, on="product_id", how="left")
    lines = []
    for name, column in ("Products", "product_id"), ("Product types", "product_type"):
        item = pl.coalesce(pl.col(it).cast(pl.String) for it in (column, "product_id"))
        rows = sales.select("week", time="transaction_timestamp", basket="basket_id", item=item)
        rows = rows.unique(["basket", "item"]).sort("basket", "item")
        past = rows.filter(pl.col("week") <= LAST_WEEK)
        hidden, shown = _hide_one(rows.filter(pl.col("week") > LAST_WEEK))
        plain = _hit_rate(_best_sellers(past, shown), hidden)
        own = _hit_rate(_cobasket(setting, past, shown), hidden)
        rates = [own, max(_hit_rate(offers, hidden) for offers in _ease(past, shown))]
        cells = [f"{rate:.1%} ({rate / plain:.2f}x)" for rate in rates]
        lines.append([name, f"{len(hidden):,}", f"{plain:.1%}", *cells])
    return Findings(table(["Items", "Baskets", "Best sellers", "cobasket", "EASE"], lines))


def _hide_one(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = rows.filter(pl.len().over("basket") > 1).select("basket", "item")
    rows = rows.with_columns(lot=np.random.default_rng(1).random(len(rows)))
    is_hidden = pl.col("lot") == pl.col("lot").min().over("basket")
    return rows.filter(is_hidden).drop("lot"), rows.filter(~is_hidden).drop("lot")


def _hit_rate(offers: pl.DataFrame, hidden: pl.DataFrame) -> float:
    return len(hidden.join(offers, on=["basket", "item"], how="semi")) / len(hidden)


def _commonest(past: pl.DataFrame, most: int) -> pl.DataFrame:
    counts = past.group_by("item").len().sort("len", "item", descending=[True, False])
    return counts.head(most).select("item").with_row_index("rank")


def _best_sellers(past: pl.DataFrame, shown: pl.DataFrame) -> pl.DataFrame:
    offers = shown.select("basket").unique().join(_commonest(past, 200), how="cross")
    offers = offers.join(shown, on=["basket", "item"], how="anti").sort("basket", "rank")
    return offers.group_by("basket").head(LIMIT)


def _cobasket(setting: Setting, past: pl.DataFrame, shown: pl.DataFrame) -> pl.DataFrame:
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        past.write_parquet(Path(folder, "past.parquet"))
        shown.write_parquet(Path(folder, "shown.parquet"))
        for words in (
            "evaluate past.parquet --time time --save rules.parquet",
            f"recommend rules.parquet shown.parquet --fill --limit {LIMIT} -o offers.parquet",
        ):
            words += " --basket basket --item item"
            command = [str(setting.cobasket.binary), *words.split()]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        offers = pl.read_parquet(Path(folder, "offers.parquet"))
    return offers.select(pl.col("basket").cast(shown["basket"].dtype), "item")


def _ease(past: pl.DataFrame, shown: pl.DataFrame) -> list[pl.DataFrame]:
    """The offers of Steck's (2019) linear model, under each penalty."""
    items = _commonest(past, EASE_ITEMS)
    known = past.select("basket", "item").join(items, on="item").drop("item")
    pairs = known.join(known, on="basket").group_by("rank", "rank_right").len()
    gram = np.zeros((len(items), len(items)), np.float32)
    gram[pairs["rank"], pairs["rank_right"]] = pairs["len"]
    held = (
        shown.join(items, on="item", how="left").group_by("basket").agg(pl.col("rank").drop_nulls())
    )
    tables = []
    for penalty in EASE_PENALTIES:
        inverse = np.linalg.inv(gram + np.diag(np.full(len(items), penalty, np.float32)))
        weights, best = -inverse / np.diag(inverse), []
        for ranks in held["rank"].to_list():
            # The last term gives the best sellers to a basket with no known item.
            scores = weights[ranks].sum(axis=0) + 1e-12 * np.diag(gram)
            scores[ranks] = -np.inf
            best.append(np.argpartition(-scores, LIMIT)[:LIMIT])
        baskets = np.repeat(held["basket"].to_numpy(), LIMIT)
        tables.append(
            pl.DataFrame({"basket": baskets, "item": items["item"][np.concatenate(best)]})
        )
    return tables
