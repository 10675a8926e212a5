"""What the commands return."""

import gc
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from . import _native
from ._options import Format, Path, as_lists
from ._run import run

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_ROWS_SHOWN = 10


@contextmanager
def no_collection() -> Iterator[None]:
    """The collector would go through new sets again and again, and they hold no cycle."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class _Table(ABC):
    """Rows with the columns of the CSV output."""

    def __init__(self, notes: list[str]) -> None:
        self.notes = notes
        """What the command line would have said: how the data was read, and any advice."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _records(self) -> _native.Records: ...

    @abstractmethod
    def _preview(self) -> tuple[_native.Preview | None, str]:
        """A few rows, and a line that says which they are."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets any library that takes Arrow data take this, as DuckDB does."""
        return self._records().stream()

    def to_arrow(self) -> "pyarrow.Table":
        """A pyarrow table, in which each set of items is a list."""
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    def to_polars(self) -> "polars.DataFrame":
        """A Polars frame, in which each set of items is a list."""
        import polars

        return polars.DataFrame(self)

    def to_pandas(self, sets: type = tuple) -> "pandas.DataFrame":
        """A pandas frame, in which each set of items is a `tuple`, a `frozenset` or a `list`."""
        import numpy
        import pandas

        if sets not in (tuple, frozenset, list):
            raise TypeError(f"sets must be tuple, frozenset or list, not {sets!r}")
        records = self._records()
        with no_collection():
            parts = records.numpy_columns(sets)
        columns = {}
        for name, kind, buffer, objects in parts:
            columns[name] = numpy.frombuffer(buffer, kind)
            if objects is not None:
                are_integers = bool(objects) and isinstance(objects[0], int)
                distinct = numpy.fromiter(objects, object, len(objects))
                distinct = pandas.Index(objects).to_numpy() if are_integers else distinct
                columns[name] = distinct.take(columns[name])
        return pandas.DataFrame(columns, copy=False)

    def __repr__(self) -> str:
        import shutil

        preview, caption = self._preview()
        table = (
            preview.text(min(shutil.get_terminal_size((100, 0)).columns, 1000)) if preview else ""
        )
        return table + "\n".join([caption, *self.notes])

    def _repr_html_(self) -> str:
        from ._html import table

        preview, caption = self._preview()
        return table(preview, [caption, *self.notes])


class Found(_Table):
    """The results of any mining command."""

    _NOUN: str

    def __init__(self, found: tuple[_native.Finding, str], notes: list[str]) -> None:
        super().__init__(notes)
        self._finding, self._summary = found

    def __len__(self) -> int:
        return self._finding.rows

    def __getitem__(self, rows: slice) -> Self:
        """Some of the rows, in the order of `to_pandas`. They can be shown and saved as all can."""
        if not isinstance(rows, slice):
            raise TypeError("results take a slice, as in [:10]; for cells, use to_pandas()")
        chosen = range(len(self))[rows]
        found = self._finding.slice(max(chosen.start, 0), chosen.step, len(chosen))
        return type(self)((found, self._summary), list(self.notes))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The figures of the run, as `--summary` writes them."""
        import json

        return dict(json.loads(self._summary))

    def save(self, path: Path, format: Format | None = None) -> None:
        """Writes a file, whole or not at all. Its extension gives the format, unless that is."""
        self._finding.save(os.path.expanduser(path), as_lists({"format": format}))

    def _records(self) -> _native.Records:
        return self._finding.records()

    def _preview(self) -> tuple[_native.Preview | None, str]:
        preview = self._finding.preview(_ROWS_SHOWN)
        is_cut = preview is not None and len(self) > _ROWS_SHOWN
        return preview, f"the {_ROWS_SHOWN} best of " * is_cut + _counted(len(self), self._NOUN)


class Itemsets(Found):
    """Columns: items, count and support, then any further measures."""

    __module__ = "cobasket"
    _NOUN = "itemset"


class Rules(Found):
    """Columns: antecedent, consequent, three counts, support, confidence, lift and any others."""

    __module__ = "cobasket"
    _NOUN = "rule"


class Pairs(Found):
    """Columns: item, other, three counts, expected, lift, adjusted-lift and any others."""

    __module__ = "cobasket"
    _NOUN = "pair"


class Changes(Found):
    """Columns: antecedent, consequent, two counts and the confidence in each group, change, p."""

    __module__ = "cobasket"
    _NOUN = "rule"


class Suggestions(_Table):
    """Columns: basket, rank and item, then the rule that suggests it."""

    __module__ = "cobasket"

    def __init__(self, found: _native.Suggestions, notes: list[str]) -> None:
        super().__init__(notes)
        self._found = found

    def __len__(self) -> int:
        return self._found.records.rows

    @property
    def summary(self) -> dict[str, int]:
        """How many baskets there were, how many got a suggestion, and how many those are."""
        found = self._found
        return {"baskets": found.baskets, "served": found.served, "suggestions": len(self)}

    def save(self, path: Path, format: Format | None = None) -> None:
        """Reads the baskets again, and writes CSV, TSV, JSON Lines, Parquet or xlsx."""
        run(self._found.save, os.path.expanduser(path), keywords={"format": format})

    def _records(self) -> _native.Records:
        return self._found.records

    def _preview(self) -> tuple[_native.Preview | None, str]:
        found, shown = self._found, len(self._found.preview.rows)
        served = f"{found.served:,} of {_counted(found.baskets, 'basket')}"
        first = f"the first {shown} of " * (shown < len(self))
        return found.preview, f"{first}{_counted(len(self), 'suggestion')}, for {served}"


class Evaluation:
    """How often a hidden item was among the suggestions. It shows when printed.

    Attributes:
        hit_rate: That of the best rules, made up with best sellers.
        best_sellers_hit_rate: That of the best sellers alone.
        summary: All the figures, with each setting that was tried.
    """

    __module__ = "cobasket"

    def __init__(self, text: str, figures: str) -> None:
        import json

        self._text = text
        self.summary: dict[str, Any] = json.loads(figures)
        self.hit_rate: float = self.summary["hit_rate"]
        self.best_sellers_hit_rate: float = self.summary["best_sellers_hit_rate"]

    def __repr__(self) -> str:
        return self._text.rstrip()


class Inspection:
    """A report on the data, which shows when printed.

    Attributes:
        baskets: The number of baskets.
        items: The number of distinct items.
        suggestion: Keywords for `rules` that suit the data.
    """

    __module__ = "cobasket"

    def __init__(
        self, text: str, baskets: int, items: int, keywords: list[tuple[str, str | None]]
    ) -> None:
        self._text, self.baskets, self.items = text, baskets, items
        self.suggestion: dict[str, Any] = {
            name: True if value is None else int(value) if value.isdecimal() else value
            for name, value in keywords
        }

    def __repr__(self) -> str:
        keywords = ", ".join(f"{name}={value!r}" for name, value in self.suggestion.items())
        return self._text + f"\nTry next:\n  cobasket.rules(..., {keywords})" * bool(keywords)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
