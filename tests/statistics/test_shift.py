from functools import partial

import numpy as np
import polars as pl
import pytest

from tests.statistics import tables
from tests.statistics.tables import at_random, entities, held_out, in_test, noise

RULES = "feature-shift,label-shift,unseen-values"
found = partial(tables.found, RULES)
X0, Y = pl.col("x0"), pl.col("y")


def labelled(*labels, rows=1_000, shares=None):
    return at_random(noise(rows).with_columns(y=np.random.default_rng(1).choice(labels, rows, p=shares)))


def told(data, **options):
    return [(finding.rule, *finding.columns) for finding in found(data, **options)]


@pytest.mark.parametrize("change", [X0 + 0.5, X0 * 3, pl.when(pl.col("x1") < 0.5).then(X0), pl.lit(0.0), pl.lit(None)])
def test_only_the_changed_feature_is_named(change):
    assert told(in_test(at_random(noise()), x0=change)) == [("feature-shift", "x0")]


def test_random_splits_are_quiet():
    assert not [seed for seed in range(20) if found(at_random(entities(rows=300, effect=0), seed), target="x0")]


def test_a_significant_but_small_shift_is_quiet():
    assert not found(in_test(at_random(noise(100_000)), x0=X0 + 0.1))


def test_the_size_is_close_to_the_exact_distance():
    from scipy.stats import ks_2samp

    table = in_test(at_random(noise(5_000)), x0=X0 + 0.7)
    (finding,) = found(table)
    exact = ks_2samp(*(table.filter(split=name)["x0"] for name in ("train", "test"))).statistic
    assert exact - 0.03 < finding.details["size"] <= exact
    assert [sum(each.y) for each in finding.charts[0].series] == pytest.approx([1, 1], abs=0.011)  # less the far tails


@pytest.mark.parametrize("options", [{"group": "who"}, {}], ids=["declared", "undeclared"])
def test_splits_by_group_are_quiet(options):
    for seed in range(8):
        table = held_out(entities(count=30, rows=3_000, effect=2, seed=seed), pl.col("who") % 5 == 0)
        assert not found(
            table.select(pl.exclude("who"), pl.format("p{}", "who").alias("patient")).rename(
                {"patient": "who"} if options else {}
            ),
            **options,
        )


def test_a_real_shift_is_found_on_a_split_by_group():
    table = held_out(entities(count=300, rows=3_000), pl.col("who") % 5 == 0)
    assert told(in_test(table, x0=X0 + 1.2), group="who") == [("feature-shift", "x0")]


def test_a_slowly_wandering_series_is_not_counted_row_by_row():
    wandering = np.repeat(np.random.default_rng(3).normal(size=40), 100)
    table = held_out(noise(4_000).with_columns(x0=X0 / 10 + wandering, t=np.arange(4_000)), pl.col("t") >= 3_200)
    assert told(table, exclude="t") == [("feature-shift", "x0")]
    assert not found(table, time="t")


def test_only_the_shifted_fold_is_named_among_many_columns():
    fold = np.arange(2_000) % 10
    table = noise(2_000, 300).with_columns(x7=pl.col("x7") + (fold == 3), fold=fold)
    assert [(each.splits, each.columns) for each in found(table, split="fold")] == [(("train", "fold-3"), ("x7",))]


def test_a_rare_class_that_is_multiplied_is_a_label_shift():
    table = labelled("no", "yes", rows=10_000, shares=[0.99, 0.01])
    assert not found(table, target="y")
    assert told(in_test(table, y=pl.when(X0 > 1.7).then(pl.lit("yes")).otherwise(Y)), target="y") == [
        ("label-shift", "y")
    ]


def test_a_regression_target_can_shift_and_may_be_withheld():
    table = at_random(noise())
    assert told(in_test(table, x0=X0 + 0.5), target="x0") == [("label-shift", "x0")]
    assert not found(in_test(table, x0=pl.lit(None)), target="x0")


@pytest.mark.parametrize("spelling", [Y + ".", Y.str.to_uppercase(), Y.str.replace(" ", "_"), "'" + Y + "'"])
@pytest.mark.parametrize("options", [{"target": "y"}, {}], ids=["target", "feature"])
def test_another_spelling_is_named_as_that_and_not_as_shift(spelling, options):
    table = in_test(labelled("low pay", "high pay"), y=spelling)
    (finding,) = tables.found("shift", table, **options)
    assert (finding.rule, finding.rows) == ("unseen-values", len(table.filter(split="test")))
    assert "only in spelling" in finding.message
    assert finding.examples[0].subject.cells["y"] != finding.examples[0].partner.cells["y"]


def test_a_shift_is_still_found_behind_another_spelling():
    table = in_test(labelled("a", "b"), y=pl.when(X0 > 0).then(pl.lit("a")).otherwise(Y) + ".")
    assert sorted(told(table, target="y")) == [("label-shift", "y"), ("unseen-values", "y")]


def test_one_misspelled_label_is_named():
    table = pl.DataFrame({"x": [1.5, 2.5, 3.5], "y": ["cat", "dog", "Cat"], "split": ["train", "train", "test"]})
    assert [(each.rows, each.details) for each in found(table, target="y")] == [(1, {"other_spellings": 1})]


def test_a_sign_is_no_matter_of_spelling():
    (finding,) = tables.found("unseen-values", in_test(labelled("A+", "B+"), y=Y.str.replace("+", "-", literal=True)))
    assert finding.details["other_spellings"] == 0


def test_a_long_tail_brings_new_values_by_chance_but_a_new_common_one_does_not():
    table = labelled(*(f"k{number}" for number in range(400)), shares=(tail := 1 / np.arange(1, 401)) / tail.sum())
    assert not found(table)
    changed = in_test(table, y=pl.when(X0 > 0).then(pl.lit("new")).otherwise(Y))
    assert tables.columns_found("unseen-values", changed) == ["y"]


def test_a_class_with_a_few_rows_in_test_is_thin():
    table = held_out(noise(100).with_columns(y=pl.Series(["a"] * 88 + ["b"] * 12)), np.arange(100) % 5 == 0)
    assert [(each.splits, each.rows) for each in tables.found("thin-subgroup", table, target="y")] == [(("test",), 2)]
