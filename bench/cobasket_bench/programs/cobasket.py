"""Building and calling cobasket."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..job import Job, Kind, SalesColumns
from ..paths import REPOSITORY
from ..race import Entrant
from .reports import printed_version, usual_syntax

ALL_CORES = "cobasket"
ONE_THREAD = "cobasket, 1 thread"
THREAD_OPTIONS = {ALL_CORES: [], ONE_THREAD: ["--threads", "1"]}

SUMMARY = "summary.json"


def build() -> Path:
    target = REPOSITORY / "target"
    command = ["cargo", "build", "--release", "--bin", "cobasket", "--target-dir", str(target)]
    subprocess.run(command, cwd=REPOSITORY, check=True)
    return target / "release" / "cobasket"


@dataclass(frozen=True)
class Cobasket:
    binary: Path

    def version(self) -> str:
        return printed_version([str(self.binary), "--version"]) or "of unknown version"

    def entrants(self, job: Job) -> list[Entrant]:
        """On all cores, and on one thread."""
        return [self.entrant(name, job, options) for name, options in THREAD_OPTIONS.items()]

    def entrant(self, name: str, job: Job, options: Sequence[str]) -> Entrant:
        results = "rules" if job.wants_rules else "itemsets"
        command = [str(self.binary), results, job.path, *_job_options(job), *options]
        return Entrant(
            name,
            # Without -o the results go to standard output, which the race discards.
            command=lambda output: [*command, "-o", str(output)] if output else command,
            reported_results=lambda _, folder: int(
                json.loads((folder / SUMMARY).read_text())[results]
            ),
            syntax=usual_syntax(job),
            ours=True,
        )


def sales_options(columns: SalesColumns) -> list[str]:
    where = ["--where", f"{columns.positive}>0"] if columns.positive else []
    return ["--basket", columns.basket, "--item", columns.item, *where]


def _job_options(job: Job) -> list[str]:
    options = ["--min-count", str(job.min_count), "--summary", SUMMARY]
    if job.kind is not Kind.FREQUENT:
        options.append(f"--{job.kind}")
    if job.wants_rules:
        options += ["--min-confidence", f"{job.confidence_percent}%", "--max-consequent", "1"]
    if job.sales:
        return [*options, *sales_options(job.sales), "--format", "csv"]
    return [*options, "--format", "fimi"]
