"""Checks a script by running it in a process of its own, where it can do whatever it does alone."""

import pickle
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from leakcheck.errors import InputError
from leakcheck.guarding.observations import Observations
from leakcheck.settings import Choice
from leakcheck.wording import without_secrets

if TYPE_CHECKING:
    from leakcheck.report import Report
    from leakcheck.rules.engine import ChosenRule

STANDARD_ERROR = 2


def check_script(script: str, arguments: Sequence[str], choice: Choice, *, keep_stdout: bool) -> "Report":
    """With `keep_stdout`, what the script prints goes to standard error."""
    _require_script(script)
    if choice != Choice():
        _rules(choice)  # a typo fails before the script starts
    with TemporaryDirectory(prefix="leakcheck-") as folder:
        results = Path(folder, "observations")
        command = [sys.executable, "-P", "-m", "leakcheck.guarding.child", str(results), script, *arguments]
        with subprocess.Popen(command, stdout=STANDARD_ERROR if keep_stdout else None) as child:
            rules = _rules(choice)  # loads the libraries of the report while the script runs
            status = _wait(child)
        is_saved = results.exists()
        observations = pickle.loads(results.read_bytes()) if is_saved else Observations()
    from leakcheck.api.run_report import report_on_run

    failure = _failure(script, status, is_saved)
    repeat = shlex.join(["leakcheck", "run", *shlex.split(choice.flags()), script, *map(without_secrets, arguments)])
    return report_on_run(observations, rules, choice, script, failure, command=repeat, inputs=[Path(script)])


def _rules(choice: Choice) -> "list[ChosenRule]":
    from leakcheck.rules.engine import choose

    return choose(choice, "run")


def _require_script(script: str) -> None:
    path = Path(script)
    if path.suffix == ".ipynb":
        raise InputError(f"{script} is a notebook. Export it as a script, or use `with leakcheck.guard():` in it.")
    if path.is_dir():
        raise InputError(f"{script} is a folder. Name the Python script to run, such as {path / 'train.py'}.")
    if not path.exists():
        raise InputError(f"no script {script!r}. Name a Python file, as in `leakcheck run train.py`.")


def _wait(child: "subprocess.Popen[bytes]") -> int:
    """Ctrl-C reaches the script from the terminal, and a request to end is passed on. Either way it ends first."""
    handlers = {
        signal.SIGINT: signal.signal(signal.SIGINT, lambda *_: None),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: child.terminate()),
    }
    try:
        return child.wait()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _failure(script: str, status: int, is_saved: bool) -> str:
    if status < 0:
        return f"{script} was ended by signal {-status}"
    if status:
        return f"{script} failed with exit status {status}"
    return "" if is_saved else f"{script} left without Python's usual shutdown, as os._exit does"
