"""What a program is asked to mine. The Python peers import this, so it needs no package."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum, auto
from typing import Self


class Kind(StrEnum):
    """Which of the frequent itemsets are wanted."""

    FREQUENT = auto()
    CLOSED = auto()
    MAXIMAL = auto()


@dataclass(frozen=True)
class SalesColumns:
    """The columns of a file with a row for each item sold."""

    basket: str
    item: str
    positive: str | None = None
    """Only rows above zero in this column count."""

    @property
    def names(self) -> list[str]:
        return [self.basket, self.item, *([self.positive] if self.positive else [])]


@dataclass(frozen=True)
class Job:
    path: str
    baskets: int
    min_count: int
    confidence_percent: int | None = None
    """Asks for rules with one consequent, in place of itemsets."""
    kind: Kind = Kind.FREQUENT
    word_labels: bool = False
    sales: SalesColumns | None = None
    """Asks for CSV from a long file, in place of FIMI from FIMI."""

    @property
    def wants_rules(self) -> bool:
        return self.confidence_percent is not None

    # Peers that compare floats get thresholds just under ours, or rounding would lose ties.
    @property
    def float_support(self) -> float:
        return (self.min_count - 0.5) / self.baskets

    @property
    def float_confidence(self) -> float:
        return (self.confidence_percent or 0) / 100 - 1e-11

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        kind, sales = Kind(fields.pop("kind")), fields.pop("sales")
        return cls(**fields, kind=kind, sales=sales and SalesColumns(**sales))
