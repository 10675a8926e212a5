"""The keywords that commands share.

Each has the name of an option, with underscores. `cobasket rules --help` describes them all.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from ._errors import InputError

Path: TypeAlias = str | os.PathLike[str]
Share: TypeAlias = float | str
"""As 0.01 or "1%". A float means the decimal that was typed, or the quotient that gave it."""
Column: TypeAlias = str | int
"""A name, or a position from 1."""
Columns: TypeAlias = Column | Sequence[Column]
Items: TypeAlias = str | int | Iterable[str | int]
"""One item or several. In a name, * stands for any text."""
Format: TypeAlias = Literal["csv", "tsv", "jsonl", "fimi", "parquet", "xlsx", "html", "table"]


class ReadOptions(TypedDict, total=False):
    """How rows become baskets."""

    layout: Literal["baskets", "long", "one-hot", "table", "degrees"] | None
    items: Column | None
    item_delimiter: str | None
    yes: str | int | None
    ignore: Columns | None
    categorical: Columns | None
    basket: Columns | None
    item: Column | None
    customer: Column | None
    value: Column | None
    time: Column | None
    shared_keys: Literal["merge", "separate", "merge-in-store"] | None
    where: str | Sequence[str] | None
    by: Columns | None
    time_zone: str | None
    fill_down: bool
    fold_case: bool
    delimiter: str | None
    escape: str | None
    encoding: str | None
    header: bool | None
    no_header: bool
    skip_lines: int | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    decimal: Literal["point", "comma"] | None
    sheet: str | int | None
    catalog: Any
    catalog_key: Column | None
    catalog_encoding: str | None
    label: Column | None
    roll_up: Column | None
    levels: Columns | None
    unlisted: Literal["keep", "drop"] | None
    threads: int | None
    memory_limit: int | str | None
    spill_above: int | str | None
    progress: bool | None


class LoadOptions(ReadOptions, total=False):
    """Also what numbers become, and where the work runs."""

    exclude: Items | None
    bins: int | None
    cuts: Mapping[str, Sequence[float]] | None
    max_range_support: Share | None
    fuzzy: bool
    terms: Path | None
    t_norm: Literal["min", "product"] | None
    local_workers: int | None
    workers: str | Sequence[str] | None
    expect_workers: int | None
    on_workers: str | None
    shared_storage: bool
    wait: int | None
    strategy: Literal["auto", "counts", "search"] | None
    credentials: Path | None
    insecure: bool
    kernel: str | None


class AnswerOptions(TypedDict, total=False):
    """The rarer choices of what to find and where to put it."""

    min: Mapping[str, float] | None
    max: Mapping[str, float] | None
    max_results: int | None
    min_customers: int | None
    count_only: bool
    output: Path | None
    format: Format | None


class MiningOptions(LoadOptions, AnswerOptions, total=False):
    """All those, for a run that loads the baskets itself."""

    checkpoint: Path | None


_PATHS = ("output", "save", "terms", "checkpoint", "credentials")

_SHARES = ("min_support", "min_confidence", "significant", "max_range_support")

# With no item, these would allow nothing, but an empty list in the library allows anything.
_CHOICES = ("containing", "antecedent", "consequent", "antecedent_from", "consequent_from")

# The most that a share may have.
_DECIMALS = 19

_TYPED_DIGITS = 12


def check_keywords(command: str, given: Iterable[str], known: Iterable[str]) -> None:
    """Refuses a keyword as Python would, with the nearest that exists."""
    for keyword in set(given).difference(known):
        import difflib

        nearest = difflib.get_close_matches(keyword, list(known), n=1)
        hint = f". Did you mean {nearest[0]!r}?" if nearest else ""
        raise TypeError(f"{command}() got an unexpected keyword argument {keyword!r}{hint}")


def as_lists(options: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each keyword that was given, as the native module takes them."""
    lists: dict[str, list[Any]] = {}
    for keyword, value in options.items():
        if isinstance(value, bool) or type(value).__name__ in ("bool", "bool_"):
            if value or keyword == "header":
                lists[keyword if value else "no_header"] = [True]
        elif isinstance(value, Mapping):
            pairs = value.items()
            lists[keyword] = [f"{name}={','.join(map(str, _listed(it)))}" for name, it in pairs]
        elif keyword in _PATHS and isinstance(value, str | bytes | os.PathLike):
            lists[keyword] = [os.path.expanduser(os.fsdecode(value))]
        elif value is not None:
            lists[keyword] = [_share(value)] if keyword in _SHARES else _listed(value)
            if not lists[keyword] and keyword in _CHOICES:
                raise InputError(f"{keyword} is empty\n  try: {keyword}=None, to allow any item")
    return lists


def _listed(value: Any) -> list[Any]:
    is_single = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return list(value) if isinstance(value, Iterable) and not is_single else [value]


def _share(value: Any) -> str:
    """A quotient such as 5 / 6 may print as a hair more than it stands for, and so miss 5 of 6.

    So a float with more digits than anyone types is lowered by more than its rounding error.
    """
    text = str(value)
    if not isinstance(value, float) or not 0 < value < 1:
        return text
    if float(f"{value:.{_TYPED_DIGITS}g}") != value:
        text = str(value * (1 - 2**-50))
    if value >= 0.01:
        return text
    import decimal

    return f"{decimal.Decimal(text):f}"[: len("0.") + _DECIMALS]
