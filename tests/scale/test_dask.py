import socket
from itertools import count
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
import polars as pl
import pytest

import leakcheck
from benchmarks.tables import ROLES, rows_of, write_splits
from examples.generate import stories
from leakcheck.execution import cluster as connection
from tests.scale.cluster import running_cluster
from tests.support import ROOT, run, run_json

SMALL = ["--memory", "1MB"]  # many chunks and buckets


def outcome(*arguments):
    """The report, and every affected row."""
    return run_json(*arguments, "--rows", "rows.csv"), Path("rows.csv").read_text()


def assert_same_everywhere(cluster, *arguments):
    expected = outcome(*arguments)
    assert outcome(*arguments, *SMALL) == expected
    assert outcome(*arguments, *SMALL, "--scheduler", cluster.address) == expected
    return expected[0]


@pytest.mark.parametrize("story", stories(), ids=lambda story: story.name)
def test_each_story_ends_the_same_in_memory_spilled_and_on_dask(cluster, write, story):
    for path in (ROOT / "examples" / story.name).glob("*.csv"):
        write(path.name, path.read_bytes())
    flags = story.flags.replace(f"examples/{story.name}/", "").split()
    assert assert_same_everywhere(cluster, "audit", "leaky.csv", *flags)["findings"]


def test_workers_read_shards_at_relative_paths(cluster, write):
    for shard, split in enumerate(["train", "train", "train", "test"]):
        rows_of(1000 * shard, 1000, 200).write_parquet(f"data/{split}/{shard}.parquet", mkdir=True)
    rows_of(0, 1000, 200).head(7).write_parquet("data/test/copies.parquet")
    report = assert_same_everywhere(cluster, "audit", "data", *ROLES)
    assert {each["rule"]: each["rows"] for each in report["findings"]}["duplicate-rows"] == 7


def test_stretches_of_a_messy_file_are_read_as_the_whole_is(cluster, write):
    rows = [
        f'{"test" if row % 5 == 0 else "train"};{row % 19_001},5;{row % 19_001 * 7};"line {row % 19_001}\n1;2;3;4"'
        for row in range(20_000)
    ]
    rows[-3] = "train;1,5;unknown so far;late"
    write("data.csv", "Export\n\nsplit;price;code;note\n" + "\n".join(rows) + "\nTotal;1;;\n")
    report = assert_same_everywhere(cluster, "audit", "data.csv", "--select", "duplicate-rows")
    assert sum(report["splits"].values()) == 20_000
    assert report["findings"][0]["rows"] > 300


def test_split_writes_the_same_file_on_dask(cluster, write):
    rows_of(0, 4000, 200).write_csv("data.csv")
    assert run("split", "data.csv", "--group", "author", "-o", "here.csv").exit_code == 0
    options = [*SMALL, "--scheduler", cluster.address]
    assert run("split", "data.csv", "--group", "author", "-o", "there.csv", *options).exit_code == 0
    assert Path("there.csv").read_text() == Path("here.csv").read_text()


@pytest.fixture
def frames():
    train = rows_of(0, 3000, 200)
    return {"train": train.to_pandas(), "test": pl.concat([rows_of(3000, 600, 200), train.head(5)]).to_pandas()}


def partitioned(frames):
    return {name: dd.from_pandas(frame, npartitions=3) for name, frame in frames.items()}


def test_a_client_is_used_and_left_open(cluster, frames):
    expected = leakcheck.audit(frames, group="author").to_dict()
    assert leakcheck.audit(frames, group="author", scheduler=cluster.client).to_dict() == expected
    assert cluster.client.submit(abs, -1).result() == 1


def test_dask_frames_are_audited_where_they_are_computed(cluster, frames, monkeypatch):
    expected = leakcheck.audit(frames, group="author").to_dict()
    assert leakcheck.audit(partitioned(frames), group="author").to_dict() == expected
    monkeypatch.setattr("leakcheck.execution.local.Local.load", None)
    with cluster.client.as_current():
        assert leakcheck.audit(partitioned(frames), group="author").to_dict() == expected


def test_a_dask_frame_is_split_into_a_dask_frame(cluster, frames):
    expected = leakcheck.split(frames["train"], group="author")
    result = leakcheck.split(partitioned(frames)["train"], group="author", scheduler=cluster.client)
    assert result.npartitions == 3
    pd.testing.assert_frame_equal(result.compute(scheduler="sync"), expected, check_dtype=False)


def after_results(monkeypatch, number, act):
    """Act once so many results have come back."""
    results, result = count(), connection.Cluster.result

    def counted(self, future):
        if next(results) == number:
            act()
        return result(self, future)

    monkeypatch.setattr(connection.Cluster, "result", counted)


def test_a_worker_that_is_killed_in_mid_run_changes_nothing(write, tmp_path, tmp_path_factory, monkeypatch):
    arguments = ["audit", *write_splits(tmp_path, 10_000), *ROLES]
    expected = outcome(*arguments)
    with running_cluster(tmp_path_factory.mktemp("doomed")) as doomed:

        def kill_the_fullest():
            held = doomed.client.has_what()
            fullest = max(held, key=lambda address: len(held[address]))
            assert any("numbered" in key for key in held[fullest]), "it must hold chunks"
            doomed.workers[doomed.client.scheduler_info()["workers"][fullest]["name"]].kill()

        after_results(monkeypatch, 60, kill_the_fullest)
        assert outcome(*arguments, *SMALL, "--scheduler", doomed.address) == expected
        assert len(doomed.client.nthreads()) == 1

        after_results(monkeypatch, 5, doomed.scheduler.kill)
        result = run(*arguments, *SMALL, "--scheduler", doomed.address)
        assert (result.exit_code, result.stdout) == (2, "")
        assert "connection to the Dask scheduler was lost" in result.stderr


def test_a_scheduler_without_workers_is_an_error(write, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "WORKER_SECONDS", 0.2)
    with running_cluster(tmp_path, workers=0) as empty:
        result = run("audit", write("data.csv", "x,split\n1,train\n2,test\n"), "--scheduler", empty.address)
    assert result.exit_code == 2
    assert "has no workers" in result.stderr


@pytest.mark.parametrize("listens", [False, True])
def test_an_address_where_no_scheduler_answers_is_an_error(write, monkeypatch, listens):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        result = run("audit", write("data.csv", "x,split\n1,train\n2,test\n"), "--scheduler", address)
    assert result.exit_code == 2
    assert f"cannot reach a Dask scheduler at {address}" in result.stderr


def test_a_worker_with_another_polars_is_refused(cluster, write, monkeypatch):
    monkeypatch.setattr(connection, "_build", lambda: "another build")
    result = run("audit", write("data.csv", "x,split\n1,train\n2,test\n"), "--scheduler", cluster.address)
    assert result.exit_code == 2
    assert "Every worker needs another build" in result.stderr
