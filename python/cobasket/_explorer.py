"""A running explorer."""

from html import escape
from typing import Self

from . import _native


class Explorer:
    """A page that is served until `close`, the end of a `with` block, or the last reference.

    Attributes:
        url: Its address. Whoever has that can see all the sales.
        notes: How the data was read.
    """

    __module__ = "cobasket"

    def __init__(self, running: _native.Explorer, notes: list[str]) -> None:
        self._running, self.url, self.notes = running, running.url, notes

    def close(self) -> None:
        """Stops the server, and frees the baskets and the workers."""
        self._running.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "\n".join([*self.notes, self.url])

    def _repr_html_(self) -> str:
        return f'<a href="{escape(self.url)}" target="_blank">Open the explorer</a>'
