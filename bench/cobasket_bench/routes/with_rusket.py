"""rusket, on a sparse matrix."""

from collections.abc import Iterator

import rusket

from ..job import Job
from .frames import frame_results
from .loading import one_hot, read_baskets, read_sales
from .writing import Result


def mine(job: Job, loader: str) -> Iterator[Result]:
    if job.sales:
        matrix, labels = rusket.from_transactions_csr(read_sales(job.path, job.sales, loader))
    else:
        matrix, labels = one_hot(read_baskets(job, loader), job.min_count)
    itemsets = rusket.fpgrowth(matrix, min_support=job.float_support, column_names=labels)
    return frame_results(itemsets, rusket.association_rules, job)
