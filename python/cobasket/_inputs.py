"""Tells paths from data, and hands data to the native module as Arrow columns.

No library is imported here: an object can only be of one that the caller has imported.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from ._errors import InputError
from ._native import Column, Frame

# The rows that show whether a collection holds baskets or the records of a table.
_ROWS_SEEN = 100


def paths_or_frame(data: Any, name: str, layout: str | None = None) -> list[str] | Frame:
    """`name` is what messages call the data."""
    if isinstance(data, Frame):
        return data
    paths = data if isinstance(data, list | tuple) and data else [data]
    if all(isinstance(path, str | os.PathLike) for path in paths):
        return [os.path.expanduser(path) for path in paths]
    if _is_a(data, "pandas", "DataFrame", "Series"):
        from ._numpy import frame_of_pandas

        return frame_of_pandas(data, name)
    if _is_a(data, "scipy.sparse", "sparray", "spmatrix"):
        from ._numpy import frame_of_sparse

        return frame_of_sparse(data, name)
    is_matrix = _is_a(data, "numpy", "ndarray") and data.ndim == 2
    if is_matrix and layout is None and data.dtype.kind in "iuf":
        raise InputError(
            f"{name} is a matrix of numbers, which could be read in two ways"
            '\n  try: layout="one-hot"  (if there is a column for each item)'
            '\n  try: layout="baskets"  (if each row lists its items)'
        )
    if is_matrix and (data.dtype.kind == "b" or layout not in (None, "baskets")):
        from ._numpy import frame_of_matrix

        return frame_of_matrix(data, name)
    if _is_a(data, "polars", "DataFrame", "LazyFrame", "Series"):
        data = _exportable(data)
    if _is_a(data, "pyarrow", "Array"):
        data = sys.modules["pyarrow"].chunked_array([data])
    if hasattr(data, "__arrow_c_stream__"):
        return Frame.of_stream(name, data)
    if isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
        described = getattr(data, "description", None) if hasattr(data, "fetchall") else None
        rest = iter(data)
        first = list(islice(rest, _ROWS_SEEN))
        data = chain(first, rest) if isinstance(data, Iterator) or described else data
        if names := [column[0] for column in described or ()] or _names_in(first):
            return _frame_of_rows(name, [str(each) for each in names], list(data))
        _refuse_records(name, first)
        baskets = Column.of_objects(name, data, are_baskets=True)
        return Frame.of_columns(name, [""], [baskets], names_are_integers=False)
    raise TypeError(
        f"{name} must be a path, a list of baskets, or a pandas, Polars or Arrow table,"
        f" not {type(data).__name__}"
    )


def _names_in(rows: Sequence[Any]) -> Sequence[Any]:
    """The columns that named tuples or a database's rows carry with them."""
    row = rows[0] if rows else ()
    for attribute in ("_fields", "__fields__"):
        if fields := getattr(row, attribute, None):
            return list(fields)
    return list(row.keys()) if hasattr(row, "keys") and not hasattr(row, "dtype") else []


def _frame_of_rows(name: str, names: list[str], rows: Sequence[Any]) -> Frame:
    def cells(place: int) -> Iterator[Any]:
        return (row.get(names[place]) if isinstance(row, Mapping) else row[place] for row in rows)

    if any(isinstance(row, Mapping) and not row.keys() <= {*names} for row in rows):
        raise InputError(
            f"{name} has a row with a key that its first row lacks\n  try: pandas.DataFrame(rows)"
        )
    columns = [Column.of_objects(name, cells(it), are_baskets=False) for it in range(len(names))]
    return Frame.of_columns(name, names, columns, names_are_integers=False)


def _refuse_records(name: str, rows: Sequence[Any]) -> None:
    """Tuples of one length, with one type in each place and not one in all, are from `fetchall`."""
    if len(rows) < 2 or any(type(row) is not tuple or len(row) != len(rows[0]) for row in rows):
        return
    kinds = [set(map(type, cells)) - {type(None)} for cells in zip(*rows, strict=True)]
    if all(len(each) <= 1 for each in kinds) and len(set().union(*kinds)) > 1:
        raise InputError(
            f"{name} looks like the rows of a table, such as {rows[0]!r:.60}, and not like baskets"
            "\n  try: the cursor itself, or a DataFrame, with basket= and item="
            "\n  try: a list for each row, if every cell is an item"
        )


def with_positions(options: dict[str, Any], data: Any) -> dict[str, Any]:
    """pandas may label a column with an integer, which would otherwise be taken for a position."""
    if not _is_a(data, "pandas", "DataFrame"):
        return options

    def position(column: Any) -> Any:
        if isinstance(column, list | tuple):
            return [position(each) for each in column]
        is_label = isinstance(column, int) and column in data.columns
        return data.columns.get_loc(column) + 1 if is_label else column

    naming = (
        "items",
        "item",
        "basket",
        "ignore",
        "categorical",
        "by",
        "id",
        "customer",
        "value",
        "time",
    )
    return {key: position(value) if key in naming else value for key, value in options.items()}


def _exportable(data: Any) -> Any:
    """Polars exports 128-bit integers, and a column that has no type, in ways that Arrow refuses."""
    polars = sys.modules["polars"]
    if isinstance(data, polars.Series):
        data = data.to_frame()
    elif isinstance(data, polars.LazyFrame):
        data = data.collect()
    kinds = [getattr(polars, it) for it in ("Null", "Int128", "UInt128") if hasattr(polars, it)]
    as_text = {kind(): polars.String for kind in kinds}
    as_text |= {polars.List(kind): polars.List(polars.String) for kind in kinds}
    return data if as_text.keys().isdisjoint(data.dtypes) else data.cast(as_text)


def _is_a(value: Any, library: str, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, it) for it in classes))
