"""The command as a user meets it: its output, its exit status and its refusals."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import run, run_json

LEAKY = (
    'author,date,note,split\nann,2024-01-01,"two\nlines",train\n\nbo,2024-01-02,x,train\n'
    "bo,2024-02-01,y,test\ncy,2024-02-02,z,test\n"
)


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "leakcheck", *arguments], capture_output=True, text=True
    )
    assert done.returncode in (0, 1), done.stderr[-500:]
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_no_data_library():
    assert not imported_by("--help") & {"polars", "numpy", "pandas", "scipy", "sklearn", "pyarrow"}


def test_a_plain_audit_imports_no_slow_library(write):
    write("d.csv", LEAKY)
    imported = imported_by("audit", "d.csv", "--group", "author", "--time", "date")
    assert "polars" in imported
    assert not imported & {"pandas", "scipy", "sklearn", "pyarrow", "jinja2", "networkx"}


def test_the_text_gives_the_verdict_an_example_the_fix_and_the_rest(write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    write("d.csv", LEAKY)
    result = run("audit", "d.csv", "--group", "author", "--select", "group-overlap,bad-assignment,temporal-gap")
    assert result.exit_code == 1
    assert result.stderr == ""
    assert result.stdout == (
        "Leak found: 1 of 2 test rows (50%) is affected\n"
        "d.csv · 2 train and 2 test rows · 1 error\n\n"
        "error[group-overlap]: 1 of 2 test rows (50%) has the same author as a train row (1 value on both sides).\n"
        "  --> d.csv:6 (test)   author=bo\n"
        "      d.csv:5 (train)  author=bo\n"
        "  fix: Keep all rows of each author in one split. `leakcheck split` writes such a split.\n\n"
        "Passed: bad-assignment\n"
        "Not checked:\n"
        "  temporal-gap: no --time given\n\n"
        "To split without the leaks: leakcheck split d.csv --group author -o fixed.csv\n"
    )


def test_findings_about_the_same_rows_are_one_story(write):
    write("d.csv", "id,author,split\nk1,ann,train\nk2,bo,train\nk1,ann,test\nk3,bo,test\n")
    text = run("audit", "d.csv", "--group", "author", "--id", "id").stdout
    assert text.index("error[group-overlap]") < text.index("Among the same rows:\n    error[id-overlap]")


def test_json_keeps_the_contract(write):
    write("d.csv", LEAKY)
    report = run_json("audit", "d.csv", "--group", "author")
    assert (report["schema"], report["split_source"], report["splits"]) == (1, "column", {"train": 2, "test": 2})
    finding = report["findings"][0]
    assert {
        "rule": "group-overlap",
        "severity": "error",
        "splits": ["train", "test"],
        "columns": ["author"],
        "rows": 1,
    }.items() <= finding.items()
    assert finding["details"]["groups"] == 1
    assert {"rule": "graph-neighbours", "reason": "no --edges given"} in report["skipped"]
    ended = [
        *{each["rule"] for each in report["findings"]},
        *report["passed"],
        *(each["rule"] for each in report["skipped"]),
    ]
    assert sorted(ended) == sorted(rule["name"] for rule in run_json("rules") if rule["command"] == "audit")


def test_rows_lists_positions_among_data_rows_and_stays_text(write):
    write("=d.csv", LEAKY)
    run("audit", "=d.csv", "--group", "author", "--rows", "rows.csv")
    assert list(csv.reader(Path("rows.csv").read_text().splitlines())) == [
        ["rule", "split", "file", "row", "match_split", "match_file", "match_row"],
        ["group-overlap", "test", "'=d.csv", "2", "train", "'=d.csv", "1"],
    ]


def test_control_characters_do_not_reach_the_terminal(write):
    write("d.csv", "who\x1b[2J,split\na\x1b[31m\x07,train\na\x1b[31m\x07,test\n")
    text = run("audit", "d.csv", "--group", "who\x1b[2J").stdout
    assert "a\\x1b[31m\\x07" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("options", "status"), [("", 0), ("--fail-on warning", 1), ("--fail-on warning --skip splits", 0)]
)
def test_fail_on_sets_the_exit_status(options, status, write):
    write("d.csv", LEAKY)
    assert run("audit", "d.csv", "--time", "date", *options.split()).exit_code == status


def test_a_threshold_changes_a_rule(write):
    write("d.csv", LEAKY)
    report = run_json("audit", "d.csv", "--select", "small-test-set", "--threshold", "small-test-set.max-margin=0.6")
    assert report["findings"][0]["severity"] == "note"


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("e.csv", "no file 'e.csv'. Did you mean 'd.csv'?"),
        ("d.csv --group auther", "no column 'auther' in d.csv. Did you mean 'author'?"),
        ("d.csv --select group-overlp", "Did you mean 'group-overlap'?"),
        ("d.csv --select group-overlap", "nothing to check: no --group given"),
        ("d.csv --time note", "d.csv:2: cannot read"),
        ("d.csv --time date --gap soon", "--gap takes a span"),
        ("d.csv --gap 7d", "--gap needs --time"),
        ("d.csv --group author~(", "not a regular expression"),
        ("d.csv --group author~(q)", "blank throughout train"),
        ("d.csv --memory lots", "--memory takes a size"),
        ("d.csv --threshold feature-shift.size=1", "Did you mean 'min-size'?"),
        ("d.csv --id author --edges d.csv", "no edge joins two rows"),
        ("d.csv --html d.csv", "inputs are never written to"),
        ("d.csv --rows ./d.csv", "inputs are never written to"),
    ],
)
def test_bad_input_gets_one_message_and_exit_2(arguments, says, write):
    write("d.csv", LEAKY)
    result = run("audit", *arguments.split())
    assert result.exit_code == 2
    assert says in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert Path("d.csv").read_text() == LEAKY


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_only():
    import pty

    script = (
        "import time; from leakcheck.cli.status import showing_progress; from leakcheck.progress import announce\n"
        "with showing_progress(): announce('Reading d.csv'); time.sleep(1)"
    )
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", script], stderr=terminal, check=True)
    assert b"Reading d.csv" in os.read(screen, 1000)
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
