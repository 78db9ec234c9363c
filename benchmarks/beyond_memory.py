"""An audit of 20,000,000 rows within 2 GB, against one of a tenth of the size."""

import sys
import tempfile
from pathlib import Path

from benchmarks.tables import ROLES, write_splits
from benchmarks.timing import LEAKCHECK, Cost, cost_of


def audit(rows: int, form: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        cost = cost_of([LEAKCHECK, "audit", *write_splits(Path(folder), rows, form), *ROLES, "--memory", "2GB"])
    print(f"{rows:,} rows as {form}: {cost}")
    return cost


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 20_000_000
    for each in ("parquet", "csv"):
        small, large = audit(size // 10, each), audit(size, each)
        print(f"ten times the rows take {large.seconds / small.seconds:.1f}x the time")
