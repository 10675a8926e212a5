"""The package is a guest in the interpreter, and the command line is whole within it."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import cobasket

# It finds nothing to keep, so it would go on for hours in little memory.
ENDLESS = """
import random, sys, time, cobasket
draw = random.Random(1)
baskets = [draw.sample(range(400), 200) for _ in range(3000)]
try:
    cobasket.itemsets(baskets, min_count=8, count_only=True, max_results=10**18, progress=True)
except KeyboardInterrupt:
    before = time.process_time()
    time.sleep(0.5)
    print("idle" if time.process_time() - before < 0.1 else "busy", len(cobasket.itemsets([[1]])))
"""


def test_ctrl_c_ends_the_work_and_leaves_the_interpreter_usable():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as child:
        try:
            shown = b""
            while b"mining" not in shown:
                shown += (more := child.stderr.read1())
                assert more, shown
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == b"idle 1\n"
        finally:
            child.kill()


def test_calls_at_once_with_their_own_threads(shop):
    def mine(threads):
        found = cobasket.rules(shop, min_count=5, threads=threads)
        return found.summary["lanes"], found.to_arrow()

    with ThreadPoolExecutor(4) as pool:
        threads, tables = zip(*pool.map(mine, [1, 2, 3, 4] * 2), strict=True)
    assert threads == (1, 2, 3, 4) * 2
    assert all(table == tables[0] for table in tables)


def count_rules(path):
    return len(cobasket.rules(path))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_after_a_call(shop):
    expected = count_rules(shop)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_rules, [shop]).get(timeout=60) == expected


def test_a_memory_limit_raises_and_holds_for_one_call(tmp_path):
    basket = [list(range(19))]
    with pytest.raises(cobasket.RunError, match="or limit=N, or output=FILE"):
        cobasket.itemsets(basket, memory_limit="64MiB")
    assert len(cobasket.itemsets(basket)) == 2**19 - 1


def test_a_checkpoint_of_data_in_memory(baskets, tmp_path):
    assert len(cobasket.rules(baskets, checkpoint=tmp_path)) == len(cobasket.rules(baskets))


def test_a_worker_with_credentials_and_its_own_files(shop, tmp_path):
    command = [sys.executable, "-m", "cobasket"]
    subprocess.run([*command, "keygen", tmp_path], check=True)
    command += ["worker", "--listen=127.0.0.1:0", f"--credentials={tmp_path / 'worker'}"]
    with subprocess.Popen([*command, "--data", shop.parent], stderr=subprocess.PIPE) as worker:
        try:
            address = worker.stderr.readline().decode().split()[-1]
            cluster = {"workers": [address], "credentials": tmp_path / "coordinator"}
            expected = cobasket.rules(shop).to_arrow()
            assert cobasket.rules(shop, **cluster).to_arrow() == expected
            assert cobasket.rules(on_workers="shop.csv", **cluster).to_arrow() == expected
            assert cobasket.rules(shop, shared_storage=True, **cluster).to_arrow() == expected
            (tmp_path / "other.csv").write_text("tea,jam\ntea\n")
            with pytest.raises(cobasket.InputError, match="outside its"):
                cobasket.rules(tmp_path / "other.csv", shared_storage=True, **cluster)
            with pytest.raises(cobasket.InputError, match="leaving out shared_storage=True"):
                cobasket.rules([["tea", "jam"]], shared_storage=True, **cluster)
        finally:
            worker.terminate()
    assert worker.returncode == os.EX_OK


def test_the_command_lines_errors(shop):
    def fail(*words):
        done = subprocess.run(
            [sys.executable, "-m", "cobasket", *words], capture_output=True, check=False
        )
        assert done.returncode == 2
        return done.stderr.decode()

    assert "Usage: cobasket inspect" in fail("inspect", shop, "--checkpoint", "folder")
    file = shop.parents[1] / "crates/input/tests/input/damaged.parquet"
    damaged = fail("rules", file, "--items=l", "--by=d")
    assert damaged.startswith("error: ")
    assert damaged.count("\n") == 1
