import numpy as np
import polars as pl
import pytest

import leakcheck
from tests.support import run
from tests.verifying.tables import impact_of, independent, patients, with_copies

TABLE = with_copies(independent(), 100).with_row_index("id")
TEST = TABLE.filter(split="test").with_columns(
    guess=pl.when(pl.col("id") >= 400).then("y").otherwise((pl.col("a") > 1).cast(int))
)
CHANCE = TEST["guess"] * 0.6 + 0.2
FILES = {
    "a column": TEST.select(prediction="guess").write_csv(),
    "no header": TEST.select("guess").write_csv(include_header=False),
    "any header": TEST.select(my_model="guess").write_csv(),
    "floats": TEST.select(pl.col("guess") * 1.0).write_csv(include_header=False),
    "by id": TEST.select("id", y="guess").reverse().write_csv(),
    "beside the truth": TEST.select("y", y_pred="guess").write_csv(),
    "every row": TABLE.join(TEST["id", "guess"], on="id", how="left").sort("id")["split", "guess"].write_csv(),
    "probabilities": pl.DataFrame({"p": CHANCE}).write_csv(),
    "one for each class": pl.DataFrame({"1": CHANCE, "0": 1 - CHANCE}).write_csv(),
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_scores(write, form):
    impact = impact_of(TABLE, predictions=write("p.csv", FILES[form]))
    is_right = (TEST["guess"] == TEST["y"]).to_numpy()
    assert impact["as_split"] == pytest.approx(is_right.mean())
    assert impact["leak_free"] == pytest.approx(is_right[:-100].mean())
    assert (impact["rows"]["leaked"]["as_split"], impact["conclusion"], impact["models"]) == (1, "inflated", [])


@pytest.mark.parametrize(
    "given", [TEST["guess"], TEST["guess"].to_list(), TEST["guess"].to_pandas(), CHANCE.to_numpy()]
)
def test_arrays_are_taken(given):
    assert impact_of(TABLE, predictions=given)["as_split"] == pytest.approx((TEST["guess"] == TEST["y"]).mean())


def test_nothing_is_trained():
    report = leakcheck.verify(TABLE, target="y", predictions=TEST["guess"])
    assert "--predictions" in {each.rule: each.reason for each in report.skipped}["joint-shift"]


def test_with_no_clean_row_it_is_inconclusive():
    table = patients(10, 30)
    impact = impact_of(table, group="patient", predictions=table["y"])
    assert (impact["as_split"], impact["leak_free"]) == (1, None)
    assert "inconclusive" in impact["headline"]


def test_subgroups_are_scored_apart():
    table = independent().with_columns(sex=np.array(["f", "m"] * 200))
    guesses = table.select(pl.when(sex="f").then("y").otherwise(1 - pl.col("y"))).to_series()
    (subgroups,) = impact_of(table, subgroup="sex", predictions=guesses)["subgroups"]
    assert {each["cells"]["sex"]: each["as_split"] for each in subgroups["examples"]} == {"f": 1, "m": 0}


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        ("prediction\n1\n0\n", [], "2 predictions"),
        ("", [], "0 predictions"),
        ("prediction\n" + "cat\n" * len(TEST), [], "'cat'"),
        ("prediction\n" + "2.5\n" * len(TEST), [], "'2.5'"),
        (TEST["id", "guess"].head(9).write_csv(), [], "no prediction for"),
        (pl.concat([TEST, TEST])["id", "guess"].write_csv(), [], "several predictions"),
        (TEST.select(one="guess", other="guess").write_csv(), [], "`prediction`"),
        (FILES["a column"], ["--metric", "roc_auc"], "needs probabilities"),
    ],
    ids=range(8),
)
def test_predictions_that_do_not_fit_are_refused(write, content, flags, words):
    data, predictions = write("data.csv", TABLE.write_csv()), write("p.csv", content)
    result = run("verify", data, "--target", "y", "--predictions", predictions, "--select", "inflated-score", *flags)
    assert result.exit_code == 2
    assert words in result.stderr
