"""Reports from frames, the explorer, and evaluating."""

import json
import re
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import cobasket

TILL = Path(__file__).parents[2] / "examples/till.csv"
READ = {"basket": "receipt", "item": "product", "where": "quantity>0"}


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text()).group(1))


def listed(report):
    def labels(places):
        return [report["labels"][place] for place in places]

    return [(labels(row[1]), labels(row[2]), *row[4]) for row in report["rows"]]


@pytest.mark.parametrize("more", [{}, {"by": "store"}, {"customer": "customer", "value": "price"}])
def test_a_report_of_a_filtered_frame_is_that_of_the_same_filter(more, tmp_path):
    found = cobasket.rules(TILL, min_count=20, **READ, **more)
    cobasket.rules(TILL, min_count=20, min_lift=3, output=tmp_path / "a.html", **READ, **more)
    expected = listed(data_of(tmp_path / "a.html"))
    assert 3 < len(expected) < len(found)
    for frame in (
        found.to_pandas().query("lift >= 3"),
        found.to_polars().filter(pl.col("lift") >= 3),
    ):
        cobasket.report(frame, tmp_path / "b.html", title="<Strong>")
        report = data_of(tmp_path / "b.html")
        assert report["title"] == "<Strong>"
        for row, wanted in zip(listed(report), expected, strict=True):
            assert row[:2] == wanted[:2] and row[2:] == pytest.approx(wanted[2:])


def test_filtering_a_frame_does_not_turn_chance_into_a_finding(tmp_path):
    counts = {"count": 8, "antecedent_count": 40, "consequent_count": 40, "support": 0.008}
    frame = pl.DataFrame([{"antecedent": ["a"], "consequent": ["b"], **counts}])
    cobasket.report(frame, tmp_path / "a.html")
    report = data_of(tmp_path / "a.html")
    assert len(report["rows"]) == 1 and report["findings"] == [[], [], []]
    assert [heading for heading, _ in report["run"]] == ["Read"]


def test_a_frame_that_no_run_could_give_is_refused(tmp_path):
    frame = cobasket.rules(TILL, **READ).to_pandas()
    for bad, words in [(frame.drop(columns="support"), "support"), (frame.round(3), "unrounded")]:
        with pytest.raises(cobasket.InputError, match=words):
            cobasket.report(bad, tmp_path / "a.html")
    cobasket.report(frame[:0], tmp_path / "a.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["a.xlsx"]


def test_the_explorer_serves_a_frame_until_it_is_closed():
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    question = urllib.parse.urlencode({"q": json.dumps({"items": ["gin"]})})
    with cobasket.explore(pd.read_csv(TILL), time="date", **READ) as explorer:
        together = json.load(fetch(f"{explorer.url}answer?{question}"))[0]["data"]
    assert listed(together)[0][:3] == (["gin"], ["tonic water"], 94)
    with pytest.raises(urllib.error.URLError):
        fetch(explorer.url)


def test_evaluated_rules_are_ranked_by_their_score_and_filled(tmp_path):
    evaluation = cobasket.evaluate(TILL, time="date", save=tmp_path / "r.parquet", **READ)
    assert evaluation.hit_rate > evaluation.best_sellers_hit_rate
    assert f"{evaluation.hit_rate:.1%}" in repr(evaluation)
    offers = cobasket.recommend(tmp_path / "r.parquet", [["gin"], ["?"]], fill=True, exclude="*bag")
    rules = pl.read_parquet(tmp_path / "r.parquet").explode("antecedent", "consequent")
    rules = rules.filter(~pl.col("consequent").str.ends_with("bag"))
    best = rules.filter(antecedent="gin").sort("score", descending=True)["consequent"][:3]
    sellers = rules.unique("consequent").sort("consequent_count", descending=True)["consequent"][:3]
    assert offers.to_polars()["item"].to_list() == [*best, *sellers]
