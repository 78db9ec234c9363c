"""An address is never taken for a local path, and its password and query are in no output."""

from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest

from leakcheck.project.configuration import find
from leakcheck.wording import without_secrets
from tests.project.samples import CLEAN_TEST, TRAIN, leaks, rules_in, table, write_split
from tests.support import run, run_json

PASSWORD, TOKEN = "hunter2", "t0ken"
FILES = {"/train.csv": table(TRAIN), "/test.csv": table(CLEAN_TEST), "/leaky/test.csv": table(leaks(range(20)))}
FORMATS = ("text", "json", "sarif", "junit", "github", "markdown")
FEW_RULES = ("--select", "group-overlap")


class Files(BaseHTTPRequestHandler):
    """Serves FILES to those who give both secrets."""

    def do_HEAD(self):
        address = urlsplit(self.path)
        login = "Basic " + b64encode(f"me:{PASSWORD}".encode()).decode()
        is_known = self.headers["Authorization"] == login and TOKEN in address.query
        self.body = FILES.get(address.path, "").encode() if is_known else b""
        self.send_response(200 if self.body else 404 if is_known else 403)
        self.send_header("Content-Length", str(len(self.body)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def signed(write, monkeypatch):
    """Gives the address of a file on a server of our own."""
    pytest.importorskip("upath")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield lambda name, token=TOKEN: f"http://me:{PASSWORD}@127.0.0.1:{server.server_port}/{name}?sig={token}"
        server.shutdown()


def assert_no_secret(*results, but=()):
    written = [path.read_text() for path in Path().rglob("*") if path.is_file() and path.name not in but]
    for text in (*(each.output for each in results), *written, *map(str, Path().rglob("*"))):
        assert PASSWORD not in text
        assert TOKEN not in text


def configure(write, *data):
    write("leakcheck.toml", f"[[datasets]]\ndata = {list(data)}\ngroup = 'author'\nselect = 'group-overlap'")


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("https://me:p@ss@host:8/a.csv?x=1&sig=a/b:c", "https://host:8/a.csv"),
        ("https://me:a/b?c@host/a.csv", "https://host/a.csv"),
        ("https://host/a.csv?t0ken", "https://host/a.csv"),
        ("https://host?user=a@b.c&sig=1", "https://host"),
        (
            "cannot read s3://b/a.csv?sig=1: 403, url='http://u:p@h/a?s=1'",
            "cannot read s3://b/a.csv: 403, url='http://h/a'",
        ),
        ("zip://a.csv::https://me:pw@host/a.zip", "zip://a.csv::https://host/a.zip"),
        ("no file 'https:/me:pw@host/a.csv?sig=1'", "no file 'https:/host/a.csv'"),
        *((text, text) for text in ("s3://b/part-?.csv", "http://host:80/a@2x.csv", "C:/a@b?c=d", "Is a=b? Ask me@x.")),
    ],
)
def test_secrets_are_taken_out_of_any_text(text, public):
    assert without_secrets(text) == public


@pytest.mark.parametrize("form", FORMATS)
def test_no_report_holds_a_secret(signed, write, form):
    write("r.html", "from an earlier run")
    data = ("audit", signed("train.csv"), f"test={signed('leaky/test.csv')}", "--group", "author", *FEW_RULES)
    result = run(*data, "--format", form, "--html", "r.html", "--rows", "r.csv")
    assert result.exit_code == 1, result.output
    assert "/leaky/test.csv" in Path("r.csv").read_text()
    assert_no_secret(result)


def test_no_failure_holds_a_secret(signed, write):
    configure(write, signed("train.csv"), signed("absent/test.csv"))
    results = [run("audit", "--format", form) for form in FORMATS]
    results += [run("audit", signed("absent.csv")), run("logs", signed(""))]
    assert {each.exit_code for each in results} == {2}
    assert_no_secret(*results, but=["leakcheck.toml"])


def test_other_commands_hold_no_secret(signed, write):
    data = (signed("train.csv"), signed("leaky/test.csv"))
    baseline = ("audit", *data, "--group", "author", *FEW_RULES, "--baseline", "b.json")
    write("fixed.csv", "old")
    results = [
        run("split", *data, "--group", "author", "-o", "fixed.csv", "--force"),
        run(*baseline, "--update-baseline"),
        run(*baseline),
        run("init", *data),
    ]
    assert [each.exit_code for each in results] == [0] * 4, [each.output for each in results]
    results.append(run("run", "--html", "r.html", write("train.py", ""), "--data", data[0]))
    assert_no_secret(*results)


def test_the_hook_never_skips_an_address(signed, write):
    configure(write, signed("train.csv"), signed("test.csv"))
    results = [run("hook"), run("hook")]
    assert [(each.exit_code, "No leak found" in each.stdout) for each in results] == [(0, True)] * 2
    assert_no_secret(*results, but=["leakcheck.toml"])


def test_a_configured_address_is_not_joined_to_the_projects_folder(write, monkeypatch):
    write("leakcheck.toml", "[[datasets]]\ndata = {train = 's3://bucket/x', test = 'test.csv'}")
    monkeypatch.chdir(Path(write("below/empty", "")).parent)
    assert find().checks[0].paths == ["train=s3://bucket/x", "test=../test.csv"]


def test_named_addresses_take_the_roles_of_their_entry(signed, write):
    configure(write, signed("train.csv"), signed("leaky/test.csv"))
    renewed = f"{TOKEN}-renewed"
    report = run_json("audit", signed("train.csv", renewed), signed("leaky/test.csv", renewed))
    assert rules_in(report) == ["group-overlap"]


@pytest.mark.parametrize(
    "command",
    [
        ("audit", "--html"),
        ("audit", "--rows"),
        ("audit", "--update-baseline", "--baseline"),
        ("audit", "--config"),
        ("split", "-o"),
    ],
    ids=lambda command: command[-1],
)
def test_an_address_is_refused_where_a_local_file_is_needed(write, command):
    write_split(write)
    result = run(*command, f"memory://me:{PASSWORD}@bucket/r.csv?sig={TOKEN}", "train.csv", "test.csv")
    assert result.exit_code == 2
    assert "memory://bucket/r.csv is an address" in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["test.csv", "train.csv"]
    assert_no_secret(result)


@pytest.mark.parametrize("flags", [("--split-file",), ("--id", "length", "--edges")], ids=lambda flags: flags[-1])
def test_the_address_of_a_side_file_holds_no_secret(write, flags):
    result = run("audit", write("d.csv", table(TRAIN)), *flags, f"memory://me:{PASSWORD}@bucket/s.csv?sig={TOKEN}")
    assert result.exit_code == 2
    assert_no_secret(result)


def test_runs_that_log_one_test_set_under_different_signatures_share_it(write):
    runs = [f"{lr},0.{lr},s3://bucket/test.csv?sig={TOKEN}{lr}" for lr in (5, 6, 7)]
    result = run("logs", write("log.csv", table(runs, "lr,test_acc,test_file")), "--budget", 2)
    assert "3 configurations were scored on test" in result.stdout
    assert_no_secret(result, but=["log.csv"])


def test_an_output_in_the_home_folder_is_written_there(write, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    write_split(write)
    write("leakcheck.toml", "html = '~/r.html'")
    assert run("audit", "train.csv", "test.csv", *FEW_RULES, "--group", "author").exit_code == 0
    assert Path("home/r.html").is_file()
