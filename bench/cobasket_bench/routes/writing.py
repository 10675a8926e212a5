"""Writes a peer's results the way cobasket does."""

import csv
from collections.abc import Iterable
from pathlib import Path

from ..job import Job

Result = tuple[Iterable[str], str | None, int]
"""An itemset and None, or an antecedent and its consequent; then the count."""


def write_results(results: Iterable[Result], job: Job, path: Path) -> int:
    written = 0
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        if job.sales:
            table.writerow(["antecedent", "consequent", "count"])
        for items, consequent, count in results:
            if job.sales:
                table.writerow([f"{{{','.join(items)}}}", f"{{{consequent}}}", count])
            elif consequent is None:
                file.write(f"{' '.join(items)} ({count})\n")
            else:
                file.write(f"{' '.join(items)} => {consequent} ({count})\n")
            written += 1
    return written
