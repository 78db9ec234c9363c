"""Runs a script as `python SCRIPT ARGS` would, under watch, and saves what was seen.

usage: python -P -m leakcheck.guarding.child RESULTS SCRIPT [ARGS]
"""

import atexit
import builtins
import os
import pickle
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType, TracebackType

from leakcheck.guarding.callers import OWN_FOLDER
from leakcheck.guarding.watching import Watcher


def main(results: str, script: str, *arguments: str) -> None:
    path = Path(script).absolute()
    watcher = Watcher()
    atexit.register(_save, watcher, Path(results), os.getpid())  # runs after the script's threads and handlers
    module = ModuleType("__main__")
    loader = SourceFileLoader("__main__", str(path))
    vars(module).update(__file__=str(path), __loader__=loader, __builtins__=builtins, __cached__=None)
    sys.modules["__main__"] = module
    sys.argv = [script, *arguments]
    sys.path.insert(0, str(path.resolve().parent))
    watcher.start()
    try:
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    except Exception as error:
        error.__traceback__ = _without_ours(error.__traceback__)
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)


def _save(watcher: Watcher, results: Path, process: int) -> None:
    if os.getpid() == process:
        results.write_bytes(pickle.dumps(watcher.stop()))


def _without_ours(entry: TracebackType | None) -> TracebackType | None:
    kept = []
    while entry is not None:
        if not entry.tb_frame.f_code.co_filename.startswith(OWN_FOLDER):
            kept.append(entry)
        entry = entry.tb_next
    for each in reversed(kept):
        entry = TracebackType(entry, each.tb_frame, each.tb_lasti, each.tb_lineno)
    return entry


if __name__ == "__main__":
    main(*sys.argv[1:])
