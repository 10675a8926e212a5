"""`pairs` and `compare`, customers and value."""

import pickle

import pandas as pd
import polars as pl
import pytest
from test_commands import command_line

import cobasket

SALES = {"basket": "receipt", "item": "product", "where": "quantity>0"}
WORTH = {"customer": "customer", "value": "quantity*price"}


@pytest.fixture
def till(shop):
    return shop.with_name("till.csv")


def words(options):
    return [f"--{name.rstrip('_')}={value}" for name, value in options.items()]


@pytest.mark.parametrize(
    ("command", "reading", "asking"),
    [
        ("pairs", {}, {}),
        ("pairs", {"by": "store"}, {"containing": "charcoal"}),
        ("rules", {}, {"measures": "adjusted-lift", "significant": 0.05}),
        ("compare", {"by": "store"}, {"from_": "market", "to": "harbour"}),
    ],
)
def test_frames_give_the_command_lines_rows(till, tmp_path, command, reading, asking):
    reading = SALES | WORTH | reading
    command_line(command, till, *words(reading | asking), "-o", tmp_path / "out.parquet")
    expected = pl.read_parquet(tmp_path / "out.parquet")
    assert len(expected) > 1 and any(name.endswith("customers") for name in expected.columns)
    for frame in pd.read_csv(till), pl.read_csv(till):
        found = getattr(cobasket, command)(frame, **reading, **asking)
        assert found.to_polars().equals(expected)
    assert pickle.loads(pickle.dumps(found))[1:].to_polars().equals(expected[1:])
    with cobasket.load(till, **reading) as sales:
        assert getattr(sales, command)(**asking).to_polars().equals(expected)


def test_a_pair_is_two_plain_cells_of_the_items_type():
    sales = pd.DataFrame({"receipt": [1, 1, 2, 2, 3], "product": [7, 8, 7, 8, 8]})
    found = cobasket.pairs(sales, basket="receipt", item="product", all=True).to_pandas()
    assert found[["item", "other", "count"]].to_numpy().tolist() == [[7, 8, 2]]


def test_a_loaded_catalog_serves_any_question(till):
    with cobasket.load(till, **SALES, catalog=till.with_name("categories.csv")) as sales:
        counts = [len(sales.pairs(**sides)) for sides in ({}, {"across": 2}, {"within": 2})]
    assert counts[0] == counts[1] + counts[2] and min(counts) > 0


def test_messages_name_the_keywords(till):
    with pytest.raises(cobasket.InputError, match='from_="A", to="B"'):
        cobasket.compare(till, **SALES, by="store")
