"""`leakcheck audit` against hand-written pandas and against deepchecks.

Set DEEPCHECKS_PYTHON to the interpreter of an environment that has deepchecks, or that comparison is left out.
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.tables import ROLES, write_splits
from benchmarks.timing import LEAKCHECK, PEERS, in_turn

SAME_CHECKS = ["--select", "duplicate-rows,group-overlap,temporal-overlap,feature-shift"]


def compare(files: list[Path], rows: int) -> None:
    whole = [LEAKCHECK, "audit", *files, *ROLES]
    ours, theirs = in_turn([*whole, *SAME_CHECKS], [sys.executable, PEERS / "by_hand.py", *files])
    print(f"{rows:,} rows, four checks: {ours}; by hand {theirs}; {theirs.seconds / ours.seconds:.1f}x")
    if python := os.environ.get("DEEPCHECKS_PYTHON"):
        ours, theirs = in_turn(whole, [python, PEERS / "with_deepchecks.py", *files], turns=5 if rows < 100_000 else 1)
        print(f"{rows:,} rows, whole audit: {ours}; deepchecks {theirs}; {theirs.seconds / ours.seconds:.1f}x")
    else:
        print(f"{rows:,} rows, whole audit: {in_turn(whole, turns=3)[0]}")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (10_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            compare(write_splits(Path(folder), size), size)
