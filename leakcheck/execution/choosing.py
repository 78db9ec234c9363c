"""Picks the executor that suits the data and the memory."""

import re

from leakcheck.errors import InputError
from leakcheck.execution.executor import Executor
from leakcheck.execution.in_memory import InMemory
from leakcheck.execution.spilling import Spilling
from leakcheck.settings import Scale

SMALLEST_CHUNK, LARGEST_CHUNK = 2**18, 2**24
CHUNKS_IN_BUDGET = 64
WORKING_COPIES = 4  # peak memory, as a multiple of the table's size
ALWAYS_FITS = 2**28


def choose_executor(scale: Scale, table_bytes: int) -> Executor:
    if scale.memory is not None:
        budget = parse_size(scale.memory)
    elif table_bytes <= ALWAYS_FITS:
        return InMemory(LARGEST_CHUNK)
    else:
        import psutil

        budget = psutil.virtual_memory().available // 2
    chunk_bytes = min(max(budget // CHUNKS_IN_BUDGET, SMALLEST_CHUNK), LARGEST_CHUNK)
    return InMemory(chunk_bytes) if table_bytes * WORKING_COPIES <= budget else Spilling(chunk_bytes)


def parse_size(size: object) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([KMGT]?)(I?)B?", str(size).strip().upper())
    if not match or not float(match[1]):
        raise InputError(f"--memory takes a size such as 2GB or 500MB, not {size!r}")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** " KMGT".index(match[2] or " "))
