"""Workers that keep running between runs, as on a real cluster."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def running_workers(binary: Path, count: int, *, tls: bool) -> Iterator[list[str]]:
    """Workers of one thread on loopback. Gives the options with which a coordinator uses them."""
    with ExitStack() as stack:
        keys = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "keys"
        subprocess.run([binary, "keygen", keys], check=True, capture_output=True)

        def credentials(role: str) -> list[str]:
            return ["--credentials", str(keys / role)] if tls else []

        # With --child a worker prints its address, and stops when its input is closed.
        command = [str(binary), "worker", "--child", "--listen", "127.0.0.1:0", "--threads", "1"]
        addresses = []
        for _ in range(count):
            worker = subprocess.Popen(
                [*command, *credentials("worker")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(worker)
            assert worker.stdout is not None
            addresses.append(worker.stdout.readline().strip())
        yield ["--workers", ",".join(addresses), *credentials("coordinator")]
