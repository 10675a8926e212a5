"""The package's options on Spark. They are checked before the shuffle, which may take long."""

from collections.abc import Mapping
from typing import Any

from .. import InputError, _commands, _native
from .._options import MiningOptions, as_lists, check_keywords

FOR_WORKERS = ("memory_limit", "spill_above", "kernel")

PLACED_BY_SPARK = "max_workers; Spark places the workers"
OWN_CREDENTIALS = "leaving it out; each run has its own credentials"
WAYS_OUT = {
    "where": "frame.filter(...) before mining",
    "layout": "items= for an array column, or basket= and item= for a row for each item",
    "fill_down": "a window with last(..., ignorenulls=True); a frame's rows have no order",
    "count_only": "count() on the result",
    "wait": "slot_wait",
    "strategy": "leaving it out; baskets stay in their partitions, and are counted there",
    **dict.fromkeys(["workers", "local_workers", "expect_workers", "on_workers"], PLACED_BY_SPARK),
    "shared_storage": "leaving it out; Spark hands each worker its rows",
    **dict.fromkeys(["credentials", "insecure"], OWN_CREDENTIALS),
}


def check_options(command: str, options: Mapping[str, Any]) -> None:
    """Raises what the command of that name would, or for what Spark settles."""
    if refused := next((name for name in options if name in WAYS_OUT), None):
        raise InputError(f"{refused} is no option on Spark\n  try: {WAYS_OUT[refused]}")
    known = _commands.keywords_of(getattr(_commands, command), MiningOptions)
    check_keywords(command, options, known)
    # A catalog may be a Spark frame still, and only whether there is one matters here.
    catalog = None if options.get("catalog") is None else "-"
    _native.check(command, as_lists({**options, "catalog": catalog}))


def worker_options(options: Mapping[str, Any]) -> list[str]:
    """The arguments of `cobasket worker` for the keywords that apply to each worker too."""
    given = [name for name in FOR_WORKERS if options.get(name) is not None]
    return [f"--{name.replace('_', '-')}={options[name]}" for name in given]
