"""Borgelt's eclat, through its Python binding."""

from collections.abc import Iterator

import fim

from ..job import Job, Kind
from .loading import read_baskets
from .writing import Result

TARGETS = {Kind.FREQUENT: "s", Kind.CLOSED: "c", Kind.MAXIMAL: "m"}


def mine(job: Job, loader: str) -> Iterator[Result]:
    baskets = read_baskets(job, loader)
    if not job.wants_rules:
        itemsets = fim.eclat(baskets, target=TARGETS[job.kind], supp=-job.min_count)
        return ((items, None, count) for items, count in itemsets)
    # Mode "o" makes a rule's support that of both sides; zmin rules out an empty antecedent.
    rules = fim.eclat(
        baskets, target="r", supp=-job.min_count, conf=job.confidence_percent, zmin=2, mode="o"
    )
    return ((antecedent, consequent, count) for consequent, antecedent, count in rules)
