"""Turns anything that stops a command into one message and an exit status that is not a verdict."""

import os
from typing import Any

import click

from leakcheck.errors import InputError
from leakcheck.wording import printable


class CouldNotCheck(click.ClickException):
    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, SystemExit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            raise SystemExit(130) from None
        except InputError as error:
            raise CouldNotCheck(str(error)) from error
        except OSError as error:
            raise CouldNotCheck(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error
        except BaseException as error:  # a panic in Polars is no Exception
            if os.environ.get("LEAKCHECK_DEBUG"):
                raise
            cause = f"{type(error).__name__}: {error}"
            raise CouldNotCheck(f"leakcheck failed ({cause}). Set LEAKCHECK_DEBUG=1 to see where.") from error
