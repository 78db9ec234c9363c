"""Audits and splits of 20,000,000 rows within 2 GB, against a tenth of the size, and an audit of 5,000,000 texts.

usage: python -m benchmarks.beyond_memory [ROWS]      (needs 15 GB of disk)
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.tables import ROLES, write_splits
from benchmarks.texts import write_many
from benchmarks.timing import LEAKCHECK, Cost, cost_of


def measured(title: str, *arguments: object) -> Cost:
    cost = cost_of([LEAKCHECK, *arguments, "--memory", "2GB"])
    print(f"{title}: {cost}", flush=True)
    return cost


def table(rows: int, form: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        data = [*write_splits(Path(folder), rows, form), *ROLES]
        if form == "parquet":
            measured(f"split, {rows:,} rows", "split", *data, "-o", Path(folder, "out.parquet"))
        return measured(f"audit, {rows:,} rows as {form}", "audit", *data)


def texts(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_many(path := Path(folder, "texts.csv"), count)
        measured(f"audit, {count:,} texts", "audit", path, "--text", "text")


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 20_000_000
    for each in ("parquet", "csv"):
        small, large = table(size // 10, each), table(size, each)
        print(f"ten times the rows take {large.seconds / small.seconds:.1f}x the time")
    texts(size // 4)
