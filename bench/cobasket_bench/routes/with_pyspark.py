"""Spark MLlib's FPGrowth on this machine's cores. Results never pass through Python objects."""

import os
import shutil
import time
from pathlib import Path
from typing import Any

from ..job import Job

LOOPBACK = "127.0.0.1"


def mine_to_file(job: Job, output: Path) -> int:
    started = time.monotonic()
    spark = _start_spark()
    print(f"start-up: {time.monotonic() - started:.3f}", flush=True)

    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql import Observation, functions

    baskets = spark.read.text(job.path).selectExpr(
        "array_distinct(split(trim(value), ' +')) AS items"
    )
    model = FPGrowth(
        minSupport=job.float_support,
        minConfidence=max(job.float_confidence, 0),
        numPartitions=spark.sparkContext.defaultParallelism,
    ).fit(baskets.cache())
    if job.wants_rules:
        results = model.associationRules
        items = "concat_ws(' ', antecedent, '=>', consequent)"
        count = f"bigint(round(support * {job.baskets}))"
    else:
        results, items, count = model.freqItemsets, "concat_ws(' ', items)", "freq"

    tally = Observation()
    lines = results.selectExpr(f"concat({items}, ' (', {count}, ')')")
    _write(lines.observe(tally, functions.count("*").alias("results")), output)
    return int(tally.get["results"])


def _start_spark() -> Any:
    os.environ["SPARK_LOCAL_IP"] = LOOPBACK
    from pyspark.sql import SparkSession

    # The default heap of 1 GiB is too small; the benchmark's own limit still applies.
    memory_mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    settings = {
        "spark.master": "local[*]",
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.memory": f"{memory_mib // 3}m",
        "spark.local.dir": str(Path.cwd()),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def _write(lines: Any, output: Path) -> None:
    writer = lines.write.mode("overwrite")
    if output == Path(os.devnull):
        writer.format("noop").save()
        return
    parts = Path("spark-parts").absolute()
    writer.text(str(parts))
    with output.open("wb") as whole:
        for part in parts.glob("part-*"):
            with part.open("rb") as file:
                shutil.copyfileobj(file, whole)
