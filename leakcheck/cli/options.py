"""Makes click options of the declared settings."""

from collections.abc import Callable
from dataclasses import Field, fields
from typing import Any, TypeVar

import click

from leakcheck.settings import Settings, flag

Command = TypeVar("Command", bound=Callable[..., Any])


def options_of(settings: type[Settings]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for declared in reversed(fields(settings)):
            command = _option(declared)(command)
        return command

    return decorate


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed."""
    context = click.get_current_context()
    typed = click.core.ParameterSource.COMMANDLINE
    return {name: value for name, value in values.items() if context.get_parameter_source(name) is typed}


def _option(declared: "Field[Any]") -> Callable[[Command], Command]:
    default, choices = declared.default, declared.metadata["choices"]
    return click.option(
        flag(declared.name),
        metavar=declared.metadata["metavar"] or None,
        help=declared.metadata["help"],
        type=click.Choice(choices) if choices else None,
        is_flag=default is False or None,
        multiple=isinstance(default, tuple),
        default=default,
        show_default=bool(default),
    )
