"""Every way of giving a split."""

import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, StratifiedKFold, TimeSeriesSplit

import leakcheck
from tests.support import findings, run, run_json

DATA = "id,x\nr0,3.5\nr1,1.25\nr2,8.5\nr3,4.75\n"


def rows(count):
    return "x,z\n" + "1.5,2\n" * count


def npy(values):
    buffer = io.BytesIO()
    np.save(buffer, np.array(values))
    return buffer.getvalue()


def splits_of(*arguments):
    report = run_json("audit", *arguments, "--select", "splits")
    return report["split_source"], report["splits"]


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("stage", "Training,dev,HOLDOUT,test2,dropped", {"train": 1, "validation": 1, "test": 1, "test2": 1}),
        ("is_test", "0,0,1", {"train": 2, "test": 1}),
        ("isTrain", "True,False,False", {"train": 1, "test": 2}),
        ("kfold", "0,1,1,-1", {"train": 1, "fold-0": 1, "fold-1": 2}),
        ("fold", "0.0,2.0,10.0", {"fold-0": 1, "fold-2": 1, "fold-10": 1}),
    ],
)
def test_a_column_is_found_by_its_values_or_name(column, values, expected, write):
    write("d.csv", f"x,{column}\n" + "".join(f"1.5,{value}\n" for value in values.split(",")))
    assert splits_of("d.csv") == ("column", expected)


@pytest.mark.parametrize(
    ("column", "values"), [("mode", "train,bus,car,air,train"), ("is_valid", "1,0,1,1,1"), ("test", "0,1,0,1,1")]
)
def test_an_ordinary_column_is_no_split(column, values, write):
    write("d.csv", f"x,{column}\n" + "".join(f"1.5,{value}\n" for value in values.split(",")))
    assert splits_of("d.csv") == ("simulated", {"train": 4, "test": 1})


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"train.csv": 3, "valid.csv": 2, "test.csv": 1}, "test.csv valid.csv train.csv"),
        ({"a.csv": 2, "b.csv": 1, "c.csv": 2, "d.csv": 1}, "train=a.csv train=b.csv dev=c.csv test=d.csv"),
        ({"a1.csv": 2, "a2.csv": 1, "c.csv": 2, "d.csv": 1}, "train=a*.csv val=c.csv test=d.csv"),
        (
            {
                "d/train-00000-of-00002.csv": 2,
                "d/train-00001-of-00002.csv": 1,
                "d/val.csv": 2,
                "d/test.csv": 1,
                "d/latest.csv": 9,
            },
            "d",
        ),
        ({"d/train/a.csv": 2, "d/train/test_b.csv": 1, "d/dev/a.csv": 2, "d/split=test/a.csv": 1}, "d"),
    ],
)
def test_files_are_named_for_their_splits(files, arguments, write):
    for name, count in files.items():
        write(name, rows(count))
    assert splits_of(*arguments.split()) == ("files", {"train": 3, "validation": 2, "test": 1})


def test_folds_beside_a_test_file_get_both_audits(write):
    write("train.csv", "who,kfold\na,0\na,1\nb,1\n")
    write("test.csv", "who\nb\n")
    report = run_json("audit", "train.csv", "test.csv", "--group", "who", "--select", "group-overlap")
    assert [each["splits"] for each in report["findings"]] == [
        ["train", "fold-0"],
        ["train", "fold-1"],
        ["train", "test"],
    ]


def test_a_stale_split_column_does_not_move_rows_between_files(write):
    write("train.csv", "who,split\na,train\nb,test\n")
    write("test.csv", "who,split\na,train\nb,test\n")
    report = run_json("audit", "train.csv", "test.csv", "--group", "who", "--select", "group-overlap")
    assert report["findings"][0]["rows"] == 2


def test_labels_are_joined_to_features_and_never_stacked(write):
    for name, text in {"X_train": rows(3), "y_train": "y\n0\n1\n0\n", "X_test": rows(1), "y_test": "y\n1\n"}.items():
        write(f"d/{name}.csv", text)
    assert splits_of("d", "--target", "y") == ("files", {"train": 3, "test": 1})


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"s.csv": "split\ntrain\ntrain\ntest\ntrain\n"}, "--split-file s.csv"),
        ({"s.txt": "train\ntrain\ntest\ntrain\n"}, "--split-file s.txt"),
        ({"s.csv": "id;Split\nr2;test\nr0;train\nr1;train\nr3;train\n"}, "--id id --split-file s.csv"),
        ({"s.csv": "id,split\nr3,train\nr2,test\nr0,train\nr1,train\n"}, "--split-file s.csv"),
        ({"s.txt": "r3 train\nr2 test\nr0 train\nr1 train\n"}, "--id id --split-file s.txt"),
        ({"a.txt": "r0\nr1\nr3\n", "b.txt": "id\nr2"}, "--id id --split-file train=a.txt --split-file test=b.txt"),
        ({"train.txt": "0\n1\n3\n", "test.txt": "2\n"}, "--split-file train.txt --split-file test.txt"),
        (
            {"a.json": '["r0", "r1", "r3"]', "b.json": '["r2"]'},
            "--id id --split-file train=a.json --split-file test=b.json",
        ),
        ({"s.json": json.dumps({"train": [0, 1, 3], "test": [2]})}, "--split-file s.json"),
        (
            {"s.json": json.dumps({"r2": "test", "r0": "train", "r1": "train", "r3": "train"})},
            "--id id --split-file s.json",
        ),
        (
            {"a.npy": npy([0, 1, 3]), "b.npy": npy([False, False, True, False])},
            "--id id --split-file train=a.npy --split-file test=b.npy",
        ),
    ],
)
def test_a_split_file_puts_the_right_row_in_test(files, arguments, write):
    write("d.csv", "id,day\nr0,1\nr1,2\nr2,9\nr3,3\n")
    for name, content in files.items():
        write(name, content)
    report = run_json(
        "audit", "d.csv", "--time", "day", *arguments.split(), "--select", "bad-assignment,temporal-overlap"
    )
    assert (report["split_source"], report["splits"], report["findings"]) == ("split-file", {"train": 3, "test": 1}, [])


@pytest.mark.parametrize(
    ("files", "arguments", "says"),
    [
        ({"d.csv": "a,b\ntrain,train\ntest,test\n"}, "d.csv", "--split"),
        ({"d.csv": "x,part\n1.5,A\n2.5,B\n"}, "d.csv --split part", "'A'"),
        ({"a.csv": DATA, "b.csv": DATA}, "a.csv b.csv", "train=a.csv"),
        ({"train.csv": DATA, "b.csv": DATA}, "train.csv b.csv", "b.csv"),
        ({"d/train_a.csv": DATA, "d/train_b.csv": rows(2), "d/test.csv": DATA}, "d", "not shards"),
        ({"d/X_train.csv": DATA, "d/y_train.csv": "y\n1\n", "d/test.csv": DATA}, "d", "differ in length"),
        ({"d.csv": DATA, "s.csv": "split\ntrain\ntest\n"}, "d.csv --split-file s.csv", "2 values for 4 data rows"),
        ({"d.csv": DATA, "s.txt": "r0\n"}, "d.csv --split-file test=s.txt", "--id"),
        ({"d.csv": DATA, "s.txt": "q0\n"}, "d.csv --id id --split-file test=s.txt", "none of the data's rows"),
    ],
)
def test_an_unclear_split_is_refused(files, arguments, says, write):
    for name, content in files.items():
        write(name, content)
    result = run("audit", *arguments.split())
    assert result.exit_code == 2
    assert says in result.stderr


def test_no_split_is_said_first_and_is_no_pass(write):
    write("d.csv", "who,x\n" + "".join(f"a{row % 3},{row / 7}\n" for row in range(30)))
    result = run("audit", "d.csv", "--group", "who")
    assert result.exit_code == 0
    assert result.stdout.startswith("No split found")
    assert "warning[group-overlap]" in result.stdout
    assert "leakcheck split d.csv --group who -o fixed.csv" in result.stdout
    assert not leakcheck.audit("d.csv", group="who").ok


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {"who": random.integers(0, 40, 120), "day": range(120), "x": random.random(120), "y": [0, 1] * 60}
    )


@pytest.mark.parametrize(
    "splitter", [KFold(4), StratifiedKFold(3), ShuffleSplit(6, train_size=0.3, random_state=0), GroupKFold(4)]
)
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_audit_cv_counts_each_fold_of_a_splitter(splitter, frame):
    report = leakcheck.audit_cv(splitter, frame, group="who", target="y", select="groups,bad-assignment")
    counts = [frame.who[test].isin(frame.who[train]).sum() for train, test in splitter.split(frame, frame.y, frame.who)]
    assert {each.splits[1]: each.rows for each in findings(report, "group-overlap")} == {
        f"fold-{number}": count for number, count in enumerate(counts) if count
    }
    assert report.ok == isinstance(splitter, GroupKFold)


def test_audit_cv_tells_forward_chaining_from_k_folds(frame):
    assert leakcheck.audit_cv(TimeSeriesSplit(3), frame, time="day", select="time").ok
    assert not leakcheck.audit_cv(KFold(3), frame, time="day", select="time").ok


def test_audit_cv_takes_arrays_and_lists_of_folds(frame):
    features, y, groups = frame[["x"]].to_numpy(), frame.y, frame.who.tolist()
    assert leakcheck.audit_cv(GroupKFold(3), features, y, groups=groups, select="group-overlap").ok
    report = leakcheck.audit_cv([([0, 1, 2], [2, 3])], features, select="bad-assignment")
    assert [(each.splits, each.rows) for each in report.findings] == [(("train", "fold-0"), 1)]


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, lambda columns: pl.DataFrame(columns).to_arrow()])
def test_rows_come_back_as_the_kind_of_frame_given(convert):
    train, test = convert({"who": ["a", "b"]}), convert({"who": ["c", "b"]})
    listed = leakcheck.audit({"train": train, "test": test}, group="who").rows("group-overlap")
    assert type(listed) is type(train)
    assert pl.DataFrame(listed).rows() == [("group-overlap", "test", "test", 1, "train", "train", 1)]


def test_numpy_pairs_of_features_and_labels():
    features, labels = np.random.default_rng(0).random((100, 4)), np.arange(100) % 2
    report = leakcheck.audit({"train": (features[:80], labels[:80]), "test": (features[77:], labels[77:])}, target="y")
    assert report.rows("duplicate-rows")["match_row"].tolist() == [77, 78, 79]
