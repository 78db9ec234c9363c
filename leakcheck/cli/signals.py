"""Lets a command that is told to end tidy up first."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
SIGNALLED = 128  # shells add the signal's number to this


class Terminated(KeyboardInterrupt):
    """A signal to end, raised as Ctrl-C is so that unfinished and temporary files are removed on the way out."""


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    process = os.getpid()

    def unwind(number: int, frame: object) -> None:
        if os.getpid() == process:
            raise Terminated(number)
        signal.signal(number, signal.SIG_DFL)  # a process that a user's script forked ends as it usually would
        signal.raise_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [each for each in ENDING_SIGNALS if is_main and signal.getsignal(each) is signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def exit_status(interruption: KeyboardInterrupt) -> int:
    return SIGNALLED + int(interruption.args[0] if isinstance(interruption, Terminated) else signal.SIGINT)
