"""Reading what programs print."""

import re
import subprocess
from collections.abc import Sequence

from ..answers import Syntax
from ..job import Job


def usual_syntax(job: Job) -> Syntax:
    if job.sales:
        return Syntax.RULES_CSV
    return Syntax.RULES if job.wants_rules else Syntax.ITEMSETS


def find(pattern: str, messages: str) -> str:
    """The pattern's first group, where ^ and $ match at each line."""
    match = re.search(pattern, messages, re.MULTILINE)
    if match is None:
        raise ValueError(f"nothing like {pattern!r} in {messages[-500:]!r}")
    return match[1]


def printed_version(command: Sequence[str]) -> str | None:
    """The first version number that the command prints, or None if it cannot run."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        return find(r"(\d+(?:\.\d+)+)", done.stdout)
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
