import sys

import pytest

from tests.project.samples import DATASET, LEAKY_LOG, SECRET, TRAIN, table, write_split

FIXTURE_TESTS = """
import polars as pl
from sklearn.model_selection import GroupKFold, KFold

def test_frames(leakcheck):
    report = leakcheck.audit({name: pl.read_csv(f"{name}.csv") for name in ("train", "test")}, group="author")
    assert isinstance(report, leakcheck.Report)

def test_grouped_folds(leakcheck):
    leakcheck.audit_cv(GroupKFold(3), pl.read_csv("train.csv"), group="author")

def test_shuffled_folds(leakcheck):
    leakcheck.audit_cv(KFold(3, shuffle=True, random_state=0), pl.read_csv("train.csv"), group="author")

def test_log(leakcheck):
    leakcheck.audit_logs("log.csv")

def test_no_split(leakcheck):
    leakcheck.audit("train.csv")
"""
MARKED_TESTS = """
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

X = np.random.default_rng(0).normal(size=(80, 3))
y = np.arange(80) % 2

def score(features):
    X_train, X_test, y_train, y_test = train_test_split(features, y, random_state=0)
    return LogisticRegression().fit(X_train, y_train).score(X_test, y_test)

@pytest.fixture
def scaled():
    return StandardScaler().fit_transform(X)

@pytest.mark.leakcheck
def test_own_failure():
    assert score(X) > 2

@pytest.mark.leakcheck
@pytest.mark.skip
def test_skipped(): ...

@pytest.mark.leakcheck
def test_honest():
    score(X)

@pytest.mark.leakcheck
def test_leaky():
    score(StandardScaler().fit_transform(X))

@pytest.mark.leakcheck
def test_leaky_fixture(scaled):
    score(scaled)

@pytest.mark.leakcheck(ignore={"fit-on-test": "The scale is known."})
def test_ignored(scaled):
    score(scaled)

@pytest.mark.leakcheck
def test_nothing_fitted(): ...

def test_unmarked(scaled):
    score(scaled)
"""


@pytest.fixture
def write(pytester):
    pytester.makeini("[pytest]")
    return lambda name, text: (pytester.path / name).write_text(text)


def outcomes(result):
    """By test, from the lines of `-v`."""
    lines = (line.rpartition("::")[2].split() for line in result.outlines if line.endswith("%]"))
    return {words[0]: words[1] for words in lines}


def test_configured_audits_pass_on_clean_data_and_fail_on_leaky(pytester, write):
    write("leakcheck.toml", DATASET + 'name = "authors"')
    pytester.makepyfile("import os\ndef test_wanders(): os.chdir('..')")
    write_split(write)
    pytester.runpytest_subprocess("--leakcheck").assert_outcomes(passed=2)
    write_split(write, range(5))
    result = pytester.runpytest_subprocess("--leakcheck")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["error[[]group-overlap[]]: 5 of 65 test rows*", "FAILED leakcheck::authors*"])
    assert result.ret == 1


def test_an_audit_that_could_not_check_exits_2_also_from_a_worker(pytester, write):
    write("all.csv", table(TRAIN))
    write_split(write, range(5))
    write("other.toml", DATASET + '[[datasets]]\ndata = "all.csv"')
    result = pytester.runpytest_subprocess("--leakcheck-config", "other.toml", "--leakcheck-redact", "-n", "1")
    result.assert_outcomes(failed=2)
    assert result.ret == 2
    assert "has no split" in result.stdout.str()
    assert SECRET not in result.stdout.str()


def test_no_configuration_is_an_error(pytester, write):
    result = pytester.runpytest_subprocess("--leakcheck")
    assert (result.ret, "leakcheck init" in result.stdout.str()) == (2, True)


def test_the_fixture_and_the_marker(pytester, write):
    write_split(write)
    write("log.csv", LEAKY_LOG)
    pytester.makepyfile(test_fixture=FIXTURE_TESTS, test_marker=MARKED_TESTS)
    result = pytester.runpytest_subprocess("-v", "--strict-markers")
    passing = ["frames", "grouped_folds", "honest", "ignored", "unmarked"]
    failing = ["shuffled_folds", "log", "no_split", "own_failure", "leaky", "leaky_fixture", "nothing_fitted"]
    expected = dict.fromkeys(passing, "PASSED") | dict.fromkeys(failing, "FAILED") | {"skipped": "SKIPPED"}
    assert outcomes(result) == {f"test_{name}": outcome for name, outcome in expected.items()}
    for text in ("error[group-overlap]", "error[selected-on-test]", "error[fit-on-test]: StandardScaler", "> 2"):
        assert text in result.stdout.str()


def test_an_unused_plugin_imports_nothing_and_adds_no_test(pytester, write):
    write("leakcheck.toml", DATASET)
    pytester.makepyfile(
        """
        import sys
        def test_modules():
            assert "_leakcheck_pytest" in sys.modules
            assert not {"leakcheck", "numpy", "polars"} & set(sys.modules)
        """
    )
    pytester.run(sys.executable, "-m", "pytest").assert_outcomes(passed=1)


def test_redaction_covers_bad_input_to_the_fixture(pytester, write):
    write_split(write)
    pytester.makepyfile("def test_it(leakcheck): leakcheck.audit(['train.csv', 'test.csv'], time='author')")
    result = pytester.runpytest_subprocess("--leakcheck-redact")
    result.assert_outcomes(failed=1)
    assert "in column 'author'" in result.stdout.str()
    assert f"'{SECRET}" not in result.stdout.str()
