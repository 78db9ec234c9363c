"""No command prints a user's value under --redact."""

from pathlib import Path

import pytest

from leakcheck.errors import without_values
from leakcheck.project import running
from tests.project.samples import SECRET, TRAIN, table, write_split
from tests.support import run, run_json

SEARCH = "run,experiment,lr,train_acc,val_acc,test_acc,notes\n" + "".join(
    f"{SECRET}'s {name},{SECRET}-{experiment},{cells}\n"
    for experiment in "xy"
    for name, cells in enumerate(["1,.9,.999,.85,", "2,.999,.88,.998,final", "3,.9,.8,.79,"])
)
CURVE = f"run,epoch,val_acc,test_acc,is_best\n{SECRET},0,.7,.69,\n{SECRET},1,.8,.86,1\n{SECRET},2,.88,.85,\n"
BEST_REPORTED = f"run,test_acc,best_test_acc\n{SECRET},.8,.9\n"
MONITORED = f"run,monitor,test_acc\n{SECRET},test_acc,.8\n"


@pytest.mark.parametrize("log", [SEARCH, CURVE, BEST_REPORTED, MONITORED], ids=["search", "curve", "best", "monitor"])
def test_the_names_of_runs_and_test_sets_are_left_out(write, log):
    command = ("logs", write("log.csv", log))
    assert SECRET in run_json(*command)["findings"][0]["message"]
    for form in ("text", "json"):
        result = run(*command, "--redact", "--format", form, "--html", "r.html")
        assert result.exit_code == 1
        assert SECRET not in result.output + Path("r.html").read_text()
    for form in ("sarif", "junit", "github", "markdown"):
        assert SECRET not in run(*command, "--format", form).output


def test_a_run_whose_name_is_a_word_of_the_message_spoils_nothing(write):
    log = write("log.csv", "run,lr,val_acc,test_acc\ntest,1,.9,.85\nbest,2,.88,.87\nc,3,.8,.79\n")
    assert run_json("logs", log, "--redact")["findings"][0]["message"] == (
        "3 configurations were scored on test and the best, 87.0%, was kept. "
        "Validation would have chosen (run 1), which scores 85.0%."
    )


def test_an_unexpected_failure_gives_only_its_type(write, monkeypatch):
    monkeypatch.delenv("LEAKCHECK_DEBUG", raising=False)
    monkeypatch.setattr(running, "run", lambda check: {}[SECRET])
    assert SECRET in run("audit", "data.csv").stderr
    message = run("audit", "data.csv", "--redact").stderr
    assert ("KeyError" in message, SECRET in message) == (True, False)


def test_what_a_library_says_of_a_file_is_left_out(write):
    write_split(write)
    command = ("audit", "train.csv", "test.csv", "--edges", write("g.gml", f"graph [ ?{SECRET} ]"))
    assert SECRET in run(*command).stderr
    message = run(*command, "--redact").stderr
    assert ("g.gml" in message, SECRET in message) == (True, False)


def test_a_quotation_that_was_cut_short_is_a_value_too():
    assert without_values(f"it failed on '{SECRET}…") == "it failed on (a value)"


@pytest.mark.parametrize(
    ("predictions", "value"),
    [(f"key,prediction\n{SECRET},0\n{SECRET},1\n", SECRET), ("key,prediction\nother,0\n", f"{SECRET}0")],
)
def test_errors_about_predictions_name_no_row(write, predictions, value):
    rows = [f"{SECRET}{number},{row},{'train' if number else 'test'}" for number, row in enumerate(TRAIN)]
    write("d.csv", table(rows, "key,author,length,score,y,split"))
    command = ("verify", "d.csv", "--target", "y", "--id", "key", "--select", "inflated-score")
    command += ("--predictions", write("p.csv", predictions))
    assert value in run(*command).stderr
    result = run(*command, "--redact")
    assert (result.exit_code, value in result.stderr) == (2, False)
