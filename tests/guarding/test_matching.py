"""Hashing and counting rows, against plain Python."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MaxAbsScaler

import leakcheck
from leakcheck.bags import Bag
from leakcheck.row_hashes import table_of

KEYS = st.lists(st.integers(0, 5), min_size=1, max_size=20)
ROWS = st.lists(st.tuples(*[st.sampled_from([0.0, 1.0, -2.5, 1e9])] * 3), min_size=1, max_size=12)


def bag(keys):
    return Bag(np.array(keys, np.uint64))


@given(KEYS, KEYS, KEYS)
def test_bags_count_as_counters_do(ours, theirs, besides):
    held = bag(ours).holds(bag(theirs), bag(besides))
    assert Counter(np.array(theirs)[held].tolist()) == (Counter(ours) - Counter(besides)) & Counter(theirs)
    assert bag(ours).twin_share == sum(ours.count(key) > 1 for key in ours) / len(ours)


@given(KEYS, KEYS)
def test_two_parts_are_dealt_different_rows(first, second):
    whole = bag(second + first)
    positions = [*whole.positions(bag(first)), *whole.positions(bag(second), from_end=True)]
    assert whole.keys[positions].tolist() == first + second
    assert len(set(positions)) == len(whole)


@given(ROWS)
def test_rows_hash_alike_when_they_are_equal_whatever_holds_them(rows):
    array = np.array(rows)
    keys = table_of(array).keys
    assert (keys[:, None] == keys).tolist() == [[one == other for other in rows] for one in rows]
    frame = pd.DataFrame(array).add_prefix("c")
    forms = (rows, frame, pl.from_pandas(frame), pa.table(frame), sparse.csc_array(array), array.astype(object))
    assert all(np.array_equal(table_of(form).keys, keys) for form in (*forms, np.asfortranarray(array, "f")))


def test_mixed_columns_hash_alike_in_any_form():
    frame = pd.DataFrame({"a": ["x", None, "z"], "b": pd.array([1, 2, None], "Int64"), "c": [True, False, True]})
    keys = table_of(frame).keys
    for form in frame.to_numpy(), pl.from_pandas(frame), frame.astype({"a": "category"}):
        assert np.array_equal(table_of(form).keys, keys)
    assert np.array_equal(table_of(frame[:1]).keys, keys[:1])


@pytest.mark.filterwarnings("ignore")
@given(
    st.integers(0, 10**6), st.sampled_from([2, 5, 30, 10**6]), st.integers(1, 4), st.integers(20, 180), st.booleans()
)
def test_the_verdict_follows_the_code_however_coarse_the_rows(seed, levels, width, cut, is_leaky):
    rows = np.random.default_rng(seed).integers(levels, size=(200, width)) + 2.0
    labels = np.arange(200) % 2
    with leakcheck.guard(raises=False) as guard:
        scaler = MaxAbsScaler().fit(rows if is_leaky else rows[:cut])
        GaussianNB().fit(scaler.transform(rows[:cut]), labels[:cut]).score(scaler.transform(rows[cut:]), labels[cut:])
    assert [finding.rows for finding in guard.report.findings] == [200 - cut] * is_leaky
