"""Equal rows: copies are errors, and coincidences are notes."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.near_rows.tables import audited, every_fifth, last, measurements, survey

equal = partial(audited, "duplicate-rows")


def brute_force(table, is_test):
    train = set(table[~is_test].itertuples(index=False))
    return sum(row in train for row in table[is_test].itertuples(index=False))


@given(st.integers(60, 600), st.integers(4, 8), st.sampled_from([1, 2, 4]), st.integers(1, 300), st.integers(0, 99))
def test_on_measurements_every_equal_row_counts(rows, columns, decimals, copies, seed):
    table = measurements(rows, columns, seed).round(decimals)
    table = pd.concat([table, table.sample(copies, replace=True, random_state=seed)])
    count, finding = brute_force(table, every_fifth(table)), equal(table)
    assert (finding.severity, finding.rows) == ("error", count) if count else finding is None


def heaped_wages(seed):
    """Long decimals with few values: round earnings over round hours."""
    random = np.random.default_rng(seed)
    earnings, hours = random.lognormal(3.5, 0.6, 3_000).round() * 1_000, random.choice([35, 40, 40, 45, 50], 3_000)
    return pd.DataFrame(
        {"wage": earnings / hours / 52, "sex": random.choice(["f", "m"], 3_000), "age": random.integers(25, 35, 3_000)}
    )


def customers(seed):
    """Thirty columns describe the district, and many districts have a single customer."""
    random = np.random.default_rng(seed)
    districts = pd.DataFrame(random.integers(0, 8, (1_500, 30))).add_prefix("district")
    policies = pd.DataFrame(random.random((2_000, 8)) < 0.15).astype(int).add_prefix("policy")
    return districts.sample(2_000, replace=True, random_state=seed, ignore_index=True).join(policies)


def stays(seed):
    """A quarter of the residents stay for the whole study, so that their entry settles their exit."""
    random = np.random.default_rng(seed)
    entry, months = random.integers(750, 1_100, 500), random.integers(1, 180, 500).clip(max=137)
    return pd.DataFrame({"entry": entry, "exit": entry + months, "months": months})


COARSE = {
    "customers by district": customers,
    "stays": stays,
    "short survey": lambda seed: survey(500, 4, seed),
    "long survey": lambda seed: survey(3_000, 12, seed),
    "one-hot survey": lambda seed: pd.get_dummies(survey(2_000, 6, seed).astype(str), dtype=int),
    "survey with its total": lambda seed: survey(2_000, 8, seed).assign(total=lambda table: table.sum(axis=1)),
    "heaped wages": heaped_wages,
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", COARSE)
def test_coincidences_are_a_note(name, seed):
    table = COARSE[name](seed)
    finding = equal(table)
    assert (finding.severity, finding.rows) == ("note", brute_force(table, every_fifth(table)))


def test_rare_rows_copied_into_a_coarse_table_are_found():
    rare = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (20, 10)).astype(float)).add_prefix("q")
    table = pd.concat([rare, survey(3_000, 10), rare])
    finding = equal(table, last(600, table))
    assert finding.severity == "error" and finding.details["coincidences"] > 20
    assert (finding.matches.rows >= 3_020).sum() >= 5 and finding.rows <= 22


def test_one_copied_row_of_fine_values_stands_out_among_coincidences():
    table = survey(2_000, 6)
    table.iloc[:40, :3] += np.random.default_rng(0).random((40, 3))
    table = pd.concat([table, table[:1]])
    finding = equal(table, last(400, table))
    assert (finding.severity, list(finding.matches.rows)) == ("error", [2_000])


@pytest.mark.parametrize("make", [customers, stays])
def test_oversampling_is_found_where_columns_move_together(make):
    table = pd.concat([make(0), make(0).sample(frac=3, replace=True, random_state=0)[:2_500]])
    assert equal(table).severity == "error"


def test_equal_rows_that_share_an_id_are_copies_however_coarse_the_table():
    table = survey(600, 7).assign(id=range(600))
    lone = table[~table.drop(columns="id").duplicated(keep=False)]
    table = pd.concat([table, lone[lone.index < 400][:3]])
    finding = equal(table, last(120, table))
    assert (finding.severity, list(finding.matches.rows)) == ("error", [600, 601, 602])
    assert equal(table.assign(id=range(603)), last(120, table)).severity == "note"


def test_a_few_repeats_say_more_when_all_straddle_the_split():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 30, (400, 3))).add_prefix("x").assign(side=random.integers(0, 9, 400))
    table = table.drop_duplicates()
    before, after = pd.concat([table[:2], table, table[2:3]]), pd.concat([table, table[:3]])
    assert equal(before, last(40, before)).severity == "note"
    finding = equal(after, last(40, after))
    assert (finding.severity, finding.rows) == ("error", 3)


def test_a_visit_that_recurs_in_a_coarse_panel_is_a_copy():
    table = survey(400, 1).assign(patient=np.arange(400) // 4, visit=np.arange(400) % 4, day=np.arange(400) % 4 * 7)
    table = pd.concat([table, table[:3]])
    finding = equal(table, last(80, table))
    assert (finding.severity, finding.rows) == ("error", 3)


@pytest.mark.parametrize("copies", [3, 40])
def test_copies_are_found_where_a_recipe_recurs_at_several_ages(copies):
    table = (
        measurements(200).merge(pd.DataFrame({"age": [3, 7, 28, 56, 90]}), how="cross").sample(frac=0.8, random_state=0)
    )
    table = pd.concat([table, table[:copies]])
    finding = equal(table, last(200, table))
    assert (finding.severity, finding.rows) == ("error", copies)


@pytest.mark.filterwarnings("error")
@given(st.integers(2, 60), st.integers(2, 6), st.integers(1, 3), st.integers(0, 30))
def test_any_small_panel_is_judged(patients, visits, questions, copies):
    table = survey(patients, questions).assign(patient=range(patients))
    table = table.merge(pd.DataFrame({"visit": range(visits)}), how="cross")
    table = pd.concat([table, table[:copies], table[:1]])
    assert 1 <= equal(table, last(1, table)).rows <= brute_force(table, last(1, table))
