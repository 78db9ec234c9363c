from pathlib import Path

import pytest

from leakcheck.execution import memory
from leakcheck.execution.choosing import choose_executor
from leakcheck.execution.in_memory import InMemory
from leakcheck.execution.spilling import Spilling
from leakcheck.settings import Scale


@pytest.mark.parametrize(("budget", "kind"), [("2GB", Spilling), ("8 GiB", InMemory)])
def test_the_budget_decides(budget, kind):
    assert type(choose_executor(Scale(memory=budget), 10**9)) is kind


def test_data_larger_than_any_memory_is_spilled_with_no_flag():
    assert type(choose_executor(Scale(), 10**15)) is Spilling


@pytest.mark.parametrize(
    ("own", "file"), [("0::/job/step", "job/memory.max"), ("4:memory:/job/step", "memory/memory.limit_in_bytes")]
)
def test_the_limit_of_a_container_counts(write, monkeypatch, own, file):
    monkeypatch.setattr(memory, "OWN_GROUPS", Path(write("own", f"2:cpu:/\n{own}\n")))
    monkeypatch.setattr(memory, "GROUPS", Path())
    write("job/step/memory.max", "max\n")
    write(file, "1000000\n")
    assert memory.free_bytes() == 1_000_000
