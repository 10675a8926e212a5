"""What every suite is given and gives back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..job import Job
from ..options import Options
from ..programs.cobasket import Cobasket
from ..programs.roster import Roster
from ..race import Entrant, Row, failures, run_race
from ..report import LEADS, Ratio, comparison


@dataclass(frozen=True)
class Case:
    """A row that has no entrants yet."""

    name: str
    job: Job
    known_results: int | None = None
    held_out: bool = False

    def row(self, *sources: Callable[[Job], list[Entrant]]) -> Row:
        entrants = [entrant for source in sources for entrant in source(self.job)]
        return Row(self.name, self.job.baskets, entrants, self.known_results, self.held_out)


@dataclass(frozen=True)
class Findings:
    markdown: str = ""
    """Empty if there was nothing to run."""
    failures: Sequence[str] = ()


@dataclass(frozen=True)
class Setting:
    options: Options
    cobasket: Cobasket

    def roster(self, default: Sequence[str]) -> Roster:
        names = default if self.options.peers is None else self.options.peers
        return Roster(names, self.options.python)

    def compare(
        self, rows: Iterable[Row], roster: Roster, ratios: Mapping[str, Ratio] = LEADS
    ) -> Findings:
        races = [run_race(row, self.options.method) for row in rows]
        if not races:
            return Findings()
        return Findings(comparison(races, roster.versions, ratios), failures(races))

    def against_peers(self, cases: Iterable[Case], default_peers: Sequence[str]) -> Findings:
        roster = self.roster(default_peers)
        rows = (case.row(self.cobasket.entrants, roster.entrants) for case in cases)
        return self.compare(rows, roster)
