"""Runs the chosen suites. Tables go to standard output, progress to standard error."""

import signal
import subprocess
import sys

from .options import parse_options
from .process import RunError
from .programs.cobasket import Cobasket, build
from .report import describe_set_up
from .suites.awkward import awkward
from .suites.chance import chance
from .suites.cluster import cluster
from .suites.explore import explore
from .suites.formats import formats
from .suites.kinds import kinds
from .suites.measures import measures
from .suites.mining import closed, generated, itemsets, maximal, rules, tiny, tls
from .suites.pairs import pairs
from .suites.python import python
from .suites.sales import sales
from .suites.spark import spark
from .suites.stores import crowd, growth, large, link
from .suites.suggestions import suggestions
from .suites.suite import Findings, Setting
from .suites.thin import thin

RACES = (itemsets, closed, maximal, rules, generated, cluster, tls, formats, sales, kinds)
OTHERS = (
    pairs,
    explore,
    suggestions,
    tiny,
    growth,
    crowd,
    link,
    thin,
    large,
    awkward,
    python,
    spark,
    measures,
    chance,
)
SUITES = {suite.__name__: suite for suite in (*RACES, *OTHERS)}


def main() -> int:
    options = parse_options(list(SUITES))
    cobasket = Cobasket(options.cobasket or build())
    print(describe_set_up(cobasket.version(), options.method), flush=True)

    found: list[Findings] = []
    for name in options.suites:
        findings = SUITES[name](Setting(options, cobasket))
        found.append(findings)
        if findings.markdown:
            print(f"\n### {name.capitalize()}\n\n{findings.markdown}", flush=True)
        else:
            hint = "check --only" if options.data else "check --only, or give --data DIR"
            print(f"{name}: no row to run; {hint}", file=sys.stderr)

    if failures := [failure for each in found for failure in each.failures]:
        sys.exit("\n".join(f"error: {failure}" for failure in failures))
    return 0 if any(each.markdown for each in found) else 2


if __name__ == "__main__":
    # Unwinding stops the program that is being timed, which has a process group of its own.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except (OSError, RunError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
