import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from tests.splitting.making import dropped, leaks, table

pytestmark = pytest.mark.filterwarnings("ignore:leakcheck dropped")


@given(seed=st.integers(0, 1000))
def test_exactly_the_leaking_rows_are_dropped(seed):
    frame = table(300, 200, seed).with_columns(
        split=(pl.col("id") % 10).replace_strict({0: "test", 1: "validation"}, default="train")
    )
    expected, taken = frame["split"].to_list(), set()
    for split in ("test", "validation", "train"):
        own = [row for row, name in enumerate(frame["split"]) if name == split]
        for row in own:
            expected[row] = "dropped" if frame["author"][row] in taken else split
        taken |= {frame["author"][row] for row in own}
    assert leakcheck.split(frame, group="author", repair=True)["split"].to_list() == expected


def test_late_rows_and_the_gap_are_dropped(tmp_path):
    frame = table(100).with_columns(day=pl.col("id"))
    parts = {"train": frame.filter(pl.col("id") != 90), "test": frame[90]}
    summary = leakcheck.split(parts, tmp_path / "fixed.csv", time="day", gap=3, repair=True)
    assert summary.causes == {"temporal-overlap": 9, "gap": 2}
    assert leaks(tmp_path / "fixed.csv", time="day", gap=3) == []


def test_each_series_is_held_against_its_own_start():
    frame = table(40).with_columns(author=pl.col("id") // 20, day=pl.col("id"))
    frame = frame.with_columns(is_test=pl.col("id").is_in([18, 39]))
    result = leakcheck.split(frame, time="day", series="author", repair=True)
    assert result.filter(split="dropped")["id"].to_list() == [19]


def test_copies_are_found_though_test_withholds_a_column():
    frame = table()
    test = pl.concat([table(100, seed=1), frame[:7]]).with_columns(b=None).drop("y", "id")
    result = leakcheck.split({"train": frame.drop("id"), "test": test}, target="y", repair=True)
    assert dropped(result) == 7


def test_validation_may_be_lost_whole():
    frame = table(4).with_columns(author=pl.Series([1, 2, 3, 3]), split=pl.Series(["train", "train", "dev", "test"]))
    result = leakcheck.split(frame, group="author", repair=True)
    assert result["split"].to_list() == ["train", "train", "dropped", "test"]


def test_it_needs_a_split():
    with pytest.raises(leakcheck.InputError, match="--repair needs a train split"):
        leakcheck.split(table(), repair=True)


def test_it_says_when_no_training_row_is_left():
    with pytest.raises(leakcheck.InputError, match=r"every train row leaks.*author"):
        leakcheck.split({"train": table(groups=3), "test": table(groups=3, seed=1)}, group="author", repair=True)
