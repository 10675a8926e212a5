"""efficient-apriori, with its cap on length lifted."""

from collections.abc import Iterator

from efficient_apriori import generate_rules_apriori, itemsets_from_transactions

from ..job import Job
from .loading import read_baskets
from .writing import Result


def mine(job: Job, loader: str) -> Iterator[Result]:
    baskets = read_baskets(job, loader)
    longest = max(map(len, baskets))
    levels, _ = itemsets_from_transactions(baskets, job.float_support, max_length=longest)
    if not job.wants_rules:
        return ((items, None, count) for level in levels.values() for items, count in level.items())
    rules = generate_rules_apriori(levels, job.float_confidence, job.baskets)
    return ((rule.lhs, rule.rhs[0], rule.count_full) for rule in rules if len(rule.rhs) == 1)
