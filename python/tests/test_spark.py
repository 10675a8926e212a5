"""cobasket.spark in one local session, against MLlib and against mining the same rows here."""

import os
import random
import signal
import socket
import sys
import threading
import time
from pathlib import Path

import pytest
from pyspark import SparkConf
from pyspark.ml import Pipeline, PipelineModel, fpm
from pyspark.sql import SparkSession
from test_tables import check, sales

import cobasket
import cobasket.spark
from cobasket.spark import FPGrowth, FPGrowthModel
from cobasket.spark._reception import Reception
from cobasket.spark._slots import check_allocation

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

# To MLlib these are all different items.
LABELS = ["a,b", "whole milk", "tea", " tea", "", None, "null", '{"é"}', "007", "7"]
THRESHOLDS = {"minSupport": 0.07, "minConfidence": 0.5}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("spark")


@pytest.fixture(scope="module")
def spark(scratch):
    settings = {
        # Two slots, of two cores each.
        "spark.master": "local[4]",
        "spark.task.cpus": 2,
        "spark.local.dir": str(scratch),
        "spark.sql.shuffle.partitions": 2,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.config(map=settings).getOrCreate() as session:
            yield session


def draw(items, baskets=100):
    chance = random.Random(1)
    return [[item for item in items if chance.random() < 0.35] for _ in range(baskets)]


def frame_of(spark, rows, schema):
    """In more partitions than there are slots."""
    return spark.createDataFrame(spark.sparkContext.parallelize(rows, 3), schema)


def rows_of(table):
    """In an order of their own, without the last digits."""

    def cell(value):
        if isinstance(value, list):
            return str(sorted(map(repr, value)))
        return f"{value:.12g}" if isinstance(value, float) else repr(value)

    return sorted([cell(value) for value in row.values()] for row in table.to_pylist())


def assert_same(found, expected):
    assert found.schema == expected.schema
    assert rows_of(found.toArrow()) == rows_of(expected.toArrow()) != []


def workers(scratch):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"--data={scratch}/" in (process / "cmdline").read_text(errors="replace"):
                found.append(int(process.name))
        except OSError:
            continue
    return found


def assert_nothing_is_left(scratch):
    deadline = time.monotonic() + 30
    while workers(scratch) or list(scratch.glob("*/cobasket-*")):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_saved_pipeline_gives_what_mllib_does(spark, tmp_path):
    frame = frame_of(spark, [(each,) for each in [*draw(LABELS), None]], "items array<string>")
    frame = frame.cache()
    expected = fpm.FPGrowth(**THRESHOLDS).fit(frame)
    pipeline = Pipeline(stages=[FPGrowth(**THRESHOLDS)]).fit(frame)
    model = pipeline.stages[0]
    assert_same(model.freqItemsets, expected.freqItemsets)
    assert_same(model.associationRules, expected.associationRules)

    for each in (model, expected):
        each.setMinConfidence(0.4).setPredictionCol("next")
    pipeline.save(str(tmp_path / "pipeline"))
    loaded = PipelineModel.load(str(tmp_path / "pipeline"))
    assert isinstance(loaded.stages[0], FPGrowthModel)
    assert_same(loaded.transform(frame), expected.transform(frame))


def test_long_rows_are_gathered_by_key(spark):
    baskets = draw([2**40, -1, 3, 4, 5])
    sales = [
        (key % 2, f"{key // 2}{' ' * place}", item)
        for key, basket in enumerate(baskets)
        for place, item in enumerate([*basket, *basket[:1], None])
    ]
    random.Random(2).shuffle(sales)
    frame = frame_of(spark, sales, "store int, `1` string, sku long")
    options = {"min_count": 3, "min_confidence": 0.3, "measures": ["conviction"]}
    found = cobasket.spark.rules(frame, basket=["store", "1"], item="sku", **options)
    assert found.schema["antecedent"].dataType.simpleString() == "array<bigint>"
    assert rows_of(found.toArrow()) == rows_of(cobasket.rules(baskets, **options).to_arrow()) != []


@pytest.mark.parametrize(
    ("command", "options"),
    [("pairs", {"time": "date"}), ("compare", {"by": "store", "to": "harbour", "max_length": 2})],
)
def test_findings_count_each_customer_once(spark, shop, command, options):
    till = shop.with_name("till.csv")
    worth = {"customer": "customer", "value": "quantity * price"}
    options = {"basket": "receipt", "item": "product", **worth, **options}
    frame = spark.read.csv(str(till), header=True, inferSchema=True)
    found = getattr(cobasket.spark, command)(frame.filter("quantity > 0"), **options).toArrow()
    here = getattr(cobasket, command)(till, where="quantity>0", **options).to_arrow()
    assert sorted(found.to_pylist(), key=str) == sorted(here.to_pylist(), key=str) != []


def test_equal_baskets_all_count_and_leave_a_worker_empty(spark):
    half = spark.range(5).selectExpr("array(2, 1, 2) AS items")
    model = FPGrowth(minSupport=1).fit(half.union(half))
    assert model.freqItemsets.schema["items"].dataType.simpleString() == "array<int>"
    assert sorted(model.freqItemsets.collect()) == [([1], 10), ([1, 2], 10), ([2], 10)]


def test_an_empty_frame_gives_an_empty_model(spark):
    frame = spark.range(1).selectExpr("array('a') AS items")
    model = FPGrowth(numPartitions=1).fit(frame.where("size(items) = 0"))
    assert model.associationRules.collect() == []
    assert model.transform(frame).collect() == [(["a"], [])]


@pytest.fixture
def numbers(spark):
    return spark.range(20).selectExpr("array(id % 2, 7) AS items")


@pytest.mark.skipif(sys.platform != "linux", reason="finds workers in /proc")
def test_spark_starts_the_stage_again_when_a_worker_dies(numbers, scratch, monkeypatch):
    coordinate, calls = cobasket.spark._frames.run, []

    def kill_first(*command, keywords):
        calls.append(Path(keywords["credentials"]))
        if len(calls) == 1:
            for worker in workers(scratch):
                os.kill(worker, signal.SIGKILL)
        return coordinate(*command, keywords=keywords)

    monkeypatch.setattr(cobasket.spark._frames, "run", kill_first)
    assert cobasket.spark.itemsets(numbers, min_count=11).collect() == [([7], 20, 1.0)]
    assert len(calls) == 2
    assert not calls[0].exists()
    assert_nothing_is_left(scratch)


def test_a_refusal_by_the_coordinator_is_not_retried(numbers, scratch):
    with pytest.raises(cobasket.RunError, match="at least"):
        cobasket.spark.itemsets(numbers, max_results=1)
    assert_nothing_is_left(scratch)


def test_groups_with_no_rule_give_an_empty_frame(numbers):
    grouped = numbers.selectExpr("items", "date'2024-03-01' AS day")
    found = cobasket.spark.rules(grouped, by="day:month", min_count=21)
    assert found.columns[:2] == ["group", "antecedent"]
    assert found.collect() == []


def test_a_null_key_is_refused_in_the_terms_of_the_frame(spark):
    sales = spark.range(3).selectExpr("nullif(id, 1) AS receipt", "id AS sku")
    with pytest.raises(cobasket.InputError, match=r"^the .*receipt.*\n.*dropna"):
        cobasket.spark.itemsets(sales, basket="receipt", item="sku", max_workers=1)


def test_a_job_does_not_wait_for_slots_for_ever(spark, numbers):
    context = spark.sparkContext

    def take_a_slot():
        context.setJobGroup("other", "holds a slot", interruptOnCancel=True)
        with pytest.raises(Exception, match="cancelled"):
            spark.range(1, numPartitions=1).selectExpr(
                "reflect('java.lang.Thread', 'sleep', 600000L)"
            ).collect()

    other = threading.Thread(target=take_a_slot)
    other.start()
    try:
        while not context.statusTracker().getJobIdsForGroup("other"):
            time.sleep(0.05)
        with pytest.raises(cobasket.RunError, match="need 2 free slots"):
            cobasket.spark.itemsets(numbers, slot_wait=1)
    finally:
        context.cancelJobGroup("other")
        other.join()


def test_the_driver_hears_only_its_own_tasks_and_keeps_attempts_apart(spark):
    with Reception(spark.sparkContext, tasks=2) as reception:

        def report(token, attempt, address):
            with socket.create_connection(reception.address) as connection:
                connection.sendall(f'{token}["{attempt}", "{address}", 1]\n'.encode())
                return [each.address for each in reception.poll()]

        assert report(reception.token, "first", "a") == []
        assert report("0" * len(reception.token), "first", "b") == []
        assert report(reception.token, "second", "c") == []
        assert report(reception.token, "second", "d") == ["c", "d"]


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda frame: cobasket.spark.rules(frame, item="items"), "basket=COLUMN"),
        (lambda frame: cobasket.spark.rules(frame, workers=["a"]), "max_workers"),
        (lambda frame: cobasket.spark.rules(frame, max_workers=0), "at least 1"),
        (lambda frame: cobasket.spark.rules(frame, memory_limit="1KiB"), "at least 64MiB"),
        (lambda frame: FPGrowth(minSupport=2).fit(frame), "minSupport must be from 0 to 1"),
        (lambda frame: FPGrowth().fit(frame.selectExpr("1 AS items")), "must be an array"),
    ],
)
def test_wrong_options_are_refused(numbers, call, text):
    with pytest.raises(cobasket.InputError, match=text):
        call(numbers)


def test_dynamic_allocation_is_refused_by_name():
    settings = SparkConf(loadDefaults=False).set("spark.dynamicAllocation.enabled", "True")
    check_allocation(settings.setMaster("local[2]"))
    with pytest.raises(cobasket.InputError, match=r"spark\.dynamicAllocation\.enabled=false"):
        check_allocation(settings.setMaster("yarn"))


@pytest.mark.parametrize("format", ["parquet", "csv", "json"])
def test_a_folder_that_spark_wrote_gives_the_baskets_that_it_reads_back(spark, tmp_path, format):
    for first, mode in [(0, "overwrite"), (100, "overwrite"), (130, "append")]:
        frame = spark.createDataFrame(sales(first)).repartition(2)
        frame.write.options(header=True).save(str(tmp_path), format, mode, partitionBy="store")
    check(tmp_path, spark.read.options(header=True).load(str(tmp_path), format).toArrow())


def test_a_label_and_several_groups_come_from_the_frame(spark):
    rows = [(n, sku, f"name {sku}", "north", n % 2) for n in range(40) for sku in (1, 2)]
    frame = frame_of(spark, rows, "receipt int, sku int, name string, store string, odd int")
    options = {"basket": "receipt", "item": "sku", "label": "name", "by": ["store", "odd"]}
    found = cobasket.spark.itemsets(frame, min_count=10, min_length=2, **options).collect()
    assert {(row["group"], *row["items"]) for row in found if row["group"]} == {
        ("north, 0", "name 1", "name 2"),
        ("north, 1", "name 1", "name 2"),
    }


def test_executors_without_the_package_are_told_apart(numbers, monkeypatch):
    def lacking(*_):
        raise ModuleNotFoundError("No module named 'cobasket'")

    monkeypatch.setattr("cobasket.spark._task.Task.run", staticmethod(lacking))
    with pytest.raises(cobasket.RunError, match=r"(?s)executors lacks cobasket.*PYSPARK_PYTHON"):
        cobasket.spark.itemsets(numbers, min_count=2)
