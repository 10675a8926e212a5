"""The miners written in C, used when they are on PATH."""

import os
import shutil
from dataclasses import dataclass

from ..answers import Syntax
from ..job import Job, Kind
from ..race import Entrant
from .reports import find, printed_version

BORGELT_TARGETS = {Kind.FREQUENT: "-ts", Kind.CLOSED: "-tc", Kind.MAXIMAL: "-tm"}
LCM_COMMANDS = {Kind.FREQUENT: "Ff", Kind.CLOSED: "Cf", Kind.MAXIMAL: "Mf"}


def _locate(name: str) -> str:
    # Runs start in a scratch folder, where a relative entry of PATH would mean something else.
    return os.path.realpath(shutil.which(name) or name)


@dataclass(frozen=True)
class Borgelt:
    """Christian Borgelt's eclat or fpgrowth."""

    name: str

    def offers(self, job: Job) -> bool:
        return job.sales is None

    def version(self) -> str | None:
        return printed_version([self.name])

    def entrant(self, job: Job) -> Entrant:
        target = [BORGELT_TARGETS[job.kind]]
        if job.wants_rules:
            # -o makes a rule's support that of both sides; -m2 rules out an empty antecedent.
            target = ["-tr", "-o", "-m2", f"-c{job.confidence_percent}"]
        command = [_locate(self.name), *target, f"-s-{job.min_count}", "-v (%a)", job.path]
        return Entrant(
            self.name,
            command=lambda output: [*command, str(output or os.devnull)],
            reported_results=lambda messages, _: int(find(r"\[(\d+) (?:set|rule)\(s\)", messages)),
            syntax=Syntax.REVERSED_RULES if job.wants_rules else Syntax.ITEMSETS,
            omits_universal=True,
        )


class Lcm:
    """Takeaki Uno's lcm, which reads only numbers."""

    name = "lcm"

    def offers(self, job: Job) -> bool:
        return not (job.sales or job.wants_rules or job.word_labels)

    def version(self) -> str | None:
        return "(prints no version)" if shutil.which(self.name) else None

    def entrant(self, job: Job) -> Entrant:
        command = [_locate(self.name), LCM_COMMANDS[job.kind], job.path, str(job.min_count)]
        return Entrant(
            self.name,
            command=lambda output: [*command, str(output or os.devnull)],
            reported_results=lambda messages, _: lcm_results(messages),
            syntax=Syntax.ITEMSETS,
        )


def lcm_results(messages: str) -> int:
    """lcm prints its total, then how many itemsets have each length from 0.

    The empty set is always frequent, but closed only if no item is in every basket.
    """
    total, empty = find(r"^(\d+\n\d+)$", messages).split()
    return int(total) - int(empty)
