"""The searches' parts against slow, plain versions."""

from decimal import Decimal

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from leakcheck.data.opening import open_dataset
from leakcheck.evidence.near_rows.cells import WHOLE, Cells
from leakcheck.evidence.near_rows.curves import close_partners
from leakcheck.evidence.near_rows.gauges import gauges
from leakcheck.evidence.near_rows.precision import compare_precision, decimals
from leakcheck.settings import AuditSettings
from tests.near_rows.tables import measurements


def opened(table):
    return open_dataset({"train": table[:1], "test": table[1:]}, AuditSettings.of({}))


@given(st.lists(st.tuples(*[st.sampled_from(["a", "A", "b", None])] * 4), min_size=4, max_size=40, unique=True))
def test_partners_are_the_rows_that_differ_in_one_cell(rows):
    table = pl.DataFrame(rows, dict.fromkeys("pqrs", pl.String), orient="row")
    with opened(table) as data:
        chosen = gauges(data)
    cells = Cells(chosen, len(table), table)
    folded = np.array([[str(cell).lower() for cell in table[gauge.name]] for gauge in chosen]).T
    differs = folded[:, None] != folded
    assert list(cells.partners(WHOLE)) == list((~differs.any(axis=2)).sum(axis=1) - 1)
    for column in range(len(chosen)):
        assert list(cells.partners(column)) == list(((differs.sum(axis=2) == 1) & differs[..., column]).sum(axis=1))


@given(st.integers(-(10**11), 10**11).filter(bool), st.integers(-12, 6))
def test_decimals_are_counted_as_written(digits, exponent):
    written = Decimal(digits).scaleb(exponent).normalize()
    assert decimals(np.array([float(written)]))[0] == -written.as_tuple().exponent


def test_a_mean_of_three_readings_is_not_noise():
    recorded = np.array([[21.7, 27.2, 433.1]])
    assert compare_precision(recorded, recorded + np.pi / 1000).is_refined
    assert compare_precision(recorded + 0.012, recorded).is_rounded
    assert not np.any(compare_precision(recorded, recorded + 0.01 / 3))


def test_the_curves_pair_nearly_all_jittered_copies():
    table = measurements(20_000, 12).drop(columns="kind")
    copies = table[:1_000] + np.random.default_rng(1).normal(0, 0.01, (1_000, 12)) * table.std().to_numpy()
    with opened(np.vstack([table, copies])) as data:
        assert (close_partners(data)[20_000:] == np.arange(1_000)).mean() >= 0.99
