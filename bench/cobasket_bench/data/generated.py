"""Seeded sales of an imaginary chain: a long tail of items, and bundles that sell together."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..paths import cached
from .writers import write_fimi

# Part of every cached file's name: change it with any change to what is generated.
SEED = 1
BLOCK_BASKETS = 250_000
MEAN_LOOSE_ITEMS = 9
SHARE_WITH_BUNDLE = 0.25
ITEMS_PER_BUNDLE = 50
LARGEST_BUNDLE = 6
MEAN_BASKET_SIZE = 10

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Chain:
    baskets: int
    word_labels: bool
    items: int = 100_000

    @property
    def stem(self) -> str:
        labels = "words" if self.word_labels else "numbers"
        return f"generated-{SEED}-{self.baskets}-of-{self.items}-{labels}"

    def fimi_file(self) -> Path:
        return cached(f"{self.stem}.dat", lambda path: write_fimi(self.blocks(), path))

    def blocks(self) -> Iterator[pl.DataFrame]:
        """Distinct (basket, item) rows in basket order. The labels do not affect the baskets."""
        random = np.random.default_rng(SEED)
        # Shuffled, so that a label says nothing of how common its item is.
        numbers = random.permutation(self.items).tolist()
        labels = pl.Series([_word(n) if self.word_labels else str(n) for n in numbers])
        shape = (self.items // ITEMS_PER_BUNDLE, LARGEST_BUNDLE)
        bundles = random.integers(self.items, size=shape)
        # A smaller bundle repeats its first item.
        sizes = random.integers(2, LARGEST_BUNDLE + 1, size=(len(bundles), 1))
        bundles = np.where(np.arange(LARGEST_BUNDLE) < sizes, bundles, bundles[:, :1])

        for first in range(0, self.baskets, BLOCK_BASKETS):
            ids = np.arange(first, min(first + BLOCK_BASKETS, self.baskets))
            baskets, items = self._fill(ids, bundles, random)
            yield pl.DataFrame({"basket": baskets, "item": labels.gather(items)})

    def _fill(
        self, ids: Integers, bundles: Integers, random: np.random.Generator
    ) -> tuple[Integers, Integers]:
        buyers = np.repeat(ids, random.geometric(1 / MEAN_LOOSE_ITEMS, len(ids)))
        loose = buyers * self.items + _long_tail(self.items, len(buyers), random)
        buyers = ids[random.random(len(ids)) < SHARE_WITH_BUNDLE]
        chosen = bundles[_long_tail(len(bundles), len(buyers), random)]
        bundled = buyers[:, None] * self.items + chosen
        sales = np.sort(np.concatenate([loose, bundled.ravel()]))
        distinct = sales[np.diff(sales, prepend=-1) != 0]
        return distinct // self.items, distinct % self.items


def _long_tail(choices: int, draws: int, random: np.random.Generator) -> Integers:
    """Ranks whose chance falls as 1 / (rank + 10): Zipf's law with a flattened head."""
    head = 10
    ranks = head * (1 + choices / head) ** random.random(draws) - head
    return np.minimum(ranks.astype(np.int64), choices - 1)


def _word(number: int) -> str:
    aisles = ("bakery", "dairy", "drinks", "frozen", "fruit", "home", "meat", "snacks")
    number, aisle = divmod(number, len(aisles))
    syllables = [consonant + vowel for consonant in "bdfklmnrst" for vowel in "aeiou"]
    base = len(syllables)
    name = "".join(syllables[number // base**place % base] for place in range(3))
    return f"{aisles[aisle]}-{name}"
