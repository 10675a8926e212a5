"""What the suites need to know about another miner."""

from typing import Protocol

from ..job import Job
from ..race import Entrant


class Peer(Protocol):
    @property
    def name(self) -> str: ...

    def offers(self, job: Job) -> bool: ...

    def version(self) -> str | None:
        """None if the peer is not installed."""

    def entrant(self, job: Job) -> Entrant: ...
