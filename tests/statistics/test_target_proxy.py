from functools import partial

import numpy as np
import polars as pl
import pytest

from tests.statistics import tables
from tests.statistics.tables import at_random, entities, in_test, noise

found = partial(tables.found, "target-proxy", target="y")
X0, X1, X2, Y = pl.col("x0"), pl.col("x1"), pl.col("x2"), pl.col("y")
NOISE = pl.Series(np.random.default_rng(5).normal(size=1_000))
TARGETS = {
    "binary": (X0 + NOISE > 0).cast(int),
    "rare": (X0 + NOISE > 2.5).cast(int),
    "classes": (X0 + NOISE).clip(-3, 3).round().cast(int),
    "number": X0 + NOISE,
    "mostly zero": (X0 + NOISE - 1.2).clip(0),
}


def with_proxy(target, proxy):
    return at_random(noise().with_columns(y=TARGETS[target]).with_columns(p=proxy))


def told(table, **options):
    return [(each.severity, each.details["kind"], *each.columns) for each in found(table, **options)]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "proxy", [Y * -2.5 + 7, Y.exp(), pl.when(X1 > -0.5).then(Y * 3)], ids=["scaled", "bent", "gappy"]
)
def test_the_target_in_other_units_is_an_error(target, proxy):
    assert told(with_proxy(target, proxy)) == [("error", "determines", "p")]


@pytest.mark.parametrize("target", TARGETS)
def test_honest_features_are_quiet(target):
    assert not found(with_proxy(target, pl.when(X1 > 0).then(X2)))


@pytest.mark.parametrize(
    ("target", "proxy", "severity", "kind"),
    [
        ("classes", pl.format("k{}", Y * 3 % 7), "error", "determines"),
        ("binary", pl.format("k{}-{}", Y, (X1 * 10).round()), "error", "determines"),
        ("binary", pl.when(X1 > 0.8).then(Y), "warning", "determines"),
        ("binary", pl.when(X1 > 2).then(1 - Y).otherwise(Y), "warning", "strong"),
        ("number", Y + (X1 * 9).sin() / 3, "warning", "strong"),
        ("binary", pl.when((Y == 1) & (X1 > 0.8)).then(X2), "warning", "filled"),
        ("binary", pl.when((Y == 1) | (X1 < 0.8)).then(X2), "warning", "blank"),
        ("classes", pl.when((Y.abs() > 1) & (X1 > 0)).then(X2), "warning", "filled"),
        ("number", pl.when((Y > 0.5) & (X1 > 0)).then(X2), "warning", "filled"),
        ("binary", pl.when(X1 > 1.3).then(1 - Y).otherwise(Y), "warning", "agrees"),
        ("classes", pl.format("k{}", pl.when(X1 > 0.9).then(Y.reverse()).otherwise(Y)), "warning", "agrees"),
        ("classes", Y % 2, "warning", "derived"),
        ("number", Y > 0, "warning", "derived"),
    ],
)
def test_each_way_of_giving_the_target_away_is_named_and_drawn(target, proxy, severity, kind):
    (finding,) = found(with_proxy(target, proxy))
    assert (finding.severity, finding.details["kind"], finding.columns) == (severity, kind, ("p",))
    assert finding.examples
    for series in finding.charts[0].series:
        assert 2 <= len(series.x) == len(series.y) <= 200
        assert np.isfinite(series.y).all()


def test_the_chart_of_a_recoding_shows_one_class_for_each_value():
    (finding,) = found(with_proxy("binary", pl.format("k{}", Y)))
    shares = {each.name: dict(zip(each.x, each.y, strict=True)) for each in finding.charts[0].series}
    assert shares == {"0": {"k0": 1, "k1": 0}, "1": {"k0": 0, "k1": 1}}


def test_a_binary_feature_is_quiet_if_it_agrees_loosely_or_as_many_others_do():
    assert not found(with_proxy("binary", pl.when(X1 > 0.8).then(1 - Y).otherwise(Y)))
    flips = np.random.default_rng(1).random((5, 1_000)) < 0.1
    votes = {f"vote{number}": (Y + pl.Series(each).cast(int)) % 2 for number, each in enumerate(flips)}
    assert not found(with_proxy("binary", X1).with_columns(**votes))


def test_a_dozen_filled_cells_suffice_among_columns_without_blanks():
    table = noise(200, 30).with_columns(y=NOISE[:200])
    is_filled = Y.gt(Y.median()) & (pl.int_range(pl.len()) % 6 == 0)
    assert told(at_random(table.with_columns(p=pl.when(is_filled).then(X1)))) == [("warning", "filled", "p")]


def test_blanks_count_by_the_row_only_where_they_are_scattered_over_the_groups():
    table = entities(count=30).with_columns(y=pl.col("who") % 5 > 0)
    scattered = pl.Series(np.random.default_rng(0).random(len(table)) < 0.4)
    by_row, by_group = (
        at_random(table.with_columns(p=pl.when(Y & is_filled).then(1.5)))
        for is_filled in (scattered, pl.col("who") < 14)
    )
    assert told(by_row, group="who") == [("warning", "filled", "p")]
    assert not found(by_group, group="who")


def test_blanks_at_random_are_quiet():
    shares = np.geomspace(0.01, 0.9, 60)
    table = noise(300, 60)
    table = table.with_columns(
        pl.when(pl.Series(np.random.default_rng(number).random(300) < share)).then(f"x{number}")
        for number, share in enumerate(shares)
    )
    for target in (NOISE[:300], NOISE[:300] > 1, NOISE[:300].round()):
        assert not found(at_random(table.with_columns(y=target)))


def test_a_sum_of_two_is_an_error():
    (finding,) = found(with_proxy("number", (Y - X1) / 3))
    assert (finding.severity, finding.columns) == ("error", ("x1", "p"))
    assert finding.charts[0].series[0].x == pytest.approx(finding.charts[0].series[0].y)


def test_two_series_that_only_rise_together_are_a_warning():
    table = noise(200).with_columns(y=(X0.abs() + X2.cum_sum().abs()).cum_sum(), p=X1.abs().cum_sum())
    assert told(at_random(table)) == [("warning", "order", "p")]


def test_a_rounded_logarithm_is_still_a_formula():
    assert told(with_proxy("number", (Y + 6).log().round(3))) == [("error", "determines", "p")]


def test_a_timestamp_does_not_determine_a_label_that_changes_slowly():
    table = noise(15_000).with_columns(t=pl.int_range(pl.len()) * 0.25, y=pl.int_range(pl.len()) // 470 % 2)
    assert not found(at_random(table))


def test_a_column_of_distinct_words_determines_nothing():
    assert not found(with_proxy("binary", pl.format("word {}", X1)))


@pytest.mark.parametrize("options", [{"group": "patient"}, {}], ids=["declared", "undeclared"])
def test_what_is_fixed_within_a_group_does_not_determine_the_groups_label(options):
    random, table = np.random.default_rng(2), entities(count=60)
    table = table.with_columns(y=random.integers(2, size=60)[table["who"]], height=random.random(60)[table["who"]])
    assert not found(at_random(table.rename({"who": "patient"})), **options)


def test_test_rows_are_never_looked_at():
    assert not found(in_test(with_proxy("binary", X1), p=Y))
    assert told(in_test(with_proxy("binary", Y), p=X1)) == [("error", "determines", "p")]


def test_validation_labels_in_another_spelling_do_not_hide_a_proxy():
    table = in_test(with_proxy("binary", Y).with_columns(pl.format("k{}", Y)), y=Y + ".")
    assert told(table.with_columns(pl.col("split").replace("test", "valid"))) == [("error", "determines", "p")]


def test_one_proxy_is_found_among_many_columns_and_few_rows():
    table = noise(100, 1_000).with_columns(y=np.arange(100) % 2)
    assert not found(at_random(table))
    assert told(at_random(table.with_columns(x500=Y + X0 / 20))) == [("error", "determines", "x500")]


def test_an_id_that_follows_the_class_is_a_warning_and_sorted_rows_a_note():
    table = with_proxy("binary", X1).sort("y")
    numbered = table.with_columns(id=pl.format("r{}", pl.int_range(pl.len()))).sort("x2")
    assert [each.severity for each in tables.found("order-leak", numbered, target="y", id="id")] == ["warning"]
    assert [each.severity for each in tables.found("order-leak", table, target="y")] == ["note"]
    assert not tables.found("order-leak", table.sort("x2"), target="y")
