"""A whole audit on two Dask workers on loopback: its time, the client's memory, and the bytes that are sent.

usage: python -m benchmarks.cluster [ROWS]      (on Linux, with nothing else using loopback)
"""

import sys
import tempfile
from pathlib import Path

import psutil
from distributed import LocalCluster

from benchmarks.tables import ROLES, write_splits
from benchmarks.timing import LEAKCHECK, cost_of


def sent_so_far() -> int:
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 2_000_000
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
    ):
        audit = [LEAKCHECK, "audit", *write_splits(Path(folder), rows, "parquet"), *ROLES]
        print(f"{rows:,} rows without a cluster: {cost_of(audit)}")
        for name, choice in (("copies, groups and time", "duplicate-rows,group-overlap,temporal-overlap"), ("all", "")):
            before = sent_so_far()
            cost = cost_of(
                [*audit, "--scheduler", cluster.scheduler_address, *(["--select", choice] if choice else [])]
            )
            print(f"on Dask, {name}: {cost}, {(sent_so_far() - before) / rows:.0f} bytes a row on the network")
