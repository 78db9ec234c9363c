"""Data at an address is read as the same file on disk is."""

import gzip
import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import fsspec
import polars as pl
import pytest

from benchmarks.tables import ROLES, rows_of
from tests.support import run, run_json


class Files(SimpleHTTPRequestHandler):
    """Like many servers, it cannot send part of a file. Asked to `?stream`, it does not state a length either."""

    def send_header(self, keyword, value):
        if not (keyword == "Content-Length" and self.path.endswith("?stream")):
            super().send_header(keyword, value)

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path, write):
    splits = {"train": rows_of(0, 3000, 200), "test": pl.concat([rows_of(3000, 500, 200), rows_of(0, 3000, 200)[:5]])}
    for name, rows in splits.items():
        rows.write_parquet(f"data/{name}/part-0.parquet", mkdir=True)
        rows.write_ndjson(f"{name}.jsonl")
        write(f"{name}.csv", rows.write_csv())
        write(f"{name}.csv.gz", gzip.compress(rows.write_csv().encode()))
        rows.write_parquet(f"{name}.parquet")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def counts(*arguments):
    report = run_json("audit", *arguments, *ROLES, "--select", "duplicate-rows,groups,time")
    return report["splits"], [(each["rule"], each["severity"], each["rows"]) for each in report["findings"]]


@pytest.mark.parametrize("query", ["", "?stream"])
@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "jsonl", "parquet"])
def test_files_on_a_web_server(served, suffix, query):
    assert counts(f"{served}/train.{suffix}{query}", f"{served}/test.{suffix}{query}") == counts("data")


def test_workers_read_from_the_address(served, cluster):
    options = ["--memory", "1MB", "--scheduler", cluster.address]
    assert counts(f"{served}/train.csv", f"{served}/test.parquet", *options) == counts("data")


def test_folders_and_patterns_in_a_store(served):
    store = fsspec.filesystem("memory")
    store.put("data", "/bucket", recursive=True)
    try:
        assert counts("memory://bucket") == counts("data")
        assert counts("train=memory://bucket/train/*.parquet", "test=memory://bucket/test") == counts("data")
    finally:
        store.rm("/bucket", recursive=True)
    assert counts(Path("data").absolute().as_uri()) == counts("data")


def test_split_reads_from_an_address(served):
    for source, output in [("train.csv", "here.csv"), (f"{served}/train.csv", "there.csv")]:
        assert run("split", source, "--group", "author", "-o", output).exit_code == 0
    assert Path("there.csv").read_text() == Path("here.csv").read_text()


def test_a_password_and_a_signature_are_never_shown(served):
    signed = served.replace("//", "//someone:hunter2@") + "/{}.csv?signature=hunter2"
    report = run_json("audit", signed.format("train"), signed.format("test"), "--html", "a.html", "--rows", "rows.csv")
    absent = run("audit", signed.format("absent"))
    assert report["splits"] == {"train": 3000, "test": 505}
    assert (absent.exit_code, "cannot find" in absent.stderr) == (2, True)
    assert (
        "hunter2" not in json.dumps(report) + Path("a.html").read_text() + Path("rows.csv").read_text() + absent.stderr
    )


def test_an_unknown_kind_of_address_is_an_error():
    result = run("audit", "nonesuch://bucket/data.csv")
    assert (result.exit_code, "cannot read nonesuch://bucket/data.csv" in result.stderr) == (2, True)


@pytest.mark.parametrize("flag", ["--edges", "--split-file"])
def test_side_files_must_be_local(write, flag):
    result = run("audit", write("data.csv", "id,x\n1,5\n2,6\n"), "--id", "id", flag, "memory://side.csv")
    assert (result.exit_code, "Give a local path" in result.stderr) == (2, True)
