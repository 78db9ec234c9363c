"""A real scheduler and workers, each in a process of its own, on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from distributed import Client

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
START_SECONDS = 60


@dataclass
class Running:
    address: str
    client: Client
    scheduler: subprocess.Popen
    workers: dict[str, subprocess.Popen]


@contextmanager
def running_cluster(folder, workers=2):
    """The processes work in `folder`, where no data is."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=log))
            stack.callback(process.kill)
            return process

        log = stack.enter_context((folder / "cluster.log").open("w"))
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        options = ["--scheduler-file", "scheduler.json", "--no-nanny", "--nthreads", "1"]
        started = {name: start("worker", *options, "--name", name) for name in ["first", "second"][:workers]}
        address = _address(folder / "scheduler.json")
        client = stack.enter_context(Client(address, set_as_default=False))
        if workers:
            client.wait_for_workers(workers, START_SECONDS)
        yield Running(address, client, scheduler, started)


def _address(path):
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return json.loads(path.read_text())["address"]
        except (FileNotFoundError, ValueError):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.05)
