"""From a file of sales, as a shop keeps it, to a CSV of rules: against the Python routes."""

from collections.abc import Iterator
from dataclasses import replace

from ..data.public import CHAIN, ONLINE_RETAIL
from ..job import Job, SalesColumns
from ..options import Options
from ..programs.roster import SALES_LOADERS
from .suite import Case, Findings, Setting

CONFIDENCE_PERCENT = 50

# 20,728 invoices have a row that is not a return, and 1% of them is 208.
JOBS = {
    "online-retail @ 1%": Job(
        ONLINE_RETAIL.file,
        baskets=20_728,
        min_count=208,
        sales=SalesColumns("InvoiceNo", "StockCode", positive="Quantity"),
    ),
    "chain @ 50": Job(CHAIN.file, CHAIN.baskets, min_count=50, sales=CHAIN.columns),
}


def sales(setting: Setting) -> Findings:
    return setting.against_peers(_cases(setting.options), default_peers=list(SALES_LOADERS))


def _cases(options: Options) -> Iterator[Case]:
    for name, job in JOBS.items():
        if options.data and options.selects(name):
            path = str(options.data / job.path)
            yield Case(name, replace(job, path=path, confidence_percent=CONFIDENCE_PERCENT))
