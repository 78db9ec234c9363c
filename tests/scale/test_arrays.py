"""What works in blocks gives what NumPy gives at once."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from benchmarks.tables import rows_of
from leakcheck import arrays
from leakcheck.evidence.links.keyed import numbered

halves = st.sampled_from([0, 1, 2, 2**31, 2**32 - 1])


@pytest.fixture(autouse=True)
def small_blocks():
    with patch.object(arrays, "BLOCK", 3):
        yield


@given(st.lists(st.builds(lambda high, low: high << 32 | low, halves, halves)))
def test_stable_order(keys):
    assert arrays.stable_order(np.array(keys, np.uint64)).tolist() == sorted(range(len(keys)), key=keys.__getitem__)


@given(st.lists(st.integers(0, 4), min_size=4))
def test_tally_positions_and_lowest(values):
    array = np.array(values)
    assert arrays.tally(array, 5).tolist() == [values.count(each) for each in range(5)]
    assert arrays.positions_of(array > 2).tolist() == [place for place, each in enumerate(values) if each > 2]
    assert arrays.lowest(array, 3).tolist() == sorted(range(len(values)), key=values.__getitem__)[:3]


@given(st.lists(st.integers(-1, 6)))
def test_numbered(nodes):
    names = [("row", row) if node == -1 else node for row, node in enumerate(nodes)]
    assert numbered(np.array(nodes, int)).tolist() == list(map(list(dict.fromkeys(names)).index, names))


def test_an_audit_does_not_depend_on_where_blocks_end():
    train = rows_of(0, 2000, 100)
    test = rows_of(2000, 400, 100).with_columns(x0=train["x0"][:400] + 1)
    splits = {"train": train, "test": test.vstack(train[:30].with_columns(x1=train["x1"][:30].round(1)))}
    reports = []
    for size in (97, 10**6):
        with patch.object(arrays, "BLOCK", size):
            report = leakcheck.audit(splits, group="author", time="date", target="y")
        reports.append(([(each.rule, each.message, each.charts) for each in report.findings], report.rows().rows()))
    assert {"near-duplicate-rows", "feature-shift", "temporal-overlap"} <= {rule for rule, *_ in reports[0][0]}
    assert reports[0] == reports[1]
