"""What the benchmarks of shift and of target proxies share: trials on real tables, and their rates beside a peer's."""

import argparse
import json
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import leakcheck
from benchmarks.real_tables import measured_columns
from leakcheck.results.finding import Finding

PEER_SCRIPT = Path(__file__).with_name("deepchecks_trials.py")
MOST_CLASSES, FEWEST_IN_CLASS = 10, 10


@dataclass(frozen=True, eq=False)
class Trial:
    kind: str
    table: str
    splits: dict[str, pd.DataFrame]
    target: str | None = None
    task: str | None = None
    group: str | None = None
    planted: str | None = None  # the column that must be named; without one, any alarm counts

    def alarms(self, rules: str) -> list[Finding]:
        """leakcheck is not told the task, since users seldom give it."""
        report = leakcheck.audit(self.splits, target=self.target, group=self.group, select=rules)
        if crashed := [each for each in report.judgements.skipped if each.crashed]:
            raise RuntimeError(f"{self.table}: {crashed}")
        return [each for each in report.findings if each.severity != "note"]

    def is_hit(self, columns: Iterable[str]) -> bool:
        return any(self.planted in (None, column) for column in columns)


def options(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, help="how many tables [default: all]")
    parser.add_argument("--seed", type=int, default=0, help="of the choice of tables, targets and splits")
    parser.add_argument("--deepchecks", metavar="PYTHON", help="an interpreter that has deepchecks and pyarrow")
    return parser.parse_args()


def targets(table: pd.DataFrame, random: np.random.Generator) -> dict[str, str]:
    """For each task that the table allows, a column without blanks, chosen at random."""
    full = table.dropna(axis="columns")
    counts = {name: full[name].astype(str).value_counts() for name in full}
    choices = {
        "classification": [
            name for name, each in counts.items() if 2 <= len(each) <= MOST_CLASSES and each.min() >= FEWEST_IN_CLASS
        ],
        "regression": measured_columns(full),
    }
    return {task: names[random.integers(len(names))] for task, names in choices.items() if names}


def print_rates(trials: Iterable[Trial], judge: Callable[[Trial], bool], check: str, peer: str | None) -> None:
    """`judge` says whether leakcheck raises the alarm. `check` is a key of CHECKS in deepchecks_trials.py."""
    ours: dict[str, list[bool]] = defaultdict(list)
    theirs: dict[str, list[bool]] = defaultdict(list)
    kept = []
    for trial in trials:
        ours[trial.kind].append(judge(trial))
        kept += [trial] if peer else []
    for trial, columns in zip(kept, _ask_peer(peer, check, kept) if peer else [], strict=True):
        if columns is not None:
            theirs[trial.kind].append(trial.is_hit(columns))
    print(f"\n{'':58}{'leakcheck':>20}{'deepchecks' if peer else '':>20}")
    for kind in sorted(ours):
        print(f"{kind:58}{_rate(ours[kind]):>20}{_rate(theirs[kind]):>20}")


def _rate(hits: Sequence[bool]) -> str:
    return f"{sum(hits)}/{len(hits)} {np.mean(hits):6.1%}" if hits else ""


def _ask_peer(python: str, check: str, trials: Sequence[Trial]) -> list[list[str] | None]:
    """The columns that it fails in each trial, or None where it could not run."""
    with TemporaryDirectory() as folder:
        for number, trial in enumerate(trials):
            for name, rows in trial.splits.items():
                rows.drop(columns=trial.group or []).to_parquet(Path(folder, f"{number}-{name}.parquet"))
        roles = json.dumps([(trial.target, trial.task) for trial in trials])
        answer = subprocess.run(
            [python, "-P", PEER_SCRIPT, check, folder], input=roles, text=True, stdout=subprocess.PIPE, check=True
        )
    return json.loads(answer.stdout.splitlines()[-1])
