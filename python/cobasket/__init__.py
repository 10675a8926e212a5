"""Finds what is bought together, exactly, on one machine or many.

>>> import cobasket
>>> found = cobasket.rules([["tea", "jam"], ["tea", "jam"], ["tea"]], min_confidence=0.9)
>>> len(found)
1
"""

import sys

from . import _native
from ._commands import (
    Dataset,
    compare,
    evaluate,
    explore,
    inspect,
    itemsets,
    load,
    pairs,
    recommend,
    report,
    rules,
)
from ._errors import Error, InputError, InputWarning, RunError
from ._explorer import Explorer
from ._results import Changes, Evaluation, Inspection, Itemsets, Pairs, Rules, Suggestions

__all__ = [
    "Changes",
    "Dataset",
    "Error",
    "Evaluation",
    "Explorer",
    "InputError",
    "InputWarning",
    "Inspection",
    "Itemsets",
    "Pairs",
    "Rules",
    "RunError",
    "Suggestions",
    "compare",
    "evaluate",
    "explore",
    "inspect",
    "itemsets",
    "load",
    "pairs",
    "recommend",
    "report",
    "rules",
]
__version__: str = _native.VERSION

_native.launch_as(sys.executable, ["-m", "cobasket"])
