"""Keywords, results and errors are those of the command line."""

import inspect
import io
import json
import re
import subprocess
import sys
import typing

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cobasket
from cobasket import _options


def command_line(*words):
    command = [sys.executable, "-m", "cobasket", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("command", "shared", "left_out"),
    [
        (cobasket.itemsets, _options.MiningOptions, {"summary"}),
        (cobasket.rules, _options.MiningOptions, {"summary"}),
        (cobasket.pairs, _options.MiningOptions, {"summary"}),
        (cobasket.inspect, _options.LoadOptions, set()),
        (cobasket.evaluate, _options.LoadOptions, set()),
        (cobasket.explore, _options.LoadOptions, set()),
        (cobasket.recommend, _options.ReadOptions, {"output", "format"}),
    ],
)
def test_each_option_has_a_keyword(command, shared, left_out):
    parameters = inspect.signature(command).parameters.values()
    keywords = {it.name for it in parameters if it.kind == it.KEYWORD_ONLY}
    keywords |= typing.get_type_hints(shared).keys() - {"progress"}
    shown = re.findall(
        r"^ +(?:-\w, )?--([\w-]+)", command_line(command.__name__, "--help"), re.MULTILINE
    )
    options = {name.replace("-", "_") for name in shown}
    assert keywords == options - left_out - {"help", "verbose", "log_format", "run_as_owner"}
    # The native module must read each of them.
    for keyword in keywords - {"catalog"}:
        data = [[["tea"]]] * (2 if command is cobasket.recommend else 1)
        with pytest.raises((cobasket.InputError, TypeError)):
            command(*data, **{keyword: [True, True]})


def test_variables_stand_in_for_keywords(monkeypatch):
    monkeypatch.setenv("COBASKET_LOCAL_WORKERS", "2")
    assert len(cobasket.itemsets([["tea"]]).summary["workers"]) == 2
    monkeypatch.setenv("COBASKET_LOCAL_WORKERS", "")
    monkeypatch.setenv("COBASKET_WORKERS", "no/address:")
    assert len(cobasket.itemsets([["tea"]], local_workers=1).summary["workers"]) == 1
    with pytest.raises(cobasket.InputError, match="write HOST:PORT"):
        cobasket.itemsets([["tea"]])


def test_frames_and_files_are_the_command_lines(shop, tmp_path):
    words = ["rules", shop, "--min-count=20", "--measures=all", "--min=lift=2", "--sort=lift"]
    found = cobasket.rules(shop, min_count=20, measures="all", min={"lift": 2}, sort="lift")
    command_line(*words, "-o", tmp_path / "a.parquet", "--summary", tmp_path / "a.json")
    expected = pl.read_parquet(tmp_path / "a.parquet")
    assert len(found) == len(expected) > 100
    assert found.to_polars().equals(expected)
    assert pl.DataFrame(found.to_arrow()).equals(expected)
    assert pl.from_pandas(found.to_pandas(sets=list)).equals(expected)
    assert found.summary.keys() == json.loads((tmp_path / "a.json").read_text()).keys()
    for name in "csv", "jsonl", "fimi":
        found.save(tmp_path / "rules", format=name)
        assert (tmp_path / "rules").read_text() == command_line(*words, "--format", name)
    found.save(tmp_path / "rules.html")
    assert "peanut butter" in (tmp_path / "rules.html").read_text()


def test_an_answer_of_several_batches():
    found = cobasket.itemsets([list(range(17))])
    assert found.to_arrow()["items"].to_pylist() == list(found.to_pandas(sets=list)["items"])
    assert len(set(found.to_pandas()["items"])) == 2**17 - 1


def test_results_that_go_to_a_file_or_are_only_counted(shop, tmp_path):
    saved = cobasket.itemsets(shop, limit=7, output=tmp_path / "a.csv")
    assert len(saved) == len(saved.to_pandas()) == len(pd.read_csv(tmp_path / "a.csv")) == 7
    counted = cobasket.itemsets(shop, count_only=True)
    assert len(counted) == len(cobasket.itemsets(shop))
    assert repr(counted).startswith(f"{len(counted)} itemsets\n")
    with pytest.raises(cobasket.InputError, match="count_only=True keeps no results"):
        counted.to_arrow()


def test_saving_never_replaces_the_input(tmp_path):
    (tmp_path / "a.dat").write_text("1 2\n")
    with pytest.raises(cobasket.InputError, match="would replace"):
        cobasket.itemsets(tmp_path / "a.dat").save(tmp_path / "a.dat")


@pytest.mark.parametrize(("share", "count"), [(0.07, 7), (0.070001, 8), ("7%", 7), (2 / 541909, 1)])
def test_a_float_is_the_decimal_that_it_prints_as(share, count):
    assert 0.07 * 100 > 7
    assert cobasket.itemsets([["tea"]] * 100, min_support=share).summary["min_count"] == count


def test_a_quotient_is_the_share_that_it_stands_for():
    for baskets in (6, 97, 9835):
        for count in range(1, 7):
            found = cobasket.itemsets([["tea"]] * baskets, min_support=count / baskets)
            assert found.summary["min_count"] == count


def test_labels_stay_text_in_a_notebook():
    baskets = [["<script>", "&"]] * 2
    found = cobasket.rules(baskets)
    for shown in found, cobasket.recommend(found, [["&"]]):
        assert "&lt;script&gt;" in shown._repr_html_()
        assert "<script>" not in shown._repr_html_()
        assert "<script>" in repr(shown)


def test_what_inspect_suggests_finds_rules(shop):
    report = cobasket.inspect(shop)
    assert (report.baskets, report.items) == (5000, 63)
    assert len(cobasket.rules(shop, **report.suggestion)) > 0


def test_recommend_takes_a_result_a_frame_or_a_file(shop, tmp_path):
    found = cobasket.rules(shop, min_count=25)
    found.save(tmp_path / "rules.csv")
    printed = command_line("recommend", tmp_path / "rules.csv", shop)
    expected = pd.read_csv(io.StringIO(printed)).drop(columns=["antecedent", "consequent"])
    assert len(expected) > 0
    for rules in found, found.to_pandas(), found.to_polars(), tmp_path / "rules.csv":
        suggested = cobasket.recommend(rules, shop)
        pd.testing.assert_frame_equal(suggested.to_pandas()[expected.columns], expected)
    suggested.save(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == printed


def test_recommend_names_baskets_by_position_or_id_and_keeps_integers():
    found = cobasket.rules([[1, 2], [1, 2]])
    by_position = cobasket.recommend(found, [[9], None, [2]]).to_polars()
    assert by_position["basket", "item", "antecedent"].rows() == [(2, 1, [2])]
    rows = pd.DataFrame({"order": [70, 5], "sku": [1, 2]})
    by_key = cobasket.recommend(found, rows, basket="order", item="sku").to_pandas()
    assert by_key[["basket", "item"]].values.tolist() == [[5, 1], [70, 2]]


SALES = pd.DataFrame({"order id": [1, 1, 2, 2, None], "sku": list("ababa")})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([["a"]], {"min_support": 5}, "try: min_count=5, for a number of baskets"),
        ([["a"]], {"min_length": 3, "max_length": 2}, "min_length=3 is more than max_length=2"),
        ([["a"]], {"sort": "confidence"}, "try: cobasket.rules()"),
        (SALES, {"basket": "order id"}, 'try: basket="order id", item="sku"'),
        (SALES, {"basket": "order id", "item": "sku"}, "the data, row 5: the basket key"),
        (SALES, {"basket": "order id", "item": "sku"}, 'try: where="order id!="  '),
        (SALES, {"items": "--top"}, 'no column is named "--top"'),
        ([["a"], "b"], {}, "the data, row 2: 'b' is not a list of items"),
        ([[["a"]]], {}, "row 1: ['a'] is a collection, not an item"),
        ([["a\0"]], {}, "row 1: the column"),
        (np.eye(2), {}, 'try: layout="one-hot"'),
        ([["a"]], {"containing": []}, "containing is empty"),
        ("-missing.csv", {}, "-missing.csv: there is no such file"),
    ],
)
def test_bad_input_is_explained_in_keywords(data, options, message):
    with pytest.raises(ValueError) as raised:
        cobasket.itemsets(data, **options)
    assert raised.type is cobasket.InputError
    assert message in str(raised.value)


def test_other_mistakes(shop):
    with pytest.raises(RuntimeError, match="try: closed=True or maximal=True") as raised:
        cobasket.itemsets(shop, max_results=5)
    assert raised.type is cobasket.RunError
    with pytest.raises(TypeError, match="Did you mean 'min_support'"):
        cobasket.rules(shop, min_suport=0.1)
    with pytest.raises(TypeError, match="not dict"):
        cobasket.rules({"a": ["b"]})
    with pytest.warns(cobasket.InputWarning, match='similar: "milk"') as warned:
        cobasket.rules(shop, containing="Milk")
    assert warned[0].filename == __file__
