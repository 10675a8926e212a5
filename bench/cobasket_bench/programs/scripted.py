"""The miners that are libraries, each driven by a script of ours."""

import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from ..job import Job, Kind
from ..paths import BENCH, PACKAGE
from ..race import Entrant
from .reports import find, printed_version, usual_syntax

PACKAGES_NEEDED = {
    "fimi": [],
    "pandas": ["pandas", "pyarrow"],
    "polars": ["polars"],
    "pyfim": ["pyfim"],
    "rusket": ["rusket", "pandas", "pyarrow", "scipy"],
    "mlxtend": ["mlxtend"],
    "efficient-apriori": ["efficient-apriori"],
    "pyspark": ["pyspark"],
}
MINERS_OFFERING = {Kind.CLOSED: ("pyfim",), Kind.MAXIMAL: ("pyfim", "mlxtend")}


def script_entrant(name: str, command: list[str], job: Job) -> Entrant:
    return Entrant(
        name,
        command=lambda output: [*command, str(output or os.devnull)],
        reported_results=lambda messages, _: int(find(r"^results: (\d+)$", messages)),
        syntax=usual_syntax(job),
        slow=True,
    )


@dataclass(frozen=True)
class PythonRoute:
    """A way to load a file, and a library that mines it."""

    miner: str
    python: Path | None
    """An environment to use as it is. Without one, packages are installed in our own."""
    loader: str = "fimi"

    @property
    def name(self) -> str:
        return self.miner if self.loader == "fimi" else f"{self.loader} + {self.miner}"

    def offers(self, job: Job) -> bool:
        if job.kind is not Kind.FREQUENT and self.miner not in MINERS_OFFERING[job.kind]:
            return False
        return (job.sales is None) == (self.loader == "fimi")

    def version(self) -> str | None:
        packages = PACKAGES_NEEDED[self.miner] + PACKAGES_NEEDED[self.loader]
        if self.python is None:
            pins = BENCH / "requirements-peers.txt"
            pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, "install", "-c", str(pins), *packages], stdout=sys.stderr)
        versions = {package: self._package_version(package) for package in packages}
        if None in versions.values():
            return None
        return " + ".join(filter(None, (versions.get(self.loader), versions[self.miner])))

    def entrant(self, job: Job) -> Entrant:
        script = [self._interpreter, "-m", "cobasket_bench.routes"]
        entrant = script_entrant(self.name, [*script, self.miner, self.loader, job.to_json()], job)
        if self.miner == "pyspark":
            return replace(
                entrant, start_up_seconds=lambda log: float(find(r"start-up: ([\d.]+)$", log))
            )
        return replace(entrant, omits_universal=self.miner == "pyfim")

    @property
    def _interpreter(self) -> str:
        return str(self.python or sys.executable)

    def _package_version(self, package: str) -> str | None:
        code = f"from importlib.metadata import version; print(version({package!r}))"
        return printed_version([self._interpreter, "-c", code])


class Arules:
    name = "arules"

    def offers(self, job: Job) -> bool:
        return job.sales is None

    def version(self) -> str | None:
        return printed_version(["Rscript", "-e", "packageVersion('arules')"])

    def entrant(self, job: Job) -> Entrant:
        target = repr(job.float_confidence) if job.wants_rules else job.kind
        script = str(PACKAGE / "routes" / "arules.R")
        command = ["Rscript", script, job.path, repr(job.float_support), target]
        return script_entrant(self.name, command, job)
