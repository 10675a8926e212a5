"""python -m cobasket_bench.routes MINER LOADER JOB OUTPUT"""

import importlib
import sys
from pathlib import Path

from ..job import Job
from .writing import write_results

miner, loader, job_json, output = sys.argv[1:]
job = Job.from_json(job_json)
route = importlib.import_module(f".with_{miner.replace('-', '_')}", __package__)
if miner == "pyspark":
    results = route.mine_to_file(job, Path(output))
else:
    results = write_results(route.mine(job, loader), job, Path(output))
print(f"\nresults: {results}")
