"""Results from the data frames of mlxtend, and of rusket, which copies its interface."""

from collections.abc import Callable, Iterator
from typing import Any

from ..job import Job
from .writing import Result


def frame_results(
    itemsets: Any, association_rules: Callable[..., Any], job: Job
) -> Iterator[Result]:
    if not job.wants_rules:
        for items, support in zip(itemsets["itemsets"], itemsets["support"], strict=True):
            yield items, None, round(support * job.baskets)
        return
    rules = association_rules(
        itemsets,
        num_itemsets=job.baskets,
        min_threshold=job.float_confidence,
        return_metrics=["support", "confidence"],
    )
    for antecedent, consequent, support in zip(
        rules["antecedents"], rules["consequents"], rules["support"], strict=True
    ):
        if len(consequent) == 1:  # Neither library can be asked for only these.
            yield antecedent, next(iter(consequent)), round(support * job.baskets)
