from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from benchmarks.disguises import DISGUISES, jittered, with_copies
from tests.near_rows.tables import audited, every_fifth, last, measurements, survey

RULE = "near-duplicate-rows"
near = partial(audited, RULE)


def planted(table, disguise, share=0.1, times=1):
    """The table with copies, and for each row the original that it stems from."""
    originals = np.tile(table.sample(frac=share, random_state=0).index, times)
    return with_copies(table, disguise, share, times), np.append(table.index, originals)


def leaked(families, is_test):
    return set(np.flatnonzero(is_test & np.isin(families, families[~is_test])))


@pytest.mark.parametrize("name", [name for name in DISGUISES if name != "interpolated"])
def test_each_disguise_is_found_with_its_original(name):
    table, families = planted(measurements(), DISGUISES[name])
    finding = near(table)
    found, truth = set(finding.matches.rows), leaked(families, every_fifth(table))
    assert finding.severity == "error"
    assert found <= truth and len(found) >= 0.9 * len(truth)
    assert (families[finding.matches.rows] == families[finding.matches.partners]).all()
    assert (finding.matches.similarity > 0.7).all()


@pytest.mark.parametrize(
    ("name", "share", "times"), [("jittered 1%", 1, 5), ("jittered 1%", 0.01, 200), ("cell changed", 0.5, 6)]
)
def test_a_train_full_of_copies_hides_none(name, share, times):
    table, families = planted(measurements(501), DISGUISES[name], share, times)
    found, truth = set(near(table).matches.rows), leaked(families, every_fifth(table))
    assert found <= truth and len(found) >= 0.9 * len(truth)


@pytest.mark.parametrize("decimals", [15, 5])
def test_smote_before_the_split_is_found_and_after_it_is_not(decimals):
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    table = measurements(600).drop(columns="kind")
    is_rare = np.arange(600) % 9 == 0
    balanced, labels = smote.fit_resample(table, is_rare)
    finding = near(balanced.round(decimals))
    assert finding.severity == "error" and "SMOTE" in finding.message
    assert labels[finding.matches.rows].all()
    assert finding.rows >= 0.9 * every_fifth(balanced)[600:].sum()
    honest = pd.concat([smote.fit_resample(table[:480], is_rare[:480])[0].round(decimals), table[480:]])
    assert near(honest, last(120, honest)) is None


@pytest.mark.parametrize("name", ["float32", "cell changed"])
def test_one_copy_in_a_large_dense_table_is_found(name):
    table, families = planted(measurements(30_000, 5), DISGUISES[name], 1 / 30_000)
    finding = near(table, last(1, table))
    assert (finding.severity, list(finding.matches.partners)) == ("error", [families[-1]])


def test_one_fairly_close_pair_is_a_warning():
    table, _ = planted(measurements(2_000), jittered, 1 / 2_000)
    assert near(table, last(1, table)).severity == "warning"


def test_a_jittered_copy_may_also_have_a_blank():
    table, _ = planted(measurements(columns=8), jittered)
    table.loc[1_000:, "x3"] = np.nan
    assert near(table, last(100, table)).rows >= 90


def random_walk():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(3_000, 4)).cumsum(axis=0).round(2)).add_prefix("x")


HONEST = {
    "measurements": measurements,
    "survey": survey,
    "two dense columns": lambda: measurements(8_000, 2).drop(columns="kind"),
    "heavy tails": lambda: np.exp(measurements(3_000, 2).drop(columns="kind")).round(2).assign(n=np.arange(3_000) % 4),
    "one fine column": lambda: survey(4_000, 3).assign(wage=np.random.default_rng(0).gamma(4, 2, 4_000).round(10)),
    "random walk": random_walk,
    "panel": lambda: measurements(200).merge(pd.DataFrame({"year": range(2000, 2006)}), how="cross"),
    "even grid": lambda: pd.DataFrame(np.indices((12, 12, 12)).reshape(3, -1).T / 7).add_prefix("x"),
    "one column in three units": lambda: measurements(columns=1).eval("a = x0 * 2.54").eval("b = x0 / 3 + 32"),
    "equal rows": lambda: pd.concat([measurements(300)] * 3),
    "one row throughout": lambda: pd.concat([measurements(1)] * 500),
}


@pytest.mark.parametrize("name", HONEST)
def test_tables_without_near_copies_pass(name):
    assert near(HONEST[name]()) is None


def test_rows_of_a_series_at_different_times_are_no_copies():
    table, _ = planted(measurements(), jittered)
    table = table.assign(shop="a", day=np.arange(len(table)))
    assert near(table, last(100, table), time="day").rows == 100
    assert near(table, last(100, table), time="day", series="shop") is None


def test_examples_show_the_changed_cell_first():
    table = measurements(columns=20)
    table = pd.concat([table, table[:10].assign(x17=np.nan)])
    example = near(table, last(10, table)).examples[0]
    assert next(iter(example.subject.cells.items())) == ("x17", "")
    assert example.partner.cells["x17"] and example.similarity == round(20 / 21, 4)


def test_spilling_changes_nothing():
    table = measurements(1_500).assign(note="x" * 300)  # wide enough for several chunks
    table = pd.concat(
        [
            with_copies(table, DISGUISES[name], 0.05, seed=len(name))
            for name in ("rounded", "cell blanked", "interpolated")
        ]
    )
    table = table.drop_duplicates()
    whole, spilled = near(table), near(table, memory="1KB")
    assert whole == spilled and len(whole.details["disguises"]) == 3
    assert np.array_equal(whole.matches.partners, spilled.matches.partners)


def test_split_keeps_near_copies_together():
    table, families = planted(measurements(), jittered)
    assert leakcheck.split(table).groupby(families)["split"].nunique().max() == 1


def test_a_single_feature_is_skipped_with_a_reason():
    table = measurements()[["x0"]]
    report = leakcheck.audit({"train": table[:800], "test": table[800:]}, select=[RULE])
    assert "only one feature" in report.to_dict()["skipped"][0]["reason"]


NUMBERS = st.sampled_from([None, 0.0, -0.0, 1.0, 1.0001, 2.5, 1e-320, 1e300, -1e300, np.inf, -np.inf])
ROWS = st.tuples(
    NUMBERS,
    NUMBERS,
    st.floats(),
    st.floats(-1, 1),
    st.sampled_from([None, "a", "A", "ß  x"]),
    st.sampled_from([None, [1.0], [2.0]]),
)


@pytest.mark.filterwarnings("error")
@given(st.lists(ROWS, min_size=2, max_size=40))
def test_odd_values_do_not_crash_it(rows):
    schema = dict.fromkeys("abcd", pl.Float64) | {"word": pl.String, "vector": pl.List(pl.Float64)}
    table = pl.DataFrame(rows, schema, orient="row")
    report = leakcheck.audit({"train": table[1:], "test": table[:1]}, select=[RULE])
    assert "crashed" not in str(report.to_dict()["skipped"])
