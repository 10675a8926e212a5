"""Mines a Spark DataFrame with workers inside the executors. docs/spark.md is the guide."""

from . import _release  # noqa: F401 (before anything that an old PySpark lacks is imported)
from ._frames import compare, itemsets, pairs, rules
from .fpm import FPGrowth, FPGrowthModel

__all__ = ["FPGrowth", "FPGrowthModel", "compare", "itemsets", "pairs", "rules"]
