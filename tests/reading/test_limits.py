"""The command in a process of its own: under caps, interrupted, and with a full disk."""

import gzip
import os
import signal
import subprocess
import sys
import time

import pyarrow as pa
import pytest

from leakcheck.data.formats import limits
from tests.reading.helpers import read, workbook, zipped

resource = pytest.importorskip("resource")
MEGABYTE = 2**20
MEMORY_CAP, CPU_SECONDS = 1024 * MEGABYTE, 10
LAUNCHER = """
import resource, sys
for limit, cap in {caps}:
    resource.setrlimit(limit, (cap, cap))
from leakcheck.cli import main
main()
"""


def start(*arguments, caps=(), **environment):
    return subprocess.Popen(
        [sys.executable, "-c", LAUNCHER.format(caps=list(caps)), *arguments],
        env=os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def nested(depth):
    return '{"a":' + "[" * depth + "1" + "]" * depth + "}\n"


PAST_A_LIMIT = {
    "wide.csv": (lambda: ("a," * 3_000_000 + "a\n") * 2, "columns"),
    "cell.csv": (lambda: "a,b\n1," + "x" * (limits.LONGEST_ROW + MEGABYTE), "a row of more"),
    "deep.jsonl": (lambda: nested(1_000_000), "deep"),
    "bomb.csv.gz": (lambda: gzip.compress(b"1,1\n" * 4 * MEGABYTE) * 600, "unpacks"),
    "bomb.csv.zst": (lambda: pa.compress(b"1,1\n" * 4 * MEGABYTE, "zstd", asbytes=True) * 600, "unpacks"),
    "bomb.zip": (lambda: zipped({"d.csv": b"1\n" * 70 * MEGABYTE}), "unpacks"),
    "far.xlsx": (lambda: workbook(far=[["x"], *[[]] * 100_000, [*[None] * 16_000, 1]]), "cells"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_within_the_caps(write, name):
    content, cause = PAST_A_LIMIT[name]
    caps = [(resource.RLIMIT_DATA, MEMORY_CAP), (resource.RLIMIT_CPU, CPU_SECONDS)]
    process = start("audit", write(name, content()), caps=caps)
    _, message = process.communicate(timeout=60)
    assert process.returncode == 2, message
    assert cause in message
    assert "limit" in message


def test_input_within_the_limits_is_read(write):
    assert len(read(write("d.csv", f'a,b\n1,"{"word " * MEGABYTE}"\n'))["b"][0]) == 5 * MEGABYTE - 1
    assert read(write("d.jsonl", nested(limits.DEEPEST_NESTING - 1))).frame.height == 1
    header = ",".join(f"c{column}" for column in range(5000))
    assert read(write("e.csv", header + ("\n" + ",".join(["1"] * 5000)) * 30)).frame.shape == (30, 5000)


@pytest.fixture
def copies(write, tmp_path):
    """Arguments of an audit that spills, and finds many rows."""
    (tmp_path / "spill").mkdir()
    rows = "a,b\n" + "".join(f"{row}.5,w{row}\n" for row in range(100_000))
    return "audit", write("train.csv", rows), write("test.csv", rows), "--rows", "rows.csv"


def left_behind(folder):
    return {path.name for path in folder.rglob("*")} - {"train.csv", "test.csv", "spill"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_audit_leaves_nothing(copies, tmp_path, number):
    process = start(*copies, "--memory", "1KB", TMPDIR=str(tmp_path / "spill"))
    while not any((tmp_path / "spill").glob("*/*")) and process.poll() is None:
        time.sleep(0.005)
    process.send_signal(number)
    assert process.communicate(timeout=60) == ("", "Interrupted.\n")
    assert process.returncode == 128 + number
    assert not left_behind(tmp_path)


def test_a_full_disk_leaves_no_part_of_a_split(copies, tmp_path):
    process = start("split", "train.csv", "-o", "fixed.parquet", caps=[(resource.RLIMIT_FSIZE, 50_000)])
    assert "cannot write fixed.parquet" in process.communicate(timeout=60)[1]
    assert not left_behind(tmp_path)


@pytest.mark.parametrize("spilling", [(), ("--memory", "1KB")])
def test_a_full_disk_leaves_the_old_output_and_nothing_else(copies, write, tmp_path, spilling):
    write("rows.csv", "old")
    caps = [(resource.RLIMIT_FSIZE, 50_000)]
    process = start(*copies, "--select", "duplicate-rows", *spilling, caps=caps, TMPDIR=str(tmp_path / "spill"))
    _, message = process.communicate(timeout=60)
    assert process.returncode == 2
    assert "too large" in message
    assert "leakcheck failed" not in message
    assert left_behind(tmp_path) == {"rows.csv"}
    assert (tmp_path / "rows.csv").read_text() == "old"
