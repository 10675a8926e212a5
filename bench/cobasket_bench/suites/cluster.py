"""Worker processes under each strategy, against one process: two by time, and sixteen by CPU."""

import hashlib
import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.generated import Chain
from ..data.public import CHESS, QUEST, RETAIL
from ..paths import WORK
from ..process import RunError, measure
from ..report import table
from .suite import Findings, Setting

STRATEGIES = ("auto", "counts", "search")
MANY = 16

# A strategy that takes this many times as long as `auto` is run only once.
SLOW = 2

# Under `search` each worker holds all the baskets, which is too much for many on one machine.
MOST_COPIED_MILLIONS = 32

PUBLIC = [
    (CHESS, 1000, "closed"),
    (CHESS, 700, "closed"),
    (CHESS, 800, ""),
    (RETAIL, 2, "closed"),
    (RETAIL, 1, "closed"),
    (QUEST, 2, ""),
    (QUEST, 2, "closed"),
    (QUEST, 1, "closed"),
]


@dataclass(frozen=True)
class Workload:
    name: str
    arguments: list[str]
    millions: int = 0


@dataclass(frozen=True)
class Run:
    seconds: float
    own_cpu: float
    """All of the coordinator's, or of the one process."""
    coordinating_cpu: float
    workers_cpu: list[float]
    strategy: str | None
    itemsets: int

    @property
    def cpu(self) -> float:
        return self.own_cpu + sum(self.workers_cpu)


def cluster(setting: Setting) -> Findings:
    two, many, failures = [], [], []
    for workload in _workloads(setting):
        # No way is given `--threads`, which would bind the coordinator's writing too.
        ways: dict[tuple[int, str], list[str]] = {(0, ""): []}
        for count, strategy in ((count, it) for count in (2, MANY) for it in STRATEGIES):
            if strategy != "search" or count * workload.millions <= MOST_COPIED_MILLIONS:
                ways[count, strategy] = ["--local-workers", str(count), "--strategy", strategy]
        command = [str(setting.cobasket.binary), "itemsets", *workload.arguments]
        command += ["--format", "fimi", "--max-results", str(10**12)]
        runs: Runs = {}
        for way, how in ways.items():
            try:
                runs[way] = [_run(setting, [*command, *how])]
            except RunError as error:
                if way[1] != "counts" or error.verdict != "timed out":
                    raise
        quick = [way for way in runs if runs[way][0].seconds < SLOW * _auto(runs, way).seconds]
        for _ in range(setting.options.method.runs - 1):
            for way in quick:
                runs[way].append(_run(setting, [*command, *ways[way]]))
        digests = {_digest([*command, *ways[way]]) for way in ways if way[1] in ("", "auto")}
        if len(digests) > 1 or len({run.itemsets for own in runs.values() for run in own}) > 1:
            failures.append(f"{workload.name}: the answers differ")
        two.append([workload.name, *_by_time(runs)])
        many.append([workload.name, *_by_cpu(runs)])
    if not two:
        return Findings()
    compared = ["Auto", "Counts", "Search", "Auto / better", "Auto took"]
    shares = ["Busiest worker", "Coordinator"]
    return Findings(
        f"Time on 2 workers, over that of one process:\n\n"
        f"{table(['Data @ threshold', 'Embedded, s', *compared], two)}\n\n"
        f"CPU time on {MANY} workers, over that of one process:\n\n"
        f"{table(['Data @ threshold', 'Embedded, CPU s', *compared, *shares], many)}",
        failures,
    )


Runs = dict[tuple[int, str], list[Run]]


def _auto(runs: Runs, way: tuple[int, str]) -> Run:
    return runs.get((way[0], "auto"), runs[way])[0]


def _by_time(runs: Runs) -> list[str]:
    return _compared({way: [run.seconds for run in own] for way, own in runs.items()}, runs, 2)


def _by_cpu(runs: Runs) -> list[str]:
    figures = {way: [run.cpu for run in own] for way, own in runs.items()}
    auto = runs[MANY, "auto"]
    busiest = statistics.median(max(it.workers_cpu) * MANY / sum(it.workers_cpu) for it in auto)
    share = statistics.median(run.coordinating_cpu / run.cpu for run in auto)
    return [*_compared(figures, runs, MANY), f"{busiest:.2f}x", f"{share:.1%}"]


def _compared(figures: dict[tuple[int, str], list[float]], runs: Runs, count: int) -> list[str]:
    medians = {way: statistics.median(values) for way, values in figures.items()}
    base, own = medians[0, ""], [medians.get((count, it)) for it in STRATEGIES]
    better = min((figure for figure in own[1:] if figure), default=medians[count, "auto"])
    took = statistics.mode(str(run.strategy) for run in runs[count, "auto"])
    ratios = [f"{figure / base:.2f}x" if figure else "" for figure in own]
    return [f"{base:.2f}", *ratios, f"{medians[count, 'auto'] / better:.2f}x", took]


def _workloads(setting: Setting) -> Iterator[Workload]:
    options = setting.options
    for dataset, count, kind in PUBLIC:
        name = f"{dataset.name} @ {count}{f', {kind}' if kind else ''}"
        if options.data and options.selects(name):
            file = str(dataset.fimi_file(options.data))
            yield Workload(name, [file, "--min-count", str(count), *[f"--{kind}"] * bool(kind)])
    for millions in options.millions:
        for count in (100 * millions, 10 * millions):
            if options.selects(name := f"{millions}M numbers @ {count}"):
                file = str(Chain(setting.cobasket.binary, millions * 10**6).fimi_file())
                yield Workload(name, [file, "--min-count", str(count)], millions)


def _digest(command: Sequence[str]) -> str:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        digest = hashlib.sha1(usedforsecurity=False)
        while chunk := process.stdout.read(1 << 20):
            digest.update(chunk)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return digest.hexdigest()


def _run(setting: Setting, command: Sequence[str]) -> Run:
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        scratch, limits = Path(name), setting.options.method.limits
        timed = measure([*command, "--summary", "summary"], limits, scratch, discard_stdout=True)
        summary = json.loads((scratch / "summary").read_text())
    workers = [it["cpu_seconds"] for it in summary["workers"] if it["address"] != "embedded"]
    own, coordinating = summary["coordinator"]["cpu_seconds"], summary["coordinating_cpu_seconds"]
    return Run(timed.seconds, own, coordinating, workers, summary["strategy"], summary["itemsets"])
