"""The shuffle on disk."""

from pathlib import Path

import polars as pl

from cobasket_bench.data.shuffle import shuffled


def test_every_row_is_kept_and_blocks_are_mixed_the_same_way_each_time(tmp_path: Path) -> None:
    def shuffle() -> list[int]:
        blocks = pl.DataFrame({"row": range(10_000)}).iter_slices(2_500)
        with shuffled(blocks, tmp_path) as rows:
            return rows.collect()["row"].to_list()

    order = shuffle()
    assert sorted(order) == list(range(10_000))
    assert {row // 2_500 for row in order[:30]} == {0, 1, 2, 3}
    assert shuffle() == order
    assert not any(tmp_path.iterdir())
