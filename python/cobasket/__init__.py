"""Finds what is bought together, exactly, on one machine or many.

>>> import cobasket
>>> found = cobasket.rules([["tea", "jam"], ["tea", "jam"], ["tea"]], min_confidence=0.9)
>>> len(found)
1
"""

import sys

from . import _native
from ._commands import Dataset, compare, inspect, itemsets, load, pairs, recommend, rules
from ._errors import Error, InputError, InputWarning, RunError
from ._results import Changes, Inspection, Itemsets, Pairs, Rules, Suggestions

__all__ = [
    "Changes",
    "Dataset",
    "Error",
    "InputError",
    "InputWarning",
    "Inspection",
    "Itemsets",
    "Pairs",
    "Rules",
    "RunError",
    "Suggestions",
    "compare",
    "inspect",
    "itemsets",
    "load",
    "pairs",
    "recommend",
    "rules",
]
__version__: str = _native.VERSION

_native.launch_as(sys.executable, ["-m", "cobasket"])
