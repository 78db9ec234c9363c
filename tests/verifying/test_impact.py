import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import leakcheck
from leakcheck.progress import listening
from leakcheck.reference import training
from tests.support import only, run, run_json
from tests.verifying.tables import impact_of, independent, patients, split_at, with_copies

pytestmark = pytest.mark.usefixtures("brief_boosting")


def test_a_group_leak_is_measured_and_is_an_error():
    report = leakcheck.verify(patients(), target="y", group="patient", model="knn")
    impact = report.to_dict()["impact"]
    assert impact["as_split"] == 1
    assert 0 < impact["interval"][0] < 0.5 < impact["interval"][1]
    assert (impact["conclusion"], impact["repeats"]) == ("inflated", 3)
    assert only(report, "inflated-score").severity == "error"
    assert report.headline.startswith(f"accuracy 1.00 as split, {impact['leak_free']:.2f} leak-free; the leak is worth")
    assert len(impact["models"]) == 5
    assert all(title in str(report) for title in ("by model", "by cause", "leaked and clean", "by depth"))


def test_a_grouped_split_holds():
    impact = impact_of(patients(60, by_group=True), group="patient")
    assert (impact["conclusion"], impact["inflation"]) == ("holds", 0)


def test_a_gap_that_is_zero_by_construction_is_not_shown_as_measured():
    options = {"target": "y", "group": "patient", "model": "knn", "select": "inflated-score"}
    report = leakcheck.verify(patients(60, by_group=True), **options)
    assert not report.to_dict()["impact"]["measured"]
    assert "there is no gap to measure" in report.headline
    assert "worth" not in report.headline
    assert report.tables[0].header == ["model", "as split"]
    assert leakcheck.verify(patients(), **options).to_dict()["impact"]["measured"]


@pytest.mark.parametrize(("groups", "rows_each"), [(24, 2), (8, 60)])
def test_too_few_rows_or_groups_are_inconclusive(groups, rows_each):
    report = leakcheck.verify(patients(groups, rows_each, by_group=True), target="y", group="patient")
    assert "inconclusive" in report.headline
    assert "inflated-score" not in report.passed


def test_no_split_holds_while_an_error_remains():
    table = independent().with_columns(answer=pl.col("y") * 2)
    impact = impact_of(table, select="target")
    assert impact["conclusion"] == "leaks"
    assert impact["headline"].endswith("what it adds to this score is inconclusive.")


def test_a_leak_that_is_worth_nothing_is_still_a_leak():
    table = independent().with_columns(shop=np.arange(400) % 50)
    report = leakcheck.verify(table, target="y", group="shop", select="inflated-score", model="linear")
    assert not report.findings
    assert report.to_dict()["impact"]["conclusion"] == "leaks"


def test_data_with_no_split_gets_a_warning_and_never_holds():
    report = leakcheck.verify(patients().drop("split"), target="y", group="patient", model="knn")
    assert only(report, "inflated-score").severity == "warning"
    assert impact_of(independent().drop("split"))["conclusion"] == "inconclusive"


def test_the_gap_goes_to_the_cause_that_earns_it():
    table = with_copies(independent().with_columns(shop=np.arange(400) % 50), 150)
    impact = impact_of(table, group="shop")
    worth = {each["rule"]: each["inflation"] for each in impact["causes"]}
    assert worth["duplicate-rows"] > 0.1 > abs(worth["group-overlap"])
    assert sum(worth.values()) == pytest.approx(impact["inflation"])


def test_leaked_rows_score_above_clean_ones():
    rows = impact_of(with_copies(independent(), 100))["rows"]
    assert (rows["leaked"]["rows"], rows["leaked"]["as_split"]) == (100, 1)
    assert max(rows["leaked"]["leak_free"], rows["clean"]["as_split"]) < 0.85


def test_folds_are_pooled():
    table = patients().drop("split").with_columns(fold=np.arange(320) % 4)
    impact = impact_of(table, group="patient")
    assert (impact["rows"]["leaked"]["rows"], impact["training_rows"], impact["conclusion"]) == (320, 240, "inflated")


def test_a_time_leak_is_said_to_include_drift():
    random, day = np.random.default_rng(0), np.arange(400)
    table = pl.DataFrame({"day": day, "rate": day + random.normal(size=400), "y": np.sin(day / 8)})
    impact = impact_of(table.with_columns(split=split_at(random.random(400))), time="day")
    assert impact["conclusion"] == "inflated"
    assert "Drift" in impact["headline"]


def test_a_loss_is_inflated_in_the_same_direction():
    impact = impact_of(patients(), group="patient", metric="neg_mean_absolute_error")
    assert impact["leak_free"] < impact["as_split"] <= 0 < impact["inflation"]


def test_a_sample_keeps_copies_together_and_is_declared(monkeypatch):
    monkeypatch.setattr(training, "MOST_ROWS", 1000)
    table = with_copies(independent(6000), 1500)
    activities = []
    with listening(activities.append):
        report = leakcheck.verify(table, target="y", model="knn", select="inflated-score")
    impact = report.to_dict()["impact"]
    assert 900 < impact["sampled_rows"] <= 1000
    assert impact["rows"]["leaked"]["as_split"] == 1
    assert any("of the 7,500 rows" in each for each in report.assumptions)
    assert any(each.startswith("Fitting") for each in activities)


def test_the_depth_curve_reads_no_test_row():
    table = independent()
    flipped = table.with_columns(y=pl.when(split="test").then(1 - pl.col("y")).otherwise("y"))
    depth = impact_of(table)["depth"]
    assert depth == impact_of(flipped)["depth"]
    assert depth["train"][-1] == 1 > depth["as_split"][-1]


def test_spilling_changes_nothing():
    assert impact_of(patients(), group="patient") == impact_of(patients(), group="patient", memory="1KB")


def test_the_users_estimator_scores_as_scikit_learn_scores_it():
    table = patients().with_columns(pl.col("y").replace_strict({0: "well", 1: "ill"})).to_pandas()
    train, test = (table[table.split == name] for name in ("train", "test"))
    estimator = KNeighborsClassifier(15)
    impact = impact_of(table, group="patient", estimator=estimator)
    assert not hasattr(estimator, "classes_")
    expected = estimator.fit(train[["a", "b", "c"]], train.y).score(test[["a", "b", "c"]], test.y)
    assert (impact["model"], impact["as_split"]) == ("KNeighborsClassifier", pytest.approx(expected))


def test_the_estimator_settles_the_task_and_may_give_margins():
    assert impact_of(independent(), estimator=Ridge())["metric"] == "r2"
    assert impact_of(independent(), estimator=LinearSVC(), metric="roc_auc")["as_split"] > 0.7


@pytest.mark.parametrize("estimator", [None, make_pipeline(TfidfVectorizer(), LogisticRegression(C=100))])
def test_text_is_learned(estimator):
    table, random = patients(), np.random.default_rng(0)
    texts = [
        " ".join([f"habit{each}", *(f"w{word}" for word in random.integers(0, 30, 6))]) for each in table["patient"]
    ]
    table = table.drop("a", "b", "c").with_columns(text=pl.Series(texts))
    impact = impact_of(table, group="patient", estimator=estimator)
    assert impact["model"] == ("LogisticRegression" if estimator else "linear model")
    assert impact["conclusion"] == "inflated"


def test_images_are_learned_from_their_pixels(tmp_path):
    image, table, random = pytest.importorskip("PIL.Image"), patients(30, 5), np.random.default_rng(0)
    looks, paths = random.integers(0, 200, (30, 4, 4)), [str(tmp_path / f"{row}.png") for row in range(len(table))]
    for path, patient in zip(paths, table["patient"], strict=True):
        pixels = np.kron(looks[patient], np.ones((8, 8))) + random.integers(0, 50, (32, 32))
        image.fromarray(pixels.astype(np.uint8)).save(path)
    table = table.drop("a", "b", "c").with_columns(path=pl.Series(paths))
    assert impact_of(table, group="patient", image="path")["conclusion"] == "inflated"


def test_what_split_writes_holds(write):
    roles = ("--target", "y", "--group", "patient")
    assert run("split", write("data.csv", patients(80).drop("split").write_csv()), *roles, "-o", "f.csv").exit_code == 0
    assert run_json("verify", "f.csv", *roles)["impact"]["conclusion"] == "holds"


def test_blanks_unseen_levels_dates_and_vectors_are_all_usable():
    table = independent(200).with_columns(
        pl.when(pl.col("b") > 0).then("b").otherwise(pl.when(pl.col("b") < -2).then(np.inf)),
        pl.when(pl.col("c") < 1.5).then("y"),
        town=pl.when(split="test").then(pl.lit("new")).when(pl.col("d") > 0).then(pl.lit("old")),
        born=pl.date(2000, 1, 1) + pl.duration(days=(pl.col("d") * 99).cast(int)),
        vector=pl.when(pl.col("c") > -1).then(pl.concat_list("c", "d")),
        nothing=pl.lit(None, pl.Float64),
    )
    assert all(each["as_split"] > 0.3 for each in impact_of(table)["models"])


@pytest.mark.parametrize(
    "table", [patients(1, 30).with_columns(y="a"), patients(2, 2), patients().select("patient", "y", "split")]
)
def test_degenerate_data_is_never_said_to_hold(table):
    table = table.with_columns(split=split_at(np.arange(len(table)) % 4 / 4))
    report = leakcheck.verify(table, target="y", group="patient")
    assert "inconclusive" in report.headline
    assert report.exit_code == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "--target"),
        (["--target", "y", "--metric", "acuracy"], "Did you mean 'accuracy'"),
        (["--target", "a", "--metric", "accuracy"], "needs classes"),
        (["--target", "kind", "--metric", "r2"], "needs numbers"),
        (["--target", "kind", "--metric", "f1"], "f1_macro"),
        (["--target", "y", "--tolerance", "-1"], "--tolerance"),
        (["--target", "y", "--model", "knn", "--predictions", "p.csv"], "not both"),
        (["--target", "hidden"], "held-out"),
        (["--target", "same"], "one value"),
    ],
)
def test_bad_options_are_refused(write, flags, words):
    table = independent(60).with_columns(
        kind=np.array(["x", "y", "z"] * 20), hidden=pl.when(split="train").then("y"), same=1
    )
    result = run("verify", write("data.csv", table.write_csv()), *flags)
    assert result.exit_code == 2
    assert words in result.stderr


def test_the_configured_roles_apply_and_redaction_hides_the_subgroups(write):
    write("data.csv", patients().with_columns(ward=np.array(["east", "west"] * 160)).write_csv())
    write("leakcheck.toml", '[[datasets]]\ndata = "data.csv"\ntarget = "y"\ngroup = "patient"\nsubgroup = "ward"')
    flags = ("data.csv", "--model", "knn", "--select", "inflated-score")
    assert "west" in run("verify", *flags).stdout
    for style in ("text", "json"):
        result = run("verify", *flags, "--redact", "--format", style)
        assert (result.exit_code, "west" in result.stdout) == (1, False)


def test_an_estimator_that_fails_is_named():
    with pytest.raises(leakcheck.InputError, match="LogisticRegression failed on the features"):
        impact_of(independent().with_columns(town=np.array(["x", "y"] * 200)), estimator=LogisticRegression())
