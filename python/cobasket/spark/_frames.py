"""The mining commands, from a Spark DataFrame to a Spark DataFrame."""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import ArrayType, DataType, IntegralType, StringType

from .. import InputError, _native
from .._results import Found
from .._run import run, with_inputs
from ._items import element_type
from ._options import check_options, worker_options
from ._stage import SLOT_WAIT_SECONDS, Shards, Stage
from ._task import SHARD_FILE

SET_COLUMNS = ("items", "antecedent", "consequent")
ITEM_COLUMNS = ("item", "other")
PERIODS = ("year", "quarter", "month", "week", "day", "weekday", "hour")
WHITE_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))


def itemsets(frame: DataFrame, **options: Any) -> DataFrame:
    """The frequent itemsets of a Spark DataFrame, with the columns of `cobasket.itemsets`.

    Give `items=` for an array column, or `basket=` and `item=` for a row for each item.
    `max_workers` limits the slots that are used, and `slot_wait` the seconds to wait for them.
    The other options are those of `cobasket.itemsets`.
    """
    return _mine("itemsets", frame, **options)


def rules(frame: DataFrame, **options: Any) -> DataFrame:
    """The rules of a Spark DataFrame, with the columns and options of `cobasket.rules`.

    The frame is read as by `cobasket.spark.itemsets`.
    """
    return _mine("rules", frame, **options)


def pairs(frame: DataFrame, **options: Any) -> DataFrame:
    """What is bought together or instead, with the columns and options of `cobasket.pairs`.

    The frame is read as by `cobasket.spark.itemsets`.
    """
    return _mine("pairs", frame, **options)


def compare(frame: DataFrame, **options: Any) -> DataFrame:
    """How the rules changed, with the columns and options of `cobasket.compare`.

    The frame is read as by `cobasket.spark.itemsets`.
    """
    return _mine("compare", frame, **options)


def _mine(
    command: str,
    frame: DataFrame,
    *,
    items: str | None = None,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    by: str | Sequence[str] | None = None,
    max_workers: int | None = None,
    slot_wait: float = SLOT_WAIT_SECONDS,
    **options: Any,
) -> DataFrame:
    check_options(command, {**options, "by": by})
    columns, keys, layout, item_type = _columns(frame, items, basket, item)
    parts = by.split(",") if isinstance(by, str) and by not in frame.columns else _listed(by)
    for place, part in enumerate(parts, 1):
        name, _, period = part.strip().rpartition(":")
        is_period = period in PERIODS and bool(name)
        alias = f"group_{place}"
        columns.append(frame[name if is_period else part.strip()].alias(alias))
        layout.setdefault("by", []).append(f"{alias}:{period}" if is_period else alias)
    for option in ("label", "roll_up"):
        if options.get(option) is not None and options.get("catalog") is None:
            columns.append(frame[options.pop(option)].alias("entry"))
            layout[option], item_type = "entry", StringType()
    for option in ("customer", "time"):
        if options.get(option) is not None:
            columns.append(frame[options.pop(option)].alias(option))
            layout[option] = option
    if (value := options.pop("value", None)) is not None:
        factors = [value] if value in frame.columns else value.split("*", 1)
        aliases = {f"value_{place}": name.strip() for place, name in enumerate(factors, 1)}
        columns.extend(frame[name].alias(alias) for alias, name in aliases.items())
        layout["value"] = "*".join(aliases)

    def mine(shards: Shards) -> pa.Table:
        if not shards.rows:
            raise InputError("the frame has no baskets")
        keywords = {"data": None, **shards.options, **layout, **options, "holds_one_table": True}
        try:
            found, _ = run(_native.mine, command, keywords=with_inputs(command, keywords))
            return Found(found, []).to_arrow()
        except InputError as error:
            raise InputError(_reworded(str(error), _listed(basket))) from None

    stage = Stage(keys, max_workers, slot_wait, worker_options(options))
    table = stage.run(frame.select(columns), mine)
    # A catalog turns ids into names.
    keeps_type = isinstance(item_type, IntegralType) and options.get("catalog") is None
    label = to_arrow_type(item_type) if keeps_type else pa.string()
    types = dict.fromkeys(SET_COLUMNS, pa.list_(label)) | dict.fromkeys(ITEM_COLUMNS, label)
    schema = pa.schema(each.with_type(types.get(each.name, each.type)) for each in table.schema)
    # Spark cannot take a table with no batch.
    table = table.cast(schema) if len(table) else schema.empty_table()
    return frame.sparkSession.createDataFrame(table)


def _listed(names: str | Sequence[str] | None) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or []


def _reworded(message: str, keys: Sequence[str]) -> str:
    """A worker's message names its own file and columns, and a way out that Spark has its own of."""
    message = re.sub(rf"^worker .*?{re.escape(SHARD_FILE)}(, row \d+)?: ", "", message)
    message = re.sub(
        r"try: fill_down=True.*", "try: frame.dropna(...), or a window that fills it", message
    )
    message = re.sub(r'where="[^"]*"', "frame.dropna(...) or frame.filter(...)", message)
    names = {f"basket_{place}": name for place, name in enumerate(keys, 1)}
    return re.sub(r"\bbasket_\d+\b", lambda found: names.get(found[0], found[0]), message)


def _columns(
    frame: DataFrame, items: str | None, basket: str | Sequence[str] | None, item: str | None
) -> tuple[list[Column], list[Column], dict[str, Any], DataType]:
    """What the workers get, what places a row, the options that read it, and the items' type.

    The columns are renamed, as a number or a comma in a name would mean something else.
    """
    if basket and item and items is None:
        parts = {f"basket_{place}": frame[name] for place, name in enumerate(_listed(basket), 1)}
        columns = [column.alias(name) for name, column in {**parts, "item": frame[item]}.items()]
        *key_fields, item_field = frame.select(columns).schema
        # Workers trim a key, so keys that differ only in outer space must meet on one.
        keys = [
            sql.btrim(key.name, sql.lit(WHITE_SPACE))
            if isinstance(key.dataType, StringType)
            else sql.col(key.name)
            for key in key_fields
        ]
        return columns, keys, {"basket": list(parts), "item": "item"}, item_field.dataType

    arrays = [each.name for each in frame.schema if isinstance(each.dataType, ArrayType)]
    if basket or item or (items is None and len(arrays) != 1):
        raise InputError(
            "say which columns hold the baskets\n"
            f"  columns: {', '.join(frame.columns)}\n"
            "  try: items=COLUMN  (if a row has an array of items)\n"
            "  try: basket=COLUMN, item=COLUMN  (if there is a row for each item)"
        )
    name = items or f"`{arrays[0].replace('`', '``')}`"
    item_type = element_type(frame, name)
    return [frame[name].alias("items")], [sql.col("items")], {"items": "items"}, item_type
