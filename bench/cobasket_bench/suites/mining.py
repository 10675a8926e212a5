"""Itemsets and rules from FIMI files: against the peers, and across worker processes."""

from collections.abc import Iterable, Iterator

from ..data.generated import Chain
from ..data.public import RULE_CONFIDENCE_PERCENT, WORKLOADS
from ..job import Job
from ..options import Options
from ..programs.roster import fastest_peers
from ..race import Entrant
from ..report import Ratio, lead_over_best_peer, quotient
from .suite import Case, Findings, Setting

GENERATED_MILLIONS = (1, 10)
GENERATED_COUNT_PER_MILLION = 100

TWO_WORKERS = "2 workers"
EMBEDDED = "embedded, 2 threads"
CLUSTER_OPTIONS = {
    EMBEDDED: ["--threads", "2"],
    TWO_WORKERS: ["--local-workers", "2", "--threads", "1"],
}


def itemsets(setting: Setting) -> Findings:
    return setting.against_peers(_public_cases(setting.options, rules=False), fastest_peers())


def rules(setting: Setting) -> Findings:
    return setting.against_peers(_public_cases(setting.options, rules=True), fastest_peers())


def generated(setting: Setting) -> Findings:
    return setting.against_peers(
        _generated_cases(setting.options, word_labels=(False, True)), fastest_peers()
    )


def cluster(setting: Setting) -> Findings:
    def ours(job: Job) -> list[Entrant]:
        return [setting.cobasket.entrant(name, job, how) for name, how in CLUSTER_OPTIONS.items()]

    cases = [
        *_public_cases(setting.options, rules=False),
        *_generated_cases(setting.options, word_labels=(False,)),
    ]
    ratios: dict[str, Ratio] = {
        "2 workers / embedded": lambda race: quotient(
            race.seconds(TWO_WORKERS), race.seconds(EMBEDDED)
        )
    }
    if setting.options.peers:
        ratios["Best peer / 2 workers"] = lead_over_best_peer(TWO_WORKERS)
    roster = setting.roster(default=[])
    return setting.compare((case.row(ours, roster.entrants) for case in cases), roster, ratios)


def _public_cases(options: Options, *, rules: bool) -> Iterator[Case]:
    for workload in WORKLOADS:
        known = workload.rules if rules else workload.itemsets
        if options.data and known is not None and options.selects(workload.name):
            job = workload.job(options.data, RULE_CONFIDENCE_PERCENT if rules else None)
            yield Case(workload.name, job, known, workload.held_out)


def _generated_cases(options: Options, word_labels: Iterable[bool]) -> Iterator[Case]:
    for words in word_labels:
        for millions in GENERATED_MILLIONS:
            min_count = millions * GENERATED_COUNT_PER_MILLION
            name = f"{millions}M {'words' if words else 'numbers'} @ {min_count}"
            if options.selects(name):
                chain = Chain(millions * 10**6, words)
                job = Job(str(chain.fimi_file()), chain.baskets, min_count, word_labels=words)
                yield Case(name, job)
