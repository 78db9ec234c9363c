import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from leakcheck.data.opening import open_dataset
from leakcheck.reference.bench import Split
from leakcheck.reference.concordance import ordered_pairs
from leakcheck.reference.designs import Designer, of_equal_size
from leakcheck.reference.encoding import Encoding, columns_of
from leakcheck.reference.interval import spread_of
from leakcheck.reference.leaks import scored_split
from leakcheck.reference.metrics import Metric
from leakcheck.reference.predictions import Predictions
from leakcheck.reference.target import Target
from leakcheck.settings import DataSettings
from tests.verifying.tables import patients


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.integers(0, 2)), min_size=1, max_size=30))
def test_pairs_are_counted_as_a_double_loop_counts_them(rows):
    pairs = [(high[0], low[0]) for high in rows for low in rows if high[1] and not low[1] and high[2] == low[2]]
    expected = [sum((high > low) + (high == low) / 2 for high, low in pairs), len(pairs)]
    assert ordered_pairs(*map(np.array, zip(*rows, strict=True))).tolist() == expected


@given(st.integers(10, 40), st.integers(2, 9), st.integers(0, 99))
def test_leak_free_splits_score_the_same_rows_share_no_group_and_train_on_as_many(groups, rows_each, seed):
    table = patients(groups, rows_each, seed=seed).with_columns(is_test=pl.int_range(pl.len()) % 4 == 0).drop("split")
    patient, is_test = table["patient"].to_numpy(), table["is_test"].to_numpy()
    whole = [Split(np.flatnonzero(~is_test), np.flatnonzero(is_test))]
    with open_dataset(table, DataSettings.of({"target": "y", "group": "patient"})) as data:
        ties = scored_split(data, np.ones(len(data), bool), ()).ties
        splits = Designer(data, ties, np.arange(len(data)), seed).around(whole)
    assert sorted(np.concatenate([each.held_out for each in splits])) == whole[0].held_out.tolist()
    assert not any(set(patient[each.train]) & set(patient[each.held_out]) for each in splits)
    size = len(of_equal_size(whole, [splits], seed)[0].train)
    assert np.mean([len(each.train) for each in splits]) == pytest.approx(size, rel=0.06)


def test_the_jackknife_of_a_mean_is_students_interval_on_the_units():
    means = np.random.default_rng(0).normal(size=10)
    units = np.repeat(np.arange(10), 7)
    spread = spread_of(lambda kept: means[units][kept].mean(), [units])
    assert (spread.margin, spread.units) == (pytest.approx(2.2622 * means.std(ddof=1) / 10**0.5, rel=1e-4), 10)


def test_scores_are_scikit_learns_even_where_a_class_is_absent():
    random = np.random.default_rng(0)
    truth, probabilities = random.integers(0, 2, 50), random.dirichlet([1, 1, 1], 50)
    guesses, target = probabilities.argmax(axis=1), Target(truth * 1.0, pl.Series([0, 1, 2]))
    expected = {
        "f1_macro": metrics.f1_score(truth, guesses, average="macro"),
        "neg_log_loss": -metrics.log_loss(truth, probabilities, labels=[0, 1, 2]),
        "roc_auc_ovr": metrics.roc_auc_score(truth, probabilities[:, 1] / probabilities[:, :2].sum(axis=1)),
    }
    found = {name: Metric(name, target).score(Predictions(np.arange(50), guesses, probabilities)) for name in expected}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("view", ["for_distances", "for_trees"])
def test_held_out_rows_have_no_say_in_the_encoding(view):
    train = pl.DataFrame({"n": [1.0, None, 4.0], "level": ["p", "q", "q"], "text": ["to be", "or not", "to"]})
    others = pl.DataFrame({"n": [99.0, None], "level": ["a", "p"], "text": ["to to to", "question"]})
    alone, beside = (
        getattr(Encoding(columns_of(frame, ["text"]), np.arange(3), np.array([0, 1, 0]), True), view)[:3]
        for frame in (train, pl.concat([train, others]))
    )
    assert np.array_equal(alone, beside, equal_nan=True)
