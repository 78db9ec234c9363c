import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import leakcheck
from leakcheck.evidence.links.link import Edges, Links
from leakcheck.splitting.boundaries import separated
from leakcheck.splitting.ties import Tie
from tests.splitting.making import leaks, shares, table

pytestmark = pytest.mark.filterwarnings("ignore:leakcheck dropped")
SEEDS = st.integers(0, 10_000)
TIMES = [{}, {}, {"time": "day"}, {"time": "day", "gap": 3}, {"time": "day", "label_end": "end"}]


@settings(max_examples=40)
@given(
    seed=SEEDS,
    rows=st.integers(150, 500),
    group=st.sampled_from([[], ["author"], ["author", "item"], ["author+item"]]),
    time=st.sampled_from(TIMES),
    hops=st.sampled_from([None, None, 1, 2]),
    copies=st.sampled_from([0, 5, 40]),
    folds=st.sampled_from([None, None, 3]),
)
def test_the_audit_finds_no_leak_in_what_is_written(tmp_path_factory, seed, rows, group, time, hops, copies, folds):
    random = np.random.default_rng(seed)
    original = np.arange(rows)
    original[random.integers(rows, size=copies)] = random.integers(rows, size=copies)
    frame = table(rows, rows // 4, seed).with_columns(pl.exclude("id", "day", "end", "y", *group).gather(original))
    roles = {"id": "id", "target": "y", "group": group, **time}
    if hops:
        roles |= {"edges": pl.DataFrame(random.integers(rows + 9, size=(rows // 2, 2))), "hops": hops}
    path = tmp_path_factory.mktemp("split") / "fixed.csv"
    summary = leakcheck.split(frame, path, seed=seed, folds=folds, **roles)
    assert leaks(path, cv="forward" if time else "kfold", **roles) == []
    assert all(summary.splits.values())
    assert sum(summary.splits.values()) + sum(summary.causes.values()) == rows


@given(seed=SEEDS, classes=st.integers(2, 6), test=st.sampled_from([0.1, 0.2, 0.35]), is_pure=st.booleans())
def test_sizes_and_class_shares_are_within_a_point(seed, classes, test, is_pure):
    frame = table(3000, 500, seed, classes)
    if is_pure:
        frame = frame.with_columns(y=pl.col("author") % 7 % classes)
    result = leakcheck.split(frame, group="author", target="y", test=test, seed=seed)
    assert shares(result) == pytest.approx({"train": 0.85 - test, "validation": 0.15, "test": test}, abs=0.01)
    for part in result.partition_by("split"):
        assert shares(part, "y") == pytest.approx(shares(frame, "y"), abs=0.01)


@given(sizes=st.lists(st.integers(1, 200), min_size=2, max_size=12), seed=SEEDS)
def test_as_many_groups_as_folds_leave_no_fold_empty(sizes, seed):
    frame = table(sum(sizes), seed=seed).with_columns(author=np.repeat(np.arange(len(sizes)), sizes))
    result = leakcheck.split(frame, group="author", target="y", folds=len(sizes), seed=seed)
    assert sorted(result["fold"].value_counts()["count"]) == sorted(sizes)


@given(sizes=st.lists(st.integers(5, 60), min_size=5, max_size=8), seed=SEEDS)
def test_few_groups_come_within_a_point_if_any_split_does(sizes, seed):
    frame = table(sum(sizes), seed=seed).with_columns(author=np.repeat(np.arange(len(sizes)), sizes))
    choices = np.array(list(itertools.product((0, 1), repeat=len(sizes))))[1:-1]
    best = np.abs(choices @ sizes / sum(sizes) - 0.3).min()
    result = leakcheck.split(frame, group="author", target="y", test=0.3, validation=0, seed=seed)
    assert abs(shares(result)["test"] - 0.3) <= max(best, 0.01) + 1e-9


@given(seed=SEEDS, hops=st.integers(1, 3))
def test_the_boundary_is_the_smallest_that_there_is(seed, hops):
    random = np.random.default_rng(seed)
    sides, nodes, ends = random.integers(2, size=9), random.integers(10, size=9), random.integers(12, size=(2, 8))
    near = np.eye(12, dtype=int)
    near[ends[0], ends[1]] = near[ends[1], ends[0]] = 1
    crosses = (np.linalg.matrix_power(near, hops)[nodes][:, nodes] > 0) & (sides[:, None] != sides)
    subsets = (np.array(kept) for kept in itertools.product((False, True), repeat=9))
    most = max(kept.sum() for kept in subsets if not crosses[kept][:, kept].any())
    kept = separated(sides, [Tie("", Links((), nodes, Edges(*ends), hops))], 2) >= 0
    assert not crosses[kept][:, kept].any()
    assert kept.sum() == most
