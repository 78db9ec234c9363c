"""The pre-commit hook on 10,000 rows, and what the pytest plugin adds to a run that does not use it.

usage: python -m benchmarks.hook [ROWS]
"""

import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from leakcheck.project.cache import FOLDER

HOOK_RUNS, PYTEST_RUNS, TESTS = 9, 15, 200
CONFIGURATION = (
    '[[datasets]]\ndata = ["train.csv", "test.csv"]\nid = "id"\ngroup = "author"\ntime = "date"\ntarget = "y"\n'
)
# Whole runs of pytest vary by more than the plugin costs, so its import and its hooks are timed from inside.
PLUGIN_CLOCK = """
import sys, time, pytest
spent = -time.perf_counter()
import _leakcheck_pytest as plugin
spent += time.perf_counter()

class Clock:
    def pytest_plugin_registered(self, plugin, manager):
        for caller in manager.get_hookcallers(plugin) if plugin is sys.modules["_leakcheck_pytest"] else ():
            for hook in caller.get_hookimpls():
                if hook.plugin is plugin:
                    hook.function = timed(hook.function)

def timed(function):
    def call(*arguments):
        global spent
        spent -= time.perf_counter()
        function(*arguments)
        spent += time.perf_counter()
    return call

assert pytest.main(["-q"], plugins=[Clock()]) == 0
print(spent)
"""


def write_project(folder: Path, rows: int) -> None:
    """Twenty columns, cleanly split, so that the hook passes and has something to remember."""
    seeded = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "id": np.arange(rows),
            "author": [f"a{row // 5}" for row in range(rows)],
            "date": np.datetime64("2020-01-01", "ms") + np.arange(rows).astype("timedelta64[h]"),
            **{f"x{number}": seeded.normal(size=rows).round(5) for number in range(12)},
            **{f"c{number}": seeded.choice(list("abcdefgh"), rows) for number in range(4)},
            "y": seeded.integers(0, 2, rows),
        }
    )
    cut = rows * 4 // 25 * 5
    frame[:cut].write_csv(folder / "train.csv")
    frame[cut:].write_csv(folder / "test.csv")
    (folder / "leakcheck.toml").write_text(CONFIGURATION)
    (folder / "test_many.py").write_text("".join(f"def test_{number}(): ...\n" for number in range(TESTS)))


def python(folder: Path, *arguments: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True).stdout


def timed(runs: int, work: Callable[[], object]) -> str:
    clock, cpu = [], []
    for _ in range(runs):
        before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        work()
        clock.append(time.perf_counter() - start)
        cpu.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return f"{median(clock):6.3f} s (fastest {min(clock):.3f}), {median(cpu):6.3f} CPU s"


def main(rows: int = 10_000) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_project(folder, rows)

        def hook() -> None:
            python(folder, "-m", "leakcheck", "hook")

        def hook_afresh() -> None:
            shutil.rmtree(folder / FOLDER, ignore_errors=True)
            hook()

        print(f"{rows:,} rows; medians")
        print(f"hook, data changed      {timed(HOOK_RUNS, hook_afresh)}")
        print(f"hook, nothing changed   {timed(HOOK_RUNS, hook)}")
        spent = median(float(python(folder, "-c", PLUGIN_CLOCK).splitlines()[-1]) for _ in range(HOOK_RUNS))
        print(f"plugin's import, hooks  {1000 * spent:6.1f} ms in a run of {TESTS} tests")
        for label, extra in (("with", ()), ("without", ("-p", "no:leakcheck"))):
            run = partial(python, folder, "-m", "pytest", "-q", *extra)
            print(f"{f'pytest {label} it':23} {timed(PYTEST_RUNS, run)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
