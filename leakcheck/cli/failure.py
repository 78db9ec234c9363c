"""Turns anything that stops a command into one message and an exit status that is not a verdict."""

import errno
import os
from typing import Any

import click

from leakcheck.cli.signals import exit_status, unwinding_on_signals
from leakcheck.errors import InputError, without_values
from leakcheck.files import system_error
from leakcheck.settings import OutputSettings
from leakcheck.wording import printable, without_secrets

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
REDACTS = "leakcheck.redacts"  # a key of the context's `meta`


class CouldNotCheck(click.ClickException):
    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(printable(without_secrets(message)))


def redact_errors(outputs: OutputSettings) -> None:
    """Under --redact, an error that ends the command quotes no cell either."""
    if outputs.redact:
        click.get_current_context().meta[REDACTS] = True


def _described(error: OSError) -> str:
    if (number := system_error(error)) and number in NO_ROOM:
        return f"{os.strerror(number)}. Free some space, or set TMPDIR to a folder with room for temporary files."
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with unwinding_on_signals():
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, SystemExit, BrokenPipeError):
            raise
        except KeyboardInterrupt as interruption:
            click.echo("Interrupted.", err=True)
            raise SystemExit(exit_status(interruption)) from None
        except MemoryError as error:
            raise CouldNotCheck("ran out of memory. Give a lower --memory, such as 1GB, to spill to disk.") from error
        except InputError as error:
            raise CouldNotCheck(without_values(str(error)) if REDACTS in ctx.meta else str(error)) from error
        except OSError as error:
            raise CouldNotCheck(_described(error)) from error
        except BaseException as error:  # a panic in Polars is no Exception
            if os.environ.get("LEAKCHECK_DEBUG"):
                raise
            cause = type(error).__name__ if REDACTS in ctx.meta else f"{type(error).__name__}: {error}"
            raise CouldNotCheck(f"leakcheck failed ({cause}). Set LEAKCHECK_DEBUG=1 to see where.") from error
