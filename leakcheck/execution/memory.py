"""How much memory there is."""

import re
from contextlib import suppress
from pathlib import Path

from leakcheck.errors import InputError

OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def parse_size(size: object) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([KMGT]?)(I?)B?", str(size).strip().upper())
    if not match or not float(match[1]):
        raise InputError(f"--memory takes a size such as 2GB or 500MB, not {size!r}")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** " KMGT".index(match[2] or " "))


def free_bytes() -> int:
    """In a container or a batch job, psutil sees the whole machine, so the limits of Linux's cgroups count too."""
    import psutil

    limits: list[int] = [psutil.virtual_memory().available]
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        for group in (own := Path(path.lstrip("/")), *own.parents):
            with suppress(OSError, ValueError):  # it sets no limit
                name = "memory.limit_in_bytes" if controller else "memory.max"
                limits.append(int((GROUPS / controller / group / name).read_text()))
    return min(limits)
