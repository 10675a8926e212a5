"""Runs one process under limits, and measures its time and memory."""

import os
import select
import signal
import subprocess
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .paths import PACKAGE, cached

WATCH_SECONDS = 0.1
PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_bytes: int


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    messages: str


class RunError(Exception):
    """A run that gave no usable answer. `verdict` is short enough for a table's cell."""

    def __init__(self, verdict: str, detail: str) -> None:
        super().__init__(f"{verdict}: {detail}")
        self.verdict = verdict


def measure(
    command: Sequence[str], limits: Limits, scratch: Path, *, discard_stdout: bool = False
) -> Measurement:
    report, log = scratch / "launcher-report", scratch / "messages"
    with log.open("wb") as log_file:
        launcher = subprocess.Popen(
            [_launcher(), report, *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if discard_stdout else log_file,
            stderr=log_file,
            cwd=scratch,
            process_group=0,
        )
    try:
        sampled_peak = _watch(launcher.pid, limits)
    finally:
        # The launcher is not reaped yet, so its id still names the group that it leads.
        os.killpg(launcher.pid, signal.SIGKILL)
        launcher.wait()

    messages = log.read_text(errors="replace")
    if launcher.returncode != 0:
        raise RunError("failed", messages)
    seconds, peak_kib, status = report.read_text().split()
    if code := os.waitstatus_to_exitcode(int(status)):
        verdict = "out of memory" if "MemoryError" in messages else "failed"
        raise RunError(verdict, f"exit code {code}\n{messages[-2000:]}")
    # The kernel's peak is exact but covers one process; the samples add up all of them.
    return Measurement(float(seconds), max(int(peak_kib) * 1024, sampled_peak), messages)


@cache
def _launcher() -> Path:
    source = PACKAGE / "launcher.c"
    return cached(
        f"launcher-{zlib.crc32(source.read_bytes()):08x}",
        lambda binary: subprocess.run(["cc", "-O2", "-o", binary, source], check=True),
    )


def _watch(launcher: int, limits: Limits) -> int:
    """Waits for the launcher to exit, and returns the most memory seen in use under it.

    Sampling enforces the memory limit, as a cap on address space would stop a JVM from starting.
    """
    deadline = time.monotonic() + limits.seconds
    peak = 0
    exited = os.pidfd_open(launcher)
    try:
        while not select.select([exited], [], [], WATCH_SECONDS)[0]:
            peak = max(peak, _resident_bytes_under(launcher))
            if peak > limits.memory_bytes:
                raise RunError("out of memory", f"over {limits.memory_bytes / 2**30:.3g} GiB")
            if time.monotonic() > deadline:
                raise RunError("timed out", f"over {limits.seconds:g} s")
    finally:
        os.close(exited)
    return peak


def _resident_bytes_under(parent: int) -> int:
    total = 0
    try:
        for thread in Path(f"/proc/{parent}/task").iterdir():
            for child in (thread / "children").read_text().split():
                pages = int(Path(f"/proc/{child}/statm").read_text().split()[1])
                total += pages * PAGE_BYTES + _resident_bytes_under(int(child))
    except (FileNotFoundError, ProcessLookupError):
        pass  # It ended while being read; the next sample will do.
    return total
