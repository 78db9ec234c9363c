"""`leakcheck run`, as a user meets it."""

import json
import subprocess
import sys

import pytest

from tests.support import ROOT, run

# Light classes, so that most of these scripts need not import scikit-learn.
PARTS = """
import numpy as np

class Centre:
    def fit_transform(self, rows):
        self.mean = rows.mean(axis=0)
        return rows - self.mean

class Nearest:
    def fit(self, rows, labels):
        self.rows, self.labels = rows, labels
        return self
    def predict(self, rows):
        return self.labels[((rows[:, None] - self.rows) ** 2).sum(axis=2).argmin(axis=1)]

X, y = np.random.default_rng(0).normal(size=(100, 3)), np.arange(100) % 2
"""
HONEST = "from parts import *\nNearest().fit(X[:80], y[:80]).predict(X[80:])\n"
LEAKY = "from parts import *\nX = Centre().fit_transform(X)\nNearest().fit(X[:80], y[:80]).predict(X[80:])\n"
ECHO = HONEST + "import sys\nprint(sys.argv[1:])\n"


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture
def check(write, capfd):
    """Run a script. The result also has what the script itself printed."""
    write("parts.py", PARTS)

    def check_script(source, *arguments, before=()):
        result = run("run", *before, write("train.py", source), *arguments)
        result.script = capfd.readouterr()
        return result

    return check_script


def test_a_leak_names_both_lines_and_its_rows(check, tmp_path):
    result = check(LEAKY, "--rows", "rows.csv", "--html", "report.html", "--format", "json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert result.exit_code == 1
    assert finding["message"] == "Centre at train.py:2 was fitted on the 20 rows scored as held out at train.py:3."
    assert (finding["examples"][0]["line"], finding["examples"][0]["match"]["line"]) == (2, 3)
    assert (tmp_path / "rows.csv").read_text().splitlines()[1:] == [
        f"fit-on-test,scored,train.py:3,{row},,," for row in range(20)
    ]
    assert "train.py:2" in (tmp_path / "report.html").read_text()


def test_a_machine_format_has_standard_output_to_itself(write):
    write("parts.py", PARTS)
    write("train.py", HONEST + "import atexit, os\nprint('one')\nos.write(1, b'two')\natexit.register(print, 'three')")
    done = python("-m", "leakcheck", "run", "train.py", "--format", "json")
    assert json.loads(done.stdout)["passed"] == ["fit-on-test"]
    assert all(word in done.stderr for word in ("one", "two", "three"))


@pytest.mark.parametrize(
    ("arguments", "received"),
    [
        ("--epochs 5 -v --help", ["--epochs", "5", "-v", "--help"]),
        ("--rows 100 --format csv --skip 2", ["--rows", "100", "--format", "csv", "--skip", "2"]),
        ("data.csv --format=text --lr 1", ["data.csv", "--lr", "1"]),
        ("--format json --format text", ["--format", "json"]),
        ("--fail-on note -- --format json -- x", ["--format", "json", "--", "x"]),
    ],
)
def test_the_script_gets_its_own_arguments(check, arguments, received):
    result = check(ECHO, *arguments.split())
    assert (result.exit_code, result.script.out) == (0, f"{received}\n")


def test_an_option_that_both_take_must_be_placed(check):
    source = ECHO + "FLAG = '--format'\n"
    assert "both leakcheck and train.py take --format" in check(source, "--format", "json").stderr
    assert check(source, "--format", "json", before=["--format", "text"]).script.out == "['--format', 'json']\n"


@pytest.mark.parametrize(
    ("source", "status", "says"),
    [
        (HONEST + "raise SystemExit", 0, "No leak found"),
        (LEAKY + "raise SystemExit(0)", 1, "Leak found"),
        (HONEST + "raise SystemExit(1)", 2, "train.py failed with exit status 1"),
        (LEAKY + "raise SystemExit(3)", 1, "train.py failed with exit status 3"),
        (LEAKY + "1 / 0", 1, "train.py failed"),
        (LEAKY + "import os; os.chdir('/')", 1, "Centre at train.py:2"),
        (LEAKY + "import os; os._exit(0)", 2, "os._exit"),
        ("def (", 2, "train.py failed"),
        ("print('nothing')", 2, "no scikit-learn-compatible estimator"),
    ],
)
def test_how_the_script_ends(check, source, status, says):
    result = check(source)
    assert result.exit_code == status
    assert says in result.stdout


def test_the_script_cannot_tell(check):
    source = (
        "import sys\nprint(__name__, __file__, sys.argv, sys.path, 'numpy' in sys.modules, __spec__)\n"
        "from parts import *\nNearest().fit(X, y).predict(X[:, :2])"
    )
    watched, alone = check(source).script, python("train.py")
    assert (watched.out, watched.err) == (alone.stdout, alone.stderr)


@pytest.mark.parametrize(("name", "says"), [("absent.py", "no script"), (".", "is a folder"), ("a.ipynb", "notebook")])
def test_what_is_no_script(write, name, says):
    result = run("run", name)
    assert result.exit_code == 2
    assert says in result.stderr


def test_work_done_wholly_in_workers_is_no_pass(check):
    result = check(
        "from parts import *\nimport multiprocessing\n"
        "def work(_):\n    return Nearest().fit(X, y).predict(X[80:])\n"
        "if __name__ == '__main__':\n    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "        pool.map(work, [0])\n"
    )
    assert result.exit_code == 2
    assert "outside the worker processes" in result.stdout


def test_folds_in_workers_are_judged_from_outside(check):
    source = """from parts import *
from sklearn.base import BaseEstimator
from sklearn.model_selection import cross_val_score
class Mean(BaseEstimator):
    def fit(self, X, y):
        return self
    def score(self, X, y):
        assert type(vars(Mean)["fit"]).__name__ == "function"
        return 1.0
print(cross_val_score(Mean(), Centre().fit_transform(X), y, cv=2, n_jobs=2))
"""
    result = check(source, "--format", "json")
    report = json.loads(result.stdout)
    assert report["findings"][0]["details"]["kind"] == "before-folds"
    assert "worker processes were not seen (train.py:10)" in report["assumptions"][0]
    assert "[1. 1.]" in result.script.err


@pytest.mark.parametrize(("name", "status"), [("leaky.py", 1), ("fixed.py", 0)])
def test_examples(name, status):
    assert run("run", ROOT / "examples" / "scaling" / name).exit_code == status


def test_the_rules_load_without_the_watcher():
    done = python("-c", "import sys, leakcheck.rules.run.fit_on_test; print(*sys.modules)")
    assert not {"sklearn", "leakcheck.guarding.patching"} & set(done.stdout.split())
    assert "leakcheck.guarding.observations" in done.stdout
