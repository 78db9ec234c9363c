import json
import linecache
import random
import struct
from collections import Counter
from datetime import datetime, timedelta
from hashlib import blake2b
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyRegressor

import leakcheck
from leakcheck.bags import Bag
from leakcheck.baseline.fingerprints import of_rows
from tests.project.samples import (
    CLEAN_TEST,
    DATASET,
    HEADER,
    LEAKY_LOG,
    SECRET,
    TRAIN,
    leaks,
    rules_in,
    table,
    write_split,
)
from tests.support import ROOT, run, run_json

AUDIT = ("audit", "train.csv", "test.csv", "--group", "author", "--baseline", "known.json")


@pytest.fixture
def recorded(write):
    write_split(write, range(20))
    assert run(*AUDIT, "--update-baseline").exit_code == 0


def errors(*arguments):
    return [each for each in run_json(*arguments)["findings"] if each["severity"] == "error"]


def test_known_leaks_pass_and_are_still_shown(recorded):
    result = run(*AUDIT)
    assert result.exit_code == 0
    assert "No new leak" in result.stdout
    assert "group-overlap, 1 error on 20 rows: in the baseline" in result.stdout


def test_mending_ten_and_adding_ten_fails_on_the_new_ten(recorded, write):
    write_split(write, range(10, 30))
    (finding,) = errors(*AUDIT, "--rows", "rows.csv")
    assert (finding["rows"], finding["details"]["in_baseline"]) == (10, 10)
    assert finding["examples"][0]["cells"] == {"author": f"{SECRET}20"}
    assert pl.read_csv("rows.csv").filter(rule="group-overlap")["row"].to_list() == list(range(70, 80))


def test_mending_alone_passes(recorded, write):
    write_split(write, range(5))
    assert run(*AUDIT).exit_code == 0
    write_split(write)
    assert "Mended since the baseline: group-overlap" in run(*AUDIT).stdout


def test_a_second_copy_of_a_known_row_is_new(recorded, write):
    write_split(write, [*range(20), 3])
    assert [each["rows"] for each in errors(*AUDIT)] == [1]


def test_rows_are_known_after_shuffling_with_a_fresh_index(write):
    def save(seed):
        for name, lines in (("train.csv", TRAIN), ("test.csv", CLEAN_TEST + leaks(range(20)) + TRAIN[:5])):
            shuffled = random.Random(seed).sample(lines, len(lines))
            write(name, table([f"{number},{line}" for number, line in enumerate(shuffled)], f",{HEADER}"))

    save(0)
    run(*AUDIT, "--update-baseline")
    before = Path("known.json").read_text()
    save(1)
    assert run(*AUDIT).exit_code == 0
    run(*AUDIT, "--update-baseline", "--memory", "1KB")
    assert Path("known.json").read_text() == before


def test_rows_are_known_in_another_format_with_another_column(write):
    write_split(write)
    write("test.csv", table(CLEAN_TEST + TRAIN[:10]))
    run("audit", "train.csv", "test.csv", "--baseline", "known.json", "--update-baseline")
    frames = {name: pl.read_csv(f"{name}.csv").with_columns(extra=pl.col("score") ** 2) for name in ("train", "test")}
    frames = {name: frame.select(reversed(frame.columns)) for name, frame in frames.items()}
    assert not leakcheck.audit(frames).ok
    assert leakcheck.audit(frames, baseline="known.json").ok


def test_a_lost_column_is_explained(recorded):
    for name in ("train.csv", "test.csv"):
        pl.read_csv(name).drop("score").write_csv(name)
    result = run(*AUDIT)
    assert result.exit_code == 1
    assert "has lost score" in result.stdout


def test_a_warning_that_became_an_error_is_new(write):
    write_split(write, range(20))
    run(*AUDIT, "--severity", "group-overlap=warning", "--update-baseline")
    assert run(*AUDIT).exit_code == 1


def test_a_finding_without_rows_is_known_for_its_own_dataset_only(write):
    for folder in ("a", "b"):
        for name, lines in (("train", TRAIN), ("test", CLEAN_TEST)):
            write(f"{folder}/{name}.csv", table([f"{line},{'nj'[int(line[-1])]}" for line in lines], f"{HEADER},proxy"))
    options = ("--target", "y", "--baseline", "known.json")
    run("audit", "a", *options, "--update-baseline")
    assert run("audit", "./a/", *options).exit_code == 0
    assert rules_in(run_json("audit", "b", *options)) == ["target-proxy"]


def test_updating_keeps_other_checks_and_rules_that_did_not_run(recorded, write):
    write_split(write, range(30, 40), "other/")
    run("audit", "other", *AUDIT[3:], "--update-baseline")
    run(*AUDIT, "--select", "duplicates", "--update-baseline")
    assert run(*AUDIT).exit_code == run("audit", "other", *AUDIT[3:]).exit_code == 0


def test_the_command_line_and_the_configuration_share_a_baseline(recorded, write, monkeypatch):
    before = Path("known.json").read_text()
    write("leakcheck.toml", 'baseline = "known.json"\n' + DATASET)
    monkeypatch.chdir(Path(write("src/keep", "")).parent)
    assert run("audit").exit_code == run("audit", "--update-baseline").exit_code == 0
    assert Path("../known.json").read_text() == before


def test_the_file_has_a_format_and_no_cell(recorded):
    text = Path("known.json").read_text()
    assert json.loads(text)["leakcheck-baseline"] == 1
    assert not [cell for line in leaks(range(20)) for cell in line.split(",")[:3] if cell in text]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ('{"leakcheck-baseline": 2}', "Upgrade leakcheck"),
        ("<<<<<<< HEAD\n", "merge conflict"),
        ("[1]", "not a leakcheck baseline"),
        ('{"leakcheck-baseline": 1, "findings": [3]}', "damaged"),
        (table(TRAIN), "not a leakcheck baseline"),
    ],
)
def test_another_file_is_refused_and_never_overwritten(write, content, says):
    write_split(write, range(5))
    write("known.json", content)
    for extra in ((), ("--update-baseline",)):
        result = run(*AUDIT, *extra)
        assert (result.exit_code, says in result.stderr) == (2, True)
    assert Path("known.json").read_text() == content


def test_no_output_replaces_the_baseline(recorded):
    assert run(*AUDIT, "--html", "known.json").exit_code == 2
    assert run(*AUDIT).exit_code == 0


def test_the_baseline_must_exist_and_be_named(write):
    write_split(write)
    assert "--update-baseline" in run(*AUDIT).stderr
    assert "needs --baseline" in run(*AUDIT[:3], "--update-baseline").stderr


def test_a_further_look_at_test_is_new(write):
    write("log.csv", LEAKY_LOG)
    command = ("logs", "log.csv", "--baseline", "known.json", "--budget", "3")
    assert run(*command, "--update-baseline").exit_code == run(*command).exit_code == 0
    name, setting, rest = LEAKY_LOG.splitlines()[1].split(",", 2)
    write("log.csv", f"{LEAKY_LOG}{name}-more,{setting}77,{rest}\n")
    assert {each["rule"]: each["rows"] for each in errors(*command)}["test-reuse"] == 1


def test_a_known_fit_stays_known_when_its_line_moves(write):
    script = (ROOT / "examples/scaling/leaky.py").read_text()

    def guarded(text, **options):
        path = Path(write("train.py", text)).absolute()
        with leakcheck.guard(baseline="known.json", name="training", **options) as guard:
            exec(compile(text, path, "exec"), {"__name__": "__main__"})
        return guard.report

    assert guarded(script, update_baseline=True).accepted
    linecache.clearcache()
    assert guarded("\n\n" + script).accepted
    linecache.clearcache()
    with pytest.raises(leakcheck.LeakError):
        guarded(script.replace("fit_transform(", "fit_transform( "))


def specified(cells):
    """The hash, as docs/configuration.md words it."""

    def digest(message):
        return blake2b(message, digest_size=8).digest()

    def encoded(cell):
        if cell is None:
            return b"\xff" * 8
        if isinstance(cell, list):
            return digest(b"".join(struct.pack(">d", each) for each in cell))
        if isinstance(cell, str):
            return digest(cell.encode())
        if isinstance(cell, datetime):
            cell = (cell - datetime(1970, 1, 1)) // timedelta(microseconds=1)
        return struct.pack(">d", cell or 0.0)

    return int.from_bytes(digest(b"".join(map(encoded, cells))))


numbers = st.floats(allow_nan=False)
words = st.text(st.characters(codec="utf-8")).map("w{}".format)
cells = st.tuples(*(st.none() | each for each in (numbers, words, st.datetimes(), st.lists(numbers, max_size=3))))


@given(st.lists(cells, max_size=5))
def test_the_hash_is_the_specified_one(rows):
    schema = {"a": pl.Float64, "b": pl.String, "c": pl.Datetime("us"), "d": pl.List(pl.Float64)}
    assert of_rows(pl.DataFrame(rows, schema, orient="row"), "abcd").tolist() == list(map(specified, rows))


def test_a_number_hashes_alike_as_text_unless_it_would_lose_digits():
    long = str(2**53 + 1)
    frame = pl.DataFrame({"a": ["2", "-1.5", long, "inf"]})
    assert of_rows(frame, "a").tolist() == [specified([each]) for each in (2.0, -1.5, long, "inf")]


@given(st.lists(st.integers(0, 4)), st.lists(st.integers(0, 4)))
def test_each_recorded_fingerprint_excuses_one_row(present, recorded):
    left, expected = Counter(recorded), []
    for each in present:
        expected.append(left[each] > 0)
        left[each] -= 1
    assert Bag(np.array(recorded, np.uint64)).holds(Bag(np.array(present, np.uint64))).tolist() == expected


def test_a_script_that_fails_leaves_the_baseline_as_it_was(write):
    before = (ROOT / "examples/scaling/leaky.py").read_text()
    command = ("run", "--baseline", "b.json", "--update-baseline")
    assert run(*command, write("train.py", before)).exit_code == 0
    recorded = Path("b.json").read_text()
    assert run(*command, write("train.py", f"1 / 0\n{before}")).exit_code == 2
    assert Path("b.json").read_text() == recorded


def test_no_report_replaces_the_baseline(write):
    write_split(write)
    options = {"baseline": "b.json", "update_baseline": True}
    with leakcheck.guard(**options) as guard:
        DummyRegressor().fit([[1], [2]], [1, 2])
    reports = [
        guard.report,
        leakcheck.audit(["train.csv", "test.csv"], select="splits", **options),
        leakcheck.audit_logs(write("log.csv", LEAKY_LOG), **options),
    ]
    for report in reports:
        with pytest.raises(leakcheck.InputError, match="is an input"):
            report.to_html("b.json")
