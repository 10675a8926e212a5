"""Rules about ranges, fuzzy terms and product levels, each against a peer that can mine them."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..answers import Syntax
from ..data import resampled
from ..job import Job
from ..paths import PACKAGE
from ..programs.cobasket import THREAD_OPTIONS
from ..programs.reports import printed_version
from ..programs.scripted import Arules, script_entrant
from ..race import Row, failures, run_race
from ..report import comparison
from .suite import Findings, Setting

ARULES, ARULES_FILTER, NUMPY = "arules", "arules, filterAggregate", "NumPy"
CONFIDENCE_PERCENT = 80
BINS = 5
MERGED_PERCENT = 40


@dataclass(frozen=True)
class Task:
    name: str
    file: Callable[[Path, int], Path]
    supports: tuple[float, float]
    """In percent: at the size of the census table, and at any multiple of it."""
    options: Sequence[str]
    peers: Mapping[str, Sequence[str]]
    """Each with what its script needs to know besides the job."""
    syntax: Syntax = Syntax.RULES

    def support(self, times: int) -> float:
        return self.supports[times > 1]


def kinds(setting: Setting) -> Findings:
    if setting.options.data is None:
        return Findings()
    versions = _peer_versions(setting.options.peers)
    present = [name for name, version in versions.items() if version]
    rows = _rows(setting, _tasks(setting.options.data), setting.options.data, present)
    races = [run_race(row, setting.options.method) for row in rows]
    return Findings(comparison(races, versions), failures(races)) if races else Findings()


def _tasks(data: Path) -> list[Task]:
    def ranges(name: str, supports: tuple[float, float], merged_percent: int) -> Task:
        # No peer has the test of interest.
        options = ["--bins", str(BINS), "--min-interest", "0"]
        options += ["--max-range-support", f"{merged_percent}%"]
        arguments = ["ranges", str(BINS), str(merged_percent)]
        return Task(name, resampled.adult, supports, options, {ARULES: arguments})

    catalog = str(resampled.groceries_catalog(data))
    levels = ["--basket", "basket", "--item", "item", "--catalog", catalog, "--levels", "category"]
    filters = {ARULES: ["levels", catalog, "matrix"], ARULES_FILTER: ["levels", catalog, "own"]}
    return [
        ranges("intervals", (2, 10), merged_percent=0),
        ranges("ranges", (3, 15), MERGED_PERCENT),
        Task("fuzzy", resampled.adult, (2, 10), ["--fuzzy"], {NUMPY: []}, Syntax.FUZZY_RULES),
        Task("levels", resampled.groceries, (0.1, 0.5), levels, filters),
    ]


def _peer_versions(chosen: Sequence[str] | None) -> dict[str, str | None]:
    versions: dict[str, str | None] = {}
    if chosen is None or ARULES in chosen:
        has_fread = printed_version(["Rscript", "-e", "packageVersion('data.table')"])
        versions[ARULES] = versions[ARULES_FILTER] = has_fread and Arules().version()
    if chosen is None or chosen:
        code = "import numpy; print(numpy.__version__)"
        versions[NUMPY] = printed_version([sys.executable, "-c", code])
    return versions


def _rows(
    setting: Setting, tasks: Sequence[Task], data: Path, peers: Sequence[str]
) -> Iterator[Row]:
    for times in setting.options.times:
        baskets = times * resampled.ADULT_ROWS
        for task in tasks:
            name = f"{task.name} @ {task.support(times):g}% of {baskets:,}"
            if not setting.options.selects(name):
                continue
            min_count = math.ceil(baskets * task.support(times) / 100)
            job = Job(str(task.file(data, times)), baskets, min_count, CONFIDENCE_PERCENT)
            entrants = [
                setting.cobasket.entrant(entrant, job, [*task.options, *threads])
                for entrant, threads in THREAD_OPTIONS.items()
            ]
            entrants += [
                script_entrant(peer, [*_peer_command(peer, job), *arguments], job)
                for peer, arguments in task.peers.items()
                if peer in peers
            ]
            yield Row(name, baskets, [replace(each, syntax=task.syntax) for each in entrants])


def _peer_command(peer: str, job: Job) -> list[str]:
    if peer == NUMPY:
        return [sys.executable, "-m", "cobasket_bench.routes.fuzzy", job.to_json()]
    script = ["Rscript", str(PACKAGE / "routes" / "kinds.R"), job.path]
    return [*script, repr(job.float_support), repr(job.float_confidence)]
