"""Runs several programs on one row: first to check their answers, then in turns to time them."""

import statistics
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .answers import Answer, Syntax, read_answer
from .paths import WORK
from .process import Limits, Measurement, RunError, measure

WRONG = "wrong answer"

# A slow peer runs only once if it needs this many times the best peer's time...
FAR_SLOWER_FACTOR = 5
# ...except that a short run is always repeated, and a long one never.
ALWAYS_REPEAT_SECONDS = 2
NEVER_REPEAT_SECONDS = 60


@dataclass(frozen=True)
class Method:
    runs: int
    write_files: bool
    limits: Limits


@dataclass(frozen=True)
class Entrant:
    """One program, set up for one row."""

    name: str
    command: Callable[[Path | None], list[str]]
    """The command that writes its results to that file, or discards them."""
    reported_results: Callable[[str, Path], int]
    """How many results a run claims, given its messages and its working folder."""
    syntax: Syntax
    ours: bool = False
    slow: bool = False
    omits_universal: bool = False
    start_up_seconds: Callable[[str], float] = lambda messages: 0.0
    """The part of a run that is left out of its time."""


@dataclass(frozen=True)
class Row:
    name: str
    baskets: int
    entrants: Sequence[Entrant]
    """The others are checked against the first."""
    known_results: int | None = None
    held_out: bool = False


@dataclass
class Outcome:
    entrant: Entrant
    results: int = 0
    runs: list[Measurement] = field(default_factory=list)
    verdict: str | None = None
    """Why it has no time, if it has none."""
    run_once: bool = False

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def peak_bytes(self) -> int:
        return max(run.peak_bytes for run in self.runs)

    @property
    def fails_benchmark(self) -> bool:
        return self.verdict == WRONG or (self.entrant.ours and self.verdict is not None)


@dataclass(frozen=True)
class Race:
    row: Row
    outcomes: Sequence[Outcome]

    @property
    def finishers(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.verdict is None]

    def seconds(self, name: str) -> float | None:
        return next((each.seconds for each in self.finishers if each.entrant.name == name), None)

    def best_peer_seconds(self) -> float | None:
        return min((each.seconds for each in self.finishers if not each.entrant.ours), default=None)


def run_race(row: Row, method: Method) -> Race:
    print(f"{row.name}: {'; '.join(each.name for each in row.entrants)}", file=sys.stderr)
    race = Race(row, [Outcome(entrant) for entrant in row.entrants])
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK, prefix="race-") as scratch:
        _check_answers(race, method.limits, Path(scratch))
        _time_in_turns(race, method, Path(scratch))
    return race


def failures(races: Iterable[Race]) -> list[str]:
    return [
        f"{race.row.name}: {outcome.entrant.name}: {outcome.verdict}"
        for race in races
        for outcome in race.outcomes
        if outcome.fails_benchmark
    ]


def _check_answers(race: Race, limits: Limits, scratch: Path) -> None:
    output = scratch / "results"
    reference: Answer | None = None
    for outcome in race.outcomes:
        entrant = outcome.entrant
        if reference is None and outcome is not race.outcomes[0]:
            outcome.verdict = "not run"
            continue
        try:
            run, outcome.results = _run(entrant, output, limits, scratch)
            outcome.runs.append(run)
            answer = _read(output, entrant.syntax, race.row.baskets)
            _expect("results reported", outcome.results, answer.results)
            if reference is None:
                if race.row.known_results is not None:
                    _expect("results", answer.results, race.row.known_results)
                reference = answer
            expected = reference.without_universal() if entrant.omits_universal else reference
            _expect("results", answer.results, expected.results)
            if answer != expected:
                raise RunError(WRONG, f"items or counts differ from {race.row.entrants[0].name}'s")
        except RunError as error:
            _retire(outcome, error)


def _time_in_turns(race: Race, method: Method, scratch: Path) -> None:
    far_slower = FAR_SLOWER_FACTOR * (race.best_peer_seconds() or 0)
    patience = min(max(far_slower, ALWAYS_REPEAT_SECONDS), NEVER_REPEAT_SECONDS)
    for outcome in race.finishers:
        outcome.run_once = outcome.entrant.slow and outcome.seconds > patience
        if not outcome.run_once:
            outcome.runs.clear()  # The checked run was the warm-up.

    output = scratch / "results" if method.write_files else None
    for _ in range(method.runs):
        for outcome in race.finishers:
            if outcome.run_once:
                continue
            try:
                run, results = _run(outcome.entrant, output, method.limits, scratch)
                _expect("results reported", results, outcome.results)
                outcome.runs.append(run)
            except RunError as error:
                _retire(outcome, error)


def _run(
    entrant: Entrant, output: Path | None, limits: Limits, scratch: Path
) -> tuple[Measurement, int]:
    # No run may pass on the files of an earlier one, or be charged for truncating them.
    for stale in scratch.iterdir():
        if stale.is_file():
            stale.unlink()
    run = measure(entrant.command(output), limits, scratch, discard_stdout=entrant.ours)
    try:
        results = entrant.reported_results(run.messages, scratch)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise RunError("failed", f"it reported no number of results: {error}") from error
    return replace(run, seconds=run.seconds - entrant.start_up_seconds(run.messages)), results


def _read(output: Path, syntax: Syntax, baskets: int) -> Answer:
    try:
        return read_answer(output, syntax, baskets)
    except (OSError, ValueError) as error:
        raise RunError(WRONG, f"unreadable results: {error}") from error


def _expect(what: str, found: int, expected: int) -> None:
    if found != expected:
        raise RunError(WRONG, f"{found:,} {what}, where {expected:,} were expected")


def _retire(outcome: Outcome, error: RunError) -> None:
    outcome.verdict = error.verdict
    print(f"  {outcome.entrant.name}: {error}", file=sys.stderr)
