"""A line on the terminal that says what long work is doing."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from leakcheck.progress import listening
from leakcheck.wording import printable, shortened, without_secrets

QUIET_SECONDS = 0.5
CLEAR_LINE = "\r\x1b[K"


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    activities = ["Starting"]
    finished = threading.Event()
    start = time.monotonic()

    def redraw() -> None:
        while not finished.wait(QUIET_SECONDS):
            line = f"[{time.monotonic() - start:.0f}s] {printable(without_secrets(activities[-1]))}"
            _show(shortened(line, shutil.get_terminal_size().columns - 1))
        _show("")

    painter = threading.Thread(target=redraw, daemon=True)
    painter.start()
    try:
        with listening(activities.append):
            yield
    finally:
        finished.set()
        painter.join()


def _show(line: str) -> None:
    print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
