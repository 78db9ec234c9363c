import numpy as np
import pandas as pd
import pytest

import leakcheck
from benchmarks.copy_rates import FRESH_IDS
from leakcheck.data.opening import open_dataset
from leakcheck.evidence.identifiers import identifiers
from leakcheck.settings import AuditSettings
from tests.near_rows.tables import audited, last, measurements, survey

ROWS = 500
FEATURES = {
    "populations": lambda random: random.lognormal(14, 1, ROWS).round(),
    "round prices": lambda random: random.choice(9_000, ROWS, replace=False) * 1_000,
    "incomes": lambda random: random.integers(20_000, 120_000, ROWS),
    "ages": lambda random: random.integers(18, 90, ROWS),
    "fractions": lambda random: random.random(ROWS),
    "bases": lambda random: ["".join(each) for each in random.choice(list("ACGT"), (ROWS, 20))],
    "recurring codes": lambda random: [f"ward{each}" for each in random.integers(0, 150, ROWS)],
    "sentences": lambda random: [f"order {each} was late" for each in range(ROWS)],
}


@pytest.mark.parametrize("rows", [60, ROWS])
@pytest.mark.parametrize("fresh_ids", FRESH_IDS)
def test_a_fresh_id_hides_no_copy(fresh_ids, rows):
    table = pd.concat([measurements(rows), measurements(rows)[:3]])
    table["reference"] = fresh_ids(len(table), np.random.default_rng(0))
    finding = audited("duplicate-rows", table, last(rows // 5, table))
    assert (finding.severity, finding.rows) == ("error", 3)


@pytest.mark.parametrize("fresh_ids", FRESH_IDS)
def test_a_fresh_id_hides_no_copy_where_measurements_are_mostly_zero(fresh_ids):
    table = measurements(ROWS, 4).drop(columns="kind")
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.4, 0)
    table = pd.concat([table, table[(table != 0).all(axis=1)][:3]])
    table["reference"] = fresh_ids(len(table), np.random.default_rng(0))
    finding = audited("duplicate-rows", table, last(ROWS // 5, table))
    assert finding.severity == "error" and {ROWS, ROWS + 1, ROWS + 2} <= set(finding.matches.rows)


def test_an_evenly_spread_feature_is_compared_where_the_others_are_coarse():
    table = survey(200, 4).assign(income=np.random.default_rng(0).choice(100_000, 200, replace=False))
    assert audited("duplicate-rows", table) is None


@pytest.mark.parametrize("name", FEATURES)
def test_features_are_not_set_aside(name):
    table = measurements(ROWS).assign(value=FEATURES[name](np.random.default_rng(1)))
    with open_dataset({"train": table[:400], "test": table[400:]}, AuditSettings.of({})) as data:
        assert not identifiers(data)


def test_the_first_rows_repeated_at_the_end_are_no_restart():
    table = measurements(ROWS).assign(id=range(ROWS))
    splits = {"train": table[:400], "test": pd.concat([table[400:], table[:5]])}
    (finding,) = leakcheck.audit(splits, id="id", select="id-overlap").findings
    assert (finding.severity, finding.rows) == ("error", 5)


def test_an_entity_is_no_id_because_each_shard_has_it_once():
    shards = [measurements(ROWS).assign(who=[f"user{row}" for row in range(ROWS)]) for _ in range(4)]
    with open_dataset({"train": shards[:3], "test": shards[3:]}, AuditSettings()) as data:
        assert identifiers(data) == []
