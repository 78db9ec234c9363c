import csv
import json
import shlex
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import leakcheck
from tests.splitting.making import leaks, table
from tests.support import run, run_json

ODD_CELLS = [
    "007",
    "12345678901234567890123",
    "1.50",
    "1e3",
    " padded ",
    "NA",
    "=1+1",
    'a "b", c',
    "two\nlines",
    "é",
    "",
]


@pytest.fixture
def data(write):
    return write("data.csv", table().write_csv())


def records(path, **dialect):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, **dialect))


@pytest.mark.parametrize(("name", "separator"), [("fixed.csv", ","), ("fixed.tsv", "\t")])
def test_values_and_order_are_unchanged(write, name, separator):
    rows = [["n", "cell"], *([f"{number:05}", ODD_CELLS[number % len(ODD_CELLS)]] for number in range(30_000))]
    with Path("data.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    assert run("split", "data.csv", "-o", name, "--memory", "1KB").exit_code == 0
    assert [row[:-1] for row in records(name, delimiter=separator)] == rows


@pytest.mark.parametrize(("name", "read"), [("fixed.parquet", pl.read_parquet), ("fixed.arrow", pl.read_ipc)])
def test_types_are_unchanged(write, name, read):
    frame = table().with_columns(
        big=pl.col("id") + 2**60,
        pair=pl.concat_list("a", "b"),
        kind=pl.col("y").cast(pl.String).cast(pl.Categorical),
        when=date(2020, 1, 1),
    )
    frame.write_parquet("data.parquet")
    assert run("split", "data.parquet", "-o", name).exit_code == 0
    assert read(name).drop("split").schema == frame.schema
    assert read(name).drop("split").equals(frame)
    assert "Write a .parquet file" in run("split", "data.parquet", "-o", "fixed.csv").stderr
    assert sorted(path.name for path in Path().iterdir()) == ["data.parquet", name]


@pytest.mark.parametrize("old", ["", '"split": "train", '])
def test_json_lines_keep_their_spelling(write, old):
    members = [
        f'"n": {number}, "x": {number}.50' if number % 2 else f'"n": {number}, "x": 1, "s": "}}, "'
        for number in range(20)
    ]
    write("data.jsonl", "".join(f"{{{old}{each}}}\n\n" for each in members))
    run("split", "data.jsonl", "-o", "fixed.jsonl")
    run("split", "data.jsonl", "-o", "fixed.json")
    lines = Path("fixed.jsonl").read_text().splitlines()
    assert [line.rpartition(', "split": ')[0] for line in lines] == ["{" + each for each in members]
    assert json.loads(Path("fixed.json").read_text()) == [json.loads(line) for line in lines]


@pytest.mark.parametrize("layout", ["files", "split", "is_test", "kfold"])
def test_the_remedy_that_audit_prints_works(write, layout):
    frame, number = table(), pl.col("id") % 5
    if layout == "files":
        given = [write("train.csv", frame[:500].write_csv()), write("test.csv", frame[500:].write_csv())]
    else:
        old = {"split": number.replace_strict({0: "test"}, default="train"), "is_test": number == 0, "kfold": number}
        given = [write("data.csv", frame.with_columns(old[layout].alias(layout)).write_csv())]
    remedy = run_json("audit", *given, "--group", "author")["remedy"]
    summary = run_json(*shlex.split(remedy)[1:])
    assert pl.read_csv("fixed.csv").drop(summary["column"]).equals(frame)
    assert run(*shlex.split(summary["audit"])[1:]).exit_code == 0


def test_files_that_each_count_from_zero_pass_the_audit_when_stacked(write):
    write("train.csv", table(400).write_csv())
    write("test.csv", table(100, seed=1).sample(fraction=1, shuffle=True, seed=0).write_csv())
    run("split", "train.csv", "test.csv", "--id", "id", "-o", "fixed.csv")
    assert leaks("fixed.csv", id="id") == []


def test_a_column_that_only_bears_the_name_is_kept(write):
    write("data.csv", table().with_columns(fold=pl.lit("helix")).write_csv())
    assert run_json("split", "data.csv", "--folds", 3, "-o", "fixed.csv")["column"] == "cv_fold"
    assert len(run_json("audit", "fixed.csv")["splits"]) == 3


def test_folds_beside_a_test_set_in_time_order(data):
    options = ["--time", "day", "--gap", 2, "--folds", 4, "--test", "20%"]
    summary = run_json("split", data, *options, "-o", "fixed.csv")
    assert list(summary["splits"]) == ["fold-0", "fold-1", "fold-2", "fold-3", "test"]
    assert summary["dropped"] == summary["causes"]["gap"] > 0
    assert summary["audit"].endswith("--cv forward")
    assert leaks("fixed.csv", time="day", gap=2, cv="forward") == []


def test_it_says_how_many_rows_were_dropped_and_why(data):
    result = run("split", data, "--group", "author", "--time", "day", "-o", "fixed.csv")
    count = (pl.read_csv("fixed.csv")["split"] == "dropped").sum()
    assert f"{count}  linked to another split (group-overlap on author)" in result.stdout


def test_redaction_hides_the_times(data):
    arguments = ["split", data, "--time", "day", "-o", "fixed.csv", "--force"]
    assert run_json(*arguments)["periods"]["train"][0] == "0"
    assert run_json(*arguments, "--redact")["periods"] == {}


def test_nothing_is_overwritten_without_force_and_an_input_never(data, write):
    write("fixed.csv", "mine")
    assert "--force" in run("split", data, "-o", "fixed.csv").stderr
    assert Path("fixed.csv").read_text() == "mine"
    assert run("split", data, "-o", "fixed.csv", "--force").exit_code == 0
    assert "is an input" in run("split", data, "-o", data, "--force").stderr
    assert Path(data).read_text() == table().write_csv()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--test 20", "such as 0.2 or 20%"),
        ("--test nan", "such as 0.2 or 20%"),
        ("--test 0.6 --validation 0.4", "leaves no training rows"),
        ("--test 0 --validation 0", "nothing to split off"),
        ("--folds 1", "from 2 to"),
        ("--folds 3 --validation 0.1", "does not go with"),
        ("--repair --test 0.2", "does not go with"),
        ("--group autor", "Did you mean 'author'"),
        ("-o fixed.pdf", "which format"),
    ],
)
def test_bad_options_are_refused(data, options, words):
    result = run("split", data, "-o", "fixed.csv", *options.split())
    assert (result.exit_code, words in result.stderr) == (2, True)
    assert [path.name for path in Path().iterdir()] == [data]


def test_pandas_comes_back_with_its_index_and_types():
    frame = table().to_pandas().astype({"author": "category"}).set_axis([7] * 600)
    result = leakcheck.split(frame, group="author", target=frame["y"].to_numpy())
    pd.testing.assert_frame_equal(result.drop(columns="split"), frame)
    assert "split" not in frame


def test_other_tables_come_back_as_their_own_kind():
    frame = table()
    labels = leakcheck.split(frame)["split"].to_list()
    assert leakcheck.split(frame.to_arrow())["split"].to_pylist() == labels
    assert leakcheck.split(frame.lazy()).collect()["split"].to_list() == labels
    array = leakcheck.split(frame.to_numpy(), group=frame["author"].to_numpy())
    assert np.array_equal(array[:, :-1], frame.to_numpy())
