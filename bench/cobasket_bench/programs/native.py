"""The miners written in C, used when they are on PATH."""

import os
import shutil
from dataclasses import dataclass

from ..answers import Syntax
from ..job import Job
from ..race import Entrant
from .reports import find, printed_version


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
        # -o makes a rule's support that of both sides; -m2 rules out an empty antecedent.
        target = ["-tr", "-o", "-m2", f"-c{job.confidence_percent}"] if job.wants_rules else ["-ts"]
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
        command = [_locate(self.name), "Ff", job.path, str(job.min_count)]
        return Entrant(
            self.name,
            command=lambda output: [*command, str(output or os.devnull)],
            # Its total includes the empty set.
            reported_results=lambda messages, _: int(find(r"^(\d+)$", messages)) - 1,
            syntax=Syntax.ITEMSETS,
        )
