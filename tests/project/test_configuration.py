import json
import shutil
from pathlib import Path

import pytest

import leakcheck
from leakcheck.project.configuration import find
from leakcheck.rules.engine import choose
from tests.project.samples import DATASET, HONEST_LOG, LEAKY_LOG, TRAIN, rules_in, table, write_split
from tests.support import ROOT, run, run_json

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def leaky(write):
    write_split(write, range(10))
    return lambda text: write("leakcheck.toml", text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("leakcheck.toml", DATASET),
        ("leakcheck.toml", "\ufeff" + DATASET.replace("\n", "\r\n")),
        ("leakcheck.toml", 'group = "author"\n[[datasets]]\ndata = {train = "train.csv", test = ["test.csv"]}'),
        ("leakcheck.toml", '[[datasets]]\ndata = "t*.csv"\ngroup = "author"'),
        ("pyproject.toml", DATASET.replace("[[", "[[tool.leakcheck.")),
    ],
)
@pytest.mark.parametrize(("leaking", "status"), [((), 0), (range(10), 1)])
def test_bare_audit_runs_the_configuration(write, name, text, leaking, status):
    write_split(write, leaking)
    write(name, text)
    assert run("audit").exit_code == status


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (DATASET + 'gruop = "a"', "Did you mean 'group'?"),
        ('fail_no = "note"\n' + DATASET, "Did you mean 'fail-on'?"),
        (DATASET + "budget = 3", "no key 'budget' in datasets entry 1"),
        (DATASET + 'fail-on = "fatal"', "'fatal'"),
        (DATASET + "select = [1]", "takes text"),
        (DATASET + "edges = 3", "takes text"),
        (DATASET + 'no-header = "yes"', "--no-header"),
        (DATASET + "update-baseline = true", "cannot be set"),
        (DATASET + 'severity = {group-overlap = "bad"}', "no severity 'bad'"),
        (DATASET + 'severity = {group-overlpa = "note"}', "Did you mean 'group-overlap'?"),
        (DATASET + "threshold = {feature-shift = {nothing = 1}}", "no option 'nothing'"),
        (DATASET + 'ignore = ["group-overlap"]', "has no reason"),
        (DATASET + 'ignore = [{rule = "group-overlap", reason = " "}]', "has no reason"),
        (DATASET + 'ignore = [{rule = "groups", reason = "x", colum = "a"}]', "Did you mean 'column'?"),
        (DATASET + 'ignore = [{reason = "x"}]', "must name one rule"),
        ('[datasets]\ndata = "train.csv"', "double brackets"),
        ("[[datasets]]\ngroup = 'author'", "needs data"),
        ("[[datasets]\n", "line 1"),
        ("[[tool.leakcheck.datasets]]\ndata = 'train.csv'", "leave out the prefix"),
        (2 * (DATASET + 'name = "a"\n'), "two entries are named 'a'"),
        ("", "lists no datasets or logs"),
    ],
)
def test_a_mistake_is_an_error_that_names_it(leaky, text, says):
    leaky(text)
    result = run("audit")
    assert result.exit_code == 2
    assert says in result.stderr


def test_no_configuration_points_to_init(write):
    write("pyproject.toml", "[broken by another tool")
    result = run("audit")
    assert result.exit_code == 2
    assert "leakcheck init" in result.stderr


def test_two_configurations_in_one_folder_are_refused(leaky, write):
    leaky(DATASET)
    write("pyproject.toml", "[tool.leakcheck]\n")
    assert run("audit").exit_code == 2
    assert run("audit", "--config", "leakcheck.toml").exit_code == 1


def test_flags_beat_an_entry_which_beats_the_top_level(leaky):
    leaky('fail-on = "note"\nseverity.group-overlap = "note"\n' + DATASET)
    assert run("audit").exit_code == 1
    assert run("audit", "--fail-on", "error").exit_code == 0
    assert run("audit", "--fail-on", "error", "--severity", "groups=error").exit_code == 1
    leaky('fail-on = "note"\nseverity.group-overlap = "note"\n' + DATASET + 'fail-on = "error"')
    assert run("audit").exit_code == 0


def test_a_selected_rule_runs_although_the_configuration_skips_it(leaky):
    leaky('skip = "groups"\n' + DATASET)
    assert run("audit").exit_code == 0
    assert run("audit", "--select", "group-overlap").exit_code == 1


def test_a_severity_can_change_one_level_only(leaky):
    leaky('severity.group-overlap.warning = "note"\n' + DATASET)
    assert rules_in(run_json("audit")) == ["group-overlap"]
    leaky('severity.group-overlap.error = "warning"\n' + DATASET)
    assert "group-overlap" in rules_in(run_json("audit"), "warning")


def test_thresholds_reach_their_rule(write):
    write("log.csv", LEAKY_LOG)
    write("leakcheck.toml", '[[logs]]\npaths = "log.csv"\n[threshold.test-reuse]\nlooks = 100')
    assert "test-reuse" in rules_in(run_json("logs"), "note")
    assert "test-reuse" in rules_in(run_json("logs", "--threshold", "test-reuse.looks=3"), "warning")


@pytest.mark.parametrize(
    ("scope", "is_accepted"),
    [
        ("", True),
        ('column = "author"', True),
        ('split = "test"', True),
        ('column = "y"', False),
        ('split = "x"', False),
    ],
)
def test_an_ignore_accepts_what_it_names_and_shows_its_reason(leaky, scope, is_accepted):
    leaky(DATASET + f'[[ignore]]\nrule = "group-overlap"\nreason = "Known authors are the task."\n{scope}')
    report, text = run_json("audit"), run("audit").stdout
    assert report["ok"] is is_accepted
    assert [each["reason"] for each in report["accepted"]] == ["Known authors are the task."] * is_accepted
    assert "group-overlap" not in report["passed"]
    assert ("Known authors are the task." if is_accepted else "matches no finding") in text


def test_ignoring_one_column_does_not_hide_copied_rows(write):
    write_split(write)
    write("test.csv", table(TRAIN[:20]))
    report = leakcheck.audit(["train.csv", "test.csv"], ignore={"duplicate-rows:length": "noisy"})
    assert "duplicate-rows" in rules_in(report.to_dict())


def test_paths_hold_from_the_configuration_wherever_leakcheck_runs(write, monkeypatch):
    write("project/data/all.csv", table(TRAIN))
    write("project/data/test.txt", "".join(f"{each}\n" for each in range(101, 120)))
    write("project/data/train.txt", "".join(f"{each}\n" for each in range(101)))
    files = 'split-file = {train = "data/train.txt", test = "data/test.txt"}'
    write("project/leakcheck.toml", f'rows = "out.csv"\n[[datasets]]\ndata = "data/all.csv"\ngroup = "author"\n{files}')
    write("project/src/deep/keep", "")
    assert run("audit", "--config", "project/leakcheck.toml").exit_code == 1
    monkeypatch.chdir("project/src/deep")
    assert "../../data/all.csv:103" in run("audit").stdout
    assert Path("../../out.csv").exists()


def test_the_search_stops_at_the_top_of_the_repository(leaky, write, monkeypatch):
    leaky(DATASET)
    write("inner/.git/HEAD", "")
    monkeypatch.chdir("inner")
    assert "leakcheck init" in run("audit").stderr


def test_named_files_take_the_roles_of_their_own_entry_only(leaky, write):
    leaky('skip = "missing-validation"\n' + DATASET)
    write_split(write, range(10), "other/")
    assert run("audit", "test.csv", "./train.csv").exit_code == 1
    assert run("audit", "train.csv", "test.csv", "--no-config").exit_code == 0
    other = run_json("audit", "other")
    assert other["ok"]
    assert "missing-validation" not in rules_in(other, "note")


def test_data_with_no_split_is_no_pass(write):
    write("all.csv", table(TRAIN))
    write("leakcheck.toml", '[[datasets]]\ndata = "all.csv"')
    result = run("audit")
    assert result.exit_code == 2
    assert "no split" in result.stderr


@pytest.fixture
def several(leaky, write):
    write("log.csv", HONEST_LOG)
    missing = '[[datasets]]\nname = "gone"\ndata = "gone.csv"\n'
    leaky(missing + DATASET + 'name = "authors"\n[[logs]]\npaths = "log.csv"\n')


def test_every_check_runs_after_one_could_not(several):
    result = run("audit", "--format", "json")
    report = json.loads(result.stdout)
    assert result.exit_code == 2
    assert {each["check"]: each["ok"] for each in report["checks"]} == {
        "gone": False,
        "authors": False,
        "log.csv": True,
    }
    assert [each["check"] for each in report["findings"] if each["severity"] == "error"] == ["authors"]
    assert "gone.csv" in result.stderr


def test_checks_are_picked_by_name_or_by_rule(several):
    assert run("audit", "--name", "authors").exit_code == 1
    assert "Did you mean 'authors'?" in run("audit", "--name", "autors").stderr
    assert run("audit", "--select", "logs").exit_code == 0
    assert run("logs").exit_code == 0


def test_each_check_writes_a_file_of_its_own(several):
    run("audit", "--html", "r.html")
    assert sorted(each.name for each in Path().glob("*.html")) == ["r-authors.html", "r-log-csv.html"]


def test_the_stored_configuration_and_baseline_still_open(write):
    """The files in stored/ stand for users' files. Never change them."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    report = run_json("audit", "--select", "group-overlap,selected-on-test,test-reuse,missing-validation")
    assert not rules_in(report)
    assert {(each["check"], each["rule"], each["reason"]) for each in report["accepted"]} == {
        ("visits", "group-overlap", "in the baseline"),
        ("visits", "missing-validation", "Models are chosen by cross-validation."),
        ("search.csv", "selected-on-test", "in the baseline"),
        ("search.csv", "test-reuse", "in the baseline"),
    }
    with Path("test.csv").open("a") as file:
        file.write("99,p-1,2024-09-09,1.5,new,0\n")
    assert [each["rows"] for each in run_json("audit", "--select", "group-overlap")["findings"]] == [1]


def test_the_example_in_the_docs_opens(write):
    example = (ROOT / "docs/configuration.md").read_text(encoding="utf-8").split("```toml\n")[1].partition("```")[0]
    checks = find(write("pyproject.toml", example)).checks
    assert [each.title for each in checks][::2] == ["reviews", "mlruns"]
    assert all(choose(each.settings, each.kind.command) for each in checks)


def test_a_threshold_that_is_no_number_is_refused(write):
    result = run("logs", write("log.csv", LEAKY_LOG), "--threshold", "too-good.perfect=nan")
    assert (result.exit_code, "takes a value like 0.99, not 'nan'" in result.stderr) == (2, True)


def test_one_ignore_needs_no_list_and_takes_one_split(write):
    write_split(write, range(5))
    ignore = DATASET + '[datasets.ignore]\nrule = "group-overlap"\nreason = "Known authors."\n'
    write("leakcheck.toml", ignore + 'split = "test"')
    assert [each["reason"] for each in run_json("audit")["accepted"]] == ["Known authors."]
    write("leakcheck.toml", ignore + 'split = ["test"]')
    assert "takes one split" in run("audit").stderr
