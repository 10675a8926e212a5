"""Where the benchmark finds its sources and keeps what it builds."""

import os
from collections.abc import Callable
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
BENCH = PACKAGE.parent
REPOSITORY = BENCH.parent
WORK = REPOSITORY / "target" / "bench"


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """The cache's file of that name, written on first use. It appears whole or not at all."""
    path = WORK / "cache" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"partial-{os.getpid()}-{name}")
        try:
            write(partial)
            partial.rename(path)
        finally:
            partial.unlink(missing_ok=True)
    return path
