"""A line on the terminal that says what long work is doing."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from leakcheck.progress import listening
from leakcheck.wording import printable, shortened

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
            line = f"[{time.monotonic() - start:.0f}s] {printable(activities[-1])}"
            print(
                CLEAR_LINE + shortened(line, shutil.get_terminal_size().columns - 1),
                end="",
                file=sys.stderr,
                flush=True,
            )
        print(CLEAR_LINE, end="", file=sys.stderr, flush=True)

    painter = threading.Thread(target=redraw, daemon=True)
    painter.start()
    try:
        with listening(activities.append):
            yield
    finally:
        finished.set()
        painter.join()
