"""Times whole processes, in turn, as a user would meet them."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

LEAKCHECK = str(Path(sys.executable).with_name("leakcheck"))
PEERS = Path(os.environ.get("LEAKCHECK_PEERS", Path(__file__).resolve().parents[2] / "shared" / "peers"))


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float  # on Linux, never less than what the benchmark's own process has held

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} CPU s, {self.peak_megabytes:,.0f} MB)"


def cost_of(command: Sequence[object]) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def in_turn(*commands: Sequence[object], turns: int = 5) -> list[Cost]:
    """Each command's median cost, after a turn to warm up."""
    costs = [[cost_of(command) for command in commands] for _ in range(turns + 1)][1:]
    return [sorted(each)[len(each) // 2] for each in zip(*costs, strict=True)]
