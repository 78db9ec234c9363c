import numpy as np
import polars as pl
import pytest

import leakcheck
from leakcheck import InputError
from leakcheck.data.opening import open_dataset
from leakcheck.settings import DataSettings
from leakcheck.splitting.constraints import constraints_of
from leakcheck.splitting.planning import solved
from tests.splitting.making import communities, dropped, leaks, shares, table

pytestmark = pytest.mark.filterwarnings("ignore:leakcheck dropped")
USUAL = pytest.approx({"train": 0.7, "validation": 0.15, "test": 0.15}, abs=0.01)


def test_the_seed_fixes_the_split_on_any_machine():
    frame = pl.DataFrame({"author": np.arange(40) * 7 % 16, "x": np.arange(40) / 7, "y": np.arange(40) % 2})
    folds = leakcheck.split(frame, group="author", target="y", folds=4, seed=3)["fold"]
    assert "".join(map(str, folds[:16])) == "0331122003103221"


def test_the_seed_changes_the_split_and_the_memory_does_not():
    frame, roles = table(20_000, 900), {"group": "author", "target": "y"}
    first = leakcheck.split(frame, **roles)
    assert first.equals(leakcheck.split(frame, memory="1KB", **roles))
    assert (first["split"] != leakcheck.split(frame, seed=1, **roles)["split"]).mean() > 0.3


def test_held_out_groups_are_as_large_as_the_others():
    sizes = np.random.default_rng(0).geometric(0.1, size=1000)
    frame = table(sizes.sum()).with_columns(author=np.repeat(np.arange(1000), sizes))
    result = leakcheck.split(frame, group="author")
    assert shares(result.unique("author"))["test"] == pytest.approx(0.15, abs=0.02)


def test_a_numeric_target_and_a_subgroup_are_stratified():
    frame = table(2000, 400).with_columns(y=pl.col("a").exp(), site=pl.col("item") % 30 == 0)
    result = leakcheck.split(frame, group="author", target="y", subgroup="site")
    for part in result.partition_by("split"):
        assert (part["y"] > frame["y"].quantile(0.9)).mean() == pytest.approx(0.1, abs=0.01)
        assert part["site"].mean() == pytest.approx(frame["site"].mean(), abs=0.01)


def test_rows_that_are_equal_by_chance_stay_together_where_sizes_allow():
    random = np.random.default_rng(0)
    frame = pl.DataFrame(random.integers(6, size=(2000, 3)), schema=["a", "b", "c"])
    result = leakcheck.split(frame)
    assert result.n_unique() == frame.n_unique()
    assert shares(result) == USUAL


def test_rows_that_are_equal_by_chance_are_parted_for_the_sizes(tmp_path):
    frame = pl.DataFrame(np.random.default_rng(0).integers(2, size=(2000, 2)), schema=["a", "b"])
    summary = leakcheck.split(frame, tmp_path / "fixed.csv")
    assert summary.splits == {"train": 1400, "validation": 300, "test": 300}
    assert "the sizes do not allow it" in str(summary)


def test_a_giant_component_is_cut_where_it_is_thin():
    nodes, edges = communities(count=10)
    result = leakcheck.split(nodes, id="id", edges=edges, test=0.2, validation=0)
    assert dropped(result) == 2
    assert shares(result)["test"] == pytest.approx(0.2, abs=0.01)


def test_a_cut_keeps_every_class_in_every_split():
    nodes, edges = communities(count=80, size=15)
    result = leakcheck.split(nodes.with_columns(y=pl.col("id") // 300), id="id", target="y", edges=edges)
    assert result.n_unique(["split", "y"]) >= 12
    assert shares(result) == USUAL


def test_two_crossed_groups_keep_about_as_many_rows_as_can_be_kept():
    frame = table(20_000, 200).with_columns(pl.col("item") % 200)
    result = leakcheck.split(frame, group=["author", "item"])
    assert shares(result) == USUAL
    assert 1 - dropped(result) / len(frame) >= 1 / np.sqrt([0.7, 0.15, 0.15]).sum() ** 2


def test_time_is_never_cut_inside_a_timestamp():
    result = leakcheck.split(table(days=7), time="day")
    assert result.n_unique(["day", "split"]) == 7
    assert dropped(result) == 0


def test_the_gap_drops_only_what_is_inside_it():
    frame = table(1000).with_columns(day=pl.col("id"))
    result = leakcheck.split(frame, time="day", gap=11)
    assert dropped(result) == 20
    assert shares(result) == USUAL


def test_cuts_fall_between_groups_that_follow_one_another():
    frame = table(5000).with_columns(day=pl.col("id"), author=pl.col("id") // 37)
    result = leakcheck.split(frame, time="day", group="author")
    assert dropped(result) == 0
    assert shares(result) == USUAL


def test_a_panel_keeps_about_as_many_rows_as_can_be_kept():
    frame = table(20_000).with_columns(day=pl.col("id") // 200, author=pl.col("id") % 200)
    result = leakcheck.split(frame, time="day", group="author")
    assert shares(result) == USUAL
    assert 1 - dropped(result) / len(frame) >= 0.99 / np.sqrt([0.7, 0.15, 0.15]).sum() ** 2


def test_a_series_is_in_every_split():
    result = leakcheck.split(table(groups=5), time="day", series="author")
    assert (dropped(result), result.n_unique(["author", "split"])) == (0, 15)


def test_rows_with_no_time_are_dropped_with_a_warning():
    frame = table().with_columns(pl.when(pl.col("id") >= 4).then("day"))
    with pytest.warns(UserWarning, match="dropped 4 of 600 rows: 4 with no time"):
        assert leakcheck.split(frame, time="day")["split"][:4].to_list() == ["dropped"] * 4


def test_a_family_of_near_copies_does_not_cross_a_cut_in_time():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in words) for words in random.integers(5000, size=(600, 40))]
    texts[::10] = [f"{texts[0]} end{number}" for number in range(60)]
    frame = table().with_columns(text=pl.Series(texts))
    assert leaks(leakcheck.split(frame, time="day", text="text"), time="day", text="text") == []


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (table(groups=2), {"group": "author"}, "author joins the rows into 2 groups"),
        (table(days=2), {"time": "day"}, "--time has 2 distinct values"),
        (table(), {"time": "day", "gap": 150}, "--time and --gap are in the way"),
        (table(2), {}, "cannot make 3 splits of 2 rows"),
    ],
)
def test_the_constraint_in_the_way_is_named(frame, options, words):
    with pytest.raises(InputError, match=words):
        leakcheck.split(frame, **options)


def test_a_plan_can_be_limited_to_some_rows_and_links():
    frame = table()
    with open_dataset(frame, DataSettings.of({"group": "author", "time": "day"})) as data:
        wanted = {"train": 0.8, "validation": 0, "test": 0.2}
        plan = solved(constraints_of(data, []).without_time(), wanted, 0, np.arange(100, 600))
    assert np.bincount(plan.split_of_row + 1).tolist() == [100, 400, 0, 100]
    assert plan.dropped == {}
