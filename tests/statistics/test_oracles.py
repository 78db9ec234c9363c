"""The quick statistics against slow, plain ones, and any small table against a crash."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from leakcheck.data.opening import open_dataset
from leakcheck.evidence import significance
from leakcheck.evidence.entities.agreement import agreement
from leakcheck.evidence.histograms import histograms
from leakcheck.evidence.ranking import codes_of, ranks_of
from leakcheck.evidence.shift import differing, find_shift
from leakcheck.evidence.units import design_effect
from leakcheck.settings import DataSettings
from tests.statistics.tables import at_random, entities, found, in_test, noise

seeds = st.integers(0, 10_000)


@given(st.integers(20, 500), st.floats(0.05, 0.6), st.floats(2, 5))
def test_binomial_and_poisson_tails_are_close_upper_bounds(trials, chance, deviations):
    count = min(int(trials * chance + deviations * np.sqrt(trials * chance)) + 1, trials)
    assert 0.999 < significance.binomial_tail(count, trials, chance) / stats.binom.sf(count - 1, trials, chance) < 1.5
    assert (
        0.999 < significance.poisson_tail(count, trials * chance) / stats.poisson.sf(count - 1, trials * chance) < 1.5
    )


@given(st.integers(4, 300), st.integers(50, 5_000), st.sampled_from([0.1, 1e-2, 1e-4]))
def test_chi_square_and_variance_ratio_tails_are_close(upper, lower, tail):
    assert 0.9 < significance.chi_square_tail(stats.chi2.isf(tail, upper), upper) / tail < 1.5
    assert 0.9 < significance.variance_ratio_tail(stats.f.isf(tail, upper, lower), upper, lower) / tail < 1.5


@given(st.lists(st.none() | st.integers(0, 9), min_size=1))
def test_ranks_are_mean_ranks(values):
    numbers = np.array(values, float)
    expected = (stats.rankdata(numbers, nan_policy="omit") - 0.5) / max(np.isfinite(numbers).sum(), 1)
    np.testing.assert_allclose(ranks_of(codes_of(pl.Series(values, dtype=pl.Float64))), expected)


@given(seeds)
def test_agreement_is_one_way_analysis_of_variance(seed):
    table = entities(count=12, rows=100, seed=seed).with_columns(pl.when(pl.col("x1") < 1).then("x0"))
    expected = stats.f_oneway(*(each["x0"] for each in table.drop_nulls().partition_by("who"))).statistic
    assert agreement(table["who"].to_numpy(), table["x0"].to_numpy()).ratio == pytest.approx(expected)


@pytest.mark.parametrize("beyond_adjacent", [False, True])
def test_agreement_recovers_the_share_of_variance(beyond_adjacent):
    table = entities(count=5_000, rows=20_000, effect=0.5)
    result = agreement(table["who"].to_numpy(), table["x0"].to_numpy(), beyond_adjacent)
    assert result.correlation == pytest.approx(0.25 / 1.25, abs=0.03)


def test_the_design_effect_is_near_that_of_a_simulation():
    units = [np.repeat(np.arange(400), 10), np.repeat(np.arange(400, 500), 10)]
    random = np.random.default_rng(0)
    draws = [[random.normal(size=500)[each] + random.normal(size=len(each)) for each in units] for _ in range(400)]
    simulated = np.var([train.mean() - test.mean() for train, test in draws]) / (2 * (1 / 4_000 + 1 / 1_000))
    assert design_effect([[side] for side in zip(draws[0], units, strict=True)], 500) == pytest.approx(
        simulated, rel=0.2
    )


@given(seeds)
def test_histograms_count_every_row_in_its_bin_whatever_the_chunks(seed):
    table = at_random(noise(200, seed=seed).select(x=pl.when(pl.col("x1") < 1).then(pl.col("x0").clip(-1, 1).round(1))))
    with open_dataset(table, DataSettings(memory="1KB")) as data:
        histogram = histograms(data, ("x",))["x"]
        counts = histogram.counts[data.comparisons[0].held_out.parts].sum(axis=0)
    cuts = histogram.bins.cuts
    bins = [len(cuts) + 1 if value is None else sum(value > cuts) for value in table.filter(split="test")["x"]]
    assert counts.tolist() == [bins.count(position) for position in range(len(cuts) + 2)]


@given(seeds, st.floats(0, 0.8))
def test_the_screen_drops_no_shift(seed, size):
    table = in_test(at_random(noise(400, seed=seed)), x0=pl.col("x0") + size, x1=pl.col("x1") + size)
    with open_dataset(table.with_columns(pl.col("x1").round().cast(str) + "k"), DataSettings()) as data:
        (comparison,), columns = data.comparisons, list(histograms(data, ("x0", "x1")).values())
        kept = differing(columns, comparison, 0.01)
        assert not [each for each in columns if each not in kept and find_shift(data, each, comparison, 0, 0.01)]


CELLS = [
    [None],
    [1.0],
    [0, 1, None],
    [*range(12), None],
    [0.5, -2.25, 1e300, float("inf"), float("nan")],
    ["a", "A", "b.", "b", None],
    [f"p{number}_{take}" for number in range(9) for take in range(9)],
    ["2024-01-01", "2024-02-03", "2025-01-01", None],
]


@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(
    seeds,
    st.sampled_from([2, 8, 30, 200]),
    st.lists(st.sampled_from(CELLS), min_size=1, max_size=4),
    st.sampled_from(CELLS[1:]),
)
def test_no_table_crashes_a_rule_or_gives_an_error_by_chance(seed, rows, features, target):
    random = np.random.default_rng(seed)
    columns = {f"x{number}": cells for number, cells in enumerate(features)} | {"y": target}
    table = pl.DataFrame(
        {
            name: [cells[0], cells[0], *(cells[each] for each in random.integers(len(cells), size=rows))]
            for name, cells in columns.items()
        }
    )
    table = table.with_columns(split=pl.Series(["train", "test"] * (rows // 2 + 1)))
    for data in (table, table.with_columns(copy="y")):
        findings = found("shift,target,undeclared-group", data, target="y")
        assert {each.columns for each in findings if each.severity == "error"} <= {("copy",)}


@pytest.mark.parametrize(
    ("count", "draws", "marked", "population"),
    [(13, 13, 80, 160), (320, 320, 1_568, 1_600), (38, 40, 100, 500), (3, 3, 3, 50), (90, 100, 700, 1_000)],
)
def test_the_hypergeometric_tail_is_a_close_upper_bound(count, draws, marked, population):
    exact = stats.hypergeom.sf(count - 1, population, marked, draws)
    assert 0.999 < significance.hypergeometric_tail(count, draws, marked, population) / exact < 1.5
