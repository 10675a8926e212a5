"""mlxtend's FP-growth and FPMax, on a sparse frame."""

from collections.abc import Iterator

import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth, fpmax

from ..job import Job, Kind
from .frames import frame_results
from .loading import one_hot, read_baskets
from .writing import Result


def mine(job: Job, loader: str) -> Iterator[Result]:
    matrix, labels = one_hot(read_baskets(job, loader), job.min_count)
    frame = pd.DataFrame.sparse.from_spmatrix(matrix, columns=labels)
    miner = fpmax if job.kind is Kind.MAXIMAL else fpgrowth
    itemsets = miner(frame, min_support=job.float_support, use_colnames=True)
    return frame_results(itemsets, association_rules, job)
