"""Itemsets and rules from FIMI files: against the peers, and with and without TLS."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..data.generated import Chain
from ..data.public import RULE_CONFIDENCE_PERCENT, WORKLOADS, Workload
from ..job import Job, Kind
from ..options import Options
from ..paths import cached
from ..programs.roster import fastest_peers
from ..programs.workers import running_workers
from ..race import Entrant
from ..report import LEADS, Ratio, lead_over_best_peer, quotient
from .suite import Case, Findings, Setting

GENERATED_COUNT_PER_MILLION = 100

FIVE_BASKETS = "1 2 3\n1 2\n2 3 4\n1 2 3 5\n4 6\n"

AVX2 = "cobasket, AVX2"
PLAIN, WITH_TLS = "2 workers, plain", "2 workers, TLS"


def itemsets(setting: Setting) -> Findings:
    """Where cobasket would choose AVX-512, it is also raced with the kernel that most CPUs get."""
    cases = _itemset_cases(setting.options, Kind.FREQUENT)
    if "avx512_vpopcntdq" not in Path("/proc/cpuinfo").read_text():
        return setting.against_peers(cases, fastest_peers())

    def ours(job: Job) -> list[Entrant]:
        forced = setting.cobasket.entrant(AVX2, job, ["--kernel", "avx2"])
        return [*setting.cobasket.entrants(job), forced]

    roster = setting.roster(fastest_peers())
    ratios = {**LEADS, "Best peer / AVX2": lead_over_best_peer(AVX2)}
    return setting.compare((case.row(ours, roster.entrants) for case in cases), roster, ratios)


def tiny(setting: Setting) -> Findings:
    """What starting and ending a process costs."""
    file = cached("five-baskets.dat", lambda path: path.write_text(FIVE_BASKETS))
    case = Case("five baskets @ 2", Job(str(file), baskets=5, min_count=2), known_results=8)
    return setting.against_peers([case], fastest_peers())


def closed(setting: Setting) -> Findings:
    return setting.against_peers(_itemset_cases(setting.options, Kind.CLOSED), fastest_peers())


def maximal(setting: Setting) -> Findings:
    return setting.against_peers(_itemset_cases(setting.options, Kind.MAXIMAL), fastest_peers())


def rules(setting: Setting) -> Findings:
    return setting.against_peers(_rule_cases(setting.options), fastest_peers())


def generated(setting: Setting) -> Findings:
    return setting.against_peers(
        _generated_cases(setting, word_labels=(False, True)), fastest_peers()
    )


def tls(setting: Setting) -> Findings:
    cases = [
        *_itemset_cases(setting.options, Kind.FREQUENT),
        *_generated_cases(setting, word_labels=(False,)),
    ]
    ratios: dict[str, Ratio] = {
        "TLS / plain": lambda race: quotient(race.seconds(WITH_TLS), race.seconds(PLAIN))
    }
    roster, binary = setting.roster(default=[]), setting.cobasket.binary
    with (
        running_workers(binary, 2) as plain,
        running_workers(binary, 2, tls=True) as encrypted,
    ):
        ways = {PLAIN: plain, WITH_TLS: encrypted}

        def ours(job: Job) -> list[Entrant]:
            return [setting.cobasket.entrant(name, job, how) for name, how in ways.items()]

        return setting.compare((case.row(ours, roster.entrants) for case in cases), roster, ratios)


def _itemset_cases(options: Options, kind: Kind) -> Iterator[Case]:
    for workload, job in _public_jobs(options):
        yield Case(workload.name, replace(job, kind=kind), workload.count(kind), workload.held_out)


def _rule_cases(options: Options) -> Iterator[Case]:
    for workload, job in _public_jobs(options):
        if workload.rules is not None:
            rule_job = replace(job, confidence_percent=RULE_CONFIDENCE_PERCENT)
            yield Case(workload.name, rule_job, workload.rules, workload.held_out)


def _public_jobs(options: Options) -> Iterator[tuple[Workload, Job]]:
    for workload in WORKLOADS:
        if options.data and options.selects(workload.name):
            yield workload, workload.job(options.data)


def _generated_cases(setting: Setting, word_labels: Iterable[bool]) -> Iterator[Case]:
    options = setting.options
    for words in word_labels:
        for millions in options.millions:
            min_count = millions * GENERATED_COUNT_PER_MILLION
            name = f"{millions}M {'words' if words else 'numbers'} @ {min_count}"
            if options.selects(name):
                chain = Chain(setting.cobasket.binary, millions * 10**6, words)
                job = Job(str(chain.fimi_file()), chain.baskets, min_count, word_labels=words)
                yield Case(name, job)
