"""How soon the explorer answers, and its memory after many questions."""

import http.client
import itertools
import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import polars as pl

from ..data.generated import STORES, Chain
from ..data.public import CHAIN
from ..paths import cached
from ..report import table
from .suite import Findings, Setting

Question = dict[str, Any]

CROWD = 1000
AT_ONCE = 20
OVERVIEW = "All products"


class RefusedError(Exception):
    """The answer would be too large, or take too long."""


def explore(setting: Setting) -> Findings:
    parts = []
    for name, words, stores in _sales(setting):
        command = [str(setting.cobasket.binary), "explore", *words]
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout is not None
                url = server.stdout.readline().decode().strip()
                seconds = time.perf_counter() - started
                kinds = _kinds(url, stores)
                times = table(["Question", "First, ms", "Median", "Slowest"], _times(url, kinds))
                memory = _crowd(url, kinds, server.pid) if name == CHAIN.name else ""
            finally:
                server.terminate()
        parts.append(f"{name}, loaded in {seconds:.1f} s:\n\n{times}{memory}")
    return Findings("\n\n".join(parts))


def _sales(setting: Setting) -> Iterator[tuple[str, list[str], Sequence[str]]]:
    if (data := setting.options.data) and setting.options.selects(CHAIN.name):
        words = "--basket basket_id --item product_id --customer household_id --value sales_value"
        words += " --by store_id --time transaction_timestamp --label product_type"
        catalog = ["--catalog", str(data / "stores/chain-products.parquet")]
        files = [str(data / CHAIN.file), *catalog, "--levels", "product_category"]
        yield CHAIN.name, [*files, *words.split()], ["367", "406", "356", "381", "292"]
    millions = max(setting.options.millions)
    if setting.options.selects(name := f"{millions}M"):
        chain = Chain(setting.cobasket.binary, millions * 10**6)
        path = cached(f"{chain.stem}-dated.parquet", partial(_write_dated, chain))
        words = "--basket basket --item item --customer customer --value value --by shop --time day"
        yield name, [str(path), *words.split()], [str(store) for store in range(5)]


def _write_dated(chain: Chain, path: Path) -> None:
    basket = pl.col("basket")
    pl.concat(chain.blocks()).with_columns(
        customer=basket % (chain.baskets // 60),
        value=(pl.int_range(pl.len()) % 997 + 1) / 100,
        shop=basket % STORES,
        day=pl.date(2017, 1, 1) + pl.duration(days=basket * 365 // (chain.baskets + 1)),
    ).write_parquet(path)


def _send(url: str, path: str, parameters: Question) -> http.client.HTTPConnection:
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=120)
    connection.request("GET", f"{parts.path}{path}?{urlencode({'q': json.dumps(parameters)})}")
    return connection


def _get(url: str, path: str, parameters: Question) -> bytes:
    with closing(_send(url, path, parameters)) as connection:
        response = connection.getresponse()
        if response.status == http.HTTPStatus.UNPROCESSABLE_ENTITY:
            raise RefusedError
        if response.status != http.HTTPStatus.OK:
            raise RuntimeError(f"{parameters}: {response.read().decode()}")
        return response.read()


def _kinds(url: str, stores: Sequence[str]) -> dict[str, Callable[[], Question]]:
    rng = random.Random(1)

    def commonest(level: int, text: str = "") -> list[str]:
        return [it[0] for it in json.loads(_get(url, "items", {"level": level, "text": text}))]

    best, others = commonest(0), [it for text in ("10", "25", "77") for it in commonest(0, text)]
    min_counts = itertools.count(5)
    quarters = {"period": "2017-Q4", "from_period": "2017-Q3"}
    kinds: dict[str, Callable[[], Question]] = {
        "A product": lambda: {"items": [rng.choice(others)]},
        "A best seller": lambda: {"items": [rng.choice(best)]},
        "Two best sellers": lambda: {"items": rng.sample(best, 2)},
        "A best seller, in a store": lambda: {
            "items": [rng.choice(best)],
            "group": rng.choice(stores),
        },
        "A best seller, in a quarter": lambda: {"items": [rng.choice(best)], "period": "2017-Q2"},
        "A best seller, in two quarters": lambda: {"items": [rng.choice(best)], **quarters},
        # A repeated question about all products would only be recalled.
        OVERVIEW: lambda: {"min_count": next(min_counts)},
    }
    if len(stores[0]) > 1:
        kinds["A best-selling category"] = lambda: {"level": 1, "items": [rng.choice(commonest(1))]}
    return kinds


def _times(url: str, kinds: dict[str, Callable[[], Question]]) -> list[list[str]]:
    def timed(ask: Callable[[], Question]) -> float:
        question, started = ask(), time.perf_counter()
        _get(url, "answer", question)
        return 1000 * (time.perf_counter() - started)

    lines = []
    for name, ask in kinds.items():
        try:
            first, *rest = (timed(ask) for _ in range(3 if name == OVERVIEW else 12))
        except RefusedError:
            lines.append([name, "refused", "", ""])
            continue
        lines.append([name, *(f"{it:,.0f}" for it in (first, statistics.median(rest), max(rest)))])
    return lines


def _crowd(url: str, kinds: dict[str, Callable[[], Question]], server: int) -> str:
    def resident() -> str:
        time.sleep(2)
        return f"{int(Path(f'/proc/{server}/statm').read_text().split()[1]) * 4096 / 1e6:,.0f} MB"

    def ask(place: int) -> None:
        question = questions[place]
        if place % 4:
            _get(url, "answer", question)
        else:
            with closing(_send(url, "answer", question)):
                time.sleep(place % 7 / 10)

    focused = [ask for name, ask in kinds.items() if name != OVERVIEW]
    questions = [focused[place % len(focused)]() for place in range(CROWD)]
    before = resident()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(ask, range(CROWD)))
    return (
        f"\n\nMemory: {before} before {CROWD:,} questions, {AT_ONCE} at a time and a quarter "
        f"abandoned, and {resident()} after."
    )
