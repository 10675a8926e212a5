"""Runs the chosen suites. Tables go to standard output, progress to standard error."""

import signal
import subprocess
import sys

from .options import parse_options
from .programs.cobasket import Cobasket, build
from .race import Race
from .report import describe_set_up
from .suites.formats import formats
from .suites.mining import cluster, generated, itemsets, rules
from .suites.sales import sales
from .suites.suite import Setting

SUITES = {suite.__name__: suite for suite in (itemsets, rules, generated, cluster, formats, sales)}


def main() -> int:
    options = parse_options(list(SUITES))
    cobasket = Cobasket(options.cobasket or build())
    print(describe_set_up(cobasket.version(), options.method), flush=True)

    races: list[Race] = []
    for name in options.suites:
        findings = SUITES[name](Setting(options, cobasket))
        races += findings.races
        if findings.races:
            print(f"\n### {name.capitalize()}\n\n{findings.markdown}", flush=True)
        else:
            hint = "check --only" if options.data else "check --only, or give --data DIR"
            print(f"{name}: no row to run; {hint}", file=sys.stderr)

    failures = [
        f"error: {race.row.name}: {outcome.entrant.name}: {outcome.verdict}"
        for race in races
        for outcome in race.outcomes
        if outcome.fails_benchmark
    ]
    if failures:
        sys.exit("\n".join(failures))
    return 0 if races else 2


if __name__ == "__main__":
    # Unwinding stops the program that is being timed, which has a process group of its own.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
