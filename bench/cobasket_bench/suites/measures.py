"""Whether cobasket's measures agree with arules' on groceries, rule by rule. Nothing is timed."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..agreement import Cells, Rule, read_rules, relative_difference
from ..job import Job
from ..paths import PACKAGE
from ..process import RunError, measure
from ..programs.scripted import Arules
from ..report import ABSENT, table
from .suite import Findings, Setting

# 0.1% of the baskets.
GROCERIES = Job("stores/groceries.csv", baskets=9_835, min_count=10, confidence_percent=50)
KNOWN_RULES = 5_668
TOLERANCE = 1e-11

ARULES_NAMES = {
    "count": "count",
    "support": "support",
    "confidence": "confidence",
    "lift": "lift",
    "leverage": "leverage",
    "conviction": "conviction",
    "jaccard": "jaccard",
    "cosine": "cosine",
    "kulczynski": "kulczynski",
    "imbalance": "imbalance",
    "certainty": "certainty",
    "odds-ratio": "oddsRatio",
    "chi-squared": "chiSquared",
    "fisher": "fishersExactTest",
    "all-confidence": "allConfidence",
    "improvement": "improvement",
}
NOT_IN_ARULES = ("zhang",)

Rules = Mapping[Rule, Cells]


def measures(setting: Setting) -> Findings:
    if setting.options.data is None:
        return Findings()
    version = Arules().version()
    if version is None:
        return Findings(failures=["measures: needs Rscript on PATH, with arules installed"])
    file = str(setting.options.data / GROCERIES.path)
    try:
        ours = _rules(setting, _cobasket_command(setting.cobasket.binary, file))
        theirs = _rules(setting, _arules_command(file))
    except (RunError, ValueError) as error:
        return Findings(failures=[f"measures: {error}"])
    if ours.keys() != theirs.keys() or len(ours) != KNOWN_RULES:
        counts = f"cobasket has {len(ours):,} rules and arules {len(theirs):,}"
        shared = f"they share {len(ours.keys() & theirs.keys()):,} of the {KNOWN_RULES:,} expected"
        return Findings(failures=[f"measures: {counts}; {shared}"])
    return _compare(ours, theirs, version)


def _cobasket_command(binary: Path, file: str) -> list[str]:
    thresholds = ["--min-support", "0.1%", "--min-confidence", f"{GROCERIES.confidence_percent}%"]
    output = ["--measures", "all", "--format", "csv", "-o"]
    return [str(binary), "rules", file, *thresholds, "--max-consequent", "1", *output]


def _arules_command(file: str) -> list[str]:
    script = str(PACKAGE / "routes" / "measures.R")
    thresholds = [repr(GROCERIES.float_support), repr(GROCERIES.float_confidence)]
    return ["Rscript", script, file, *thresholds, ",".join(ARULES_NAMES.values())]


def _rules(setting: Setting, command: list[str]) -> Rules:
    """Runs a command whose last argument is to be the file that it writes."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "rules.csv")
        measure([*command, str(output)], setting.options.method.limits, Path(scratch))
        return read_rules(output)


def _compare(ours: Rules, theirs: Rules, version: str) -> Findings:
    rows, failures = [], []
    for name, their_name in ARULES_NAMES.items():
        pairs = [(ours[rule][name], theirs[rule][their_name]) for rule in ours]
        worst = max(pairs, key=lambda pair: relative_difference(*pair))
        difference = relative_difference(*worst)
        agrees = difference <= TOLERANCE
        rows.append([name, their_name, f"{difference:.1e}", "agrees" if agrees else "DIFFERS"])
        if not agrees:
            failures.append(f"measures: {name} is {worst[0]} where arules has {worst[1]}")
    rows += [[name, ABSENT, ABSENT, "not in arules"] for name in NOT_IN_ARULES]
    header = ["Measure", "In arules", "Largest relative difference", "Verdict"]
    return Findings(
        f"The {len(ours):,} rules of groceries, against arules {version}. "
        f"The tolerance is {TOLERANCE:g}.\n\n{table(header, rows)}",
        failures,
    )
