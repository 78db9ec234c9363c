"""What the commands that read the configuration share."""

import atexit
import gc
import os
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from leakcheck.cli.failure import redact_errors
from leakcheck.cli.options import Command, given
from leakcheck.cli.reporting import deliver
from leakcheck.cli.status import showing_progress
from leakcheck.project import planning
from leakcheck.project.check import Check, Kind
from leakcheck.project.configuration import Configuration, find


def configuration_options(command: Command) -> Command:
    command = click.option("--no-config", is_flag=True, help="Read no configuration.")(command)
    return click.option(
        "--config", metavar="FILE", help="The configuration. [default: the nearest leakcheck.toml or pyproject.toml]"
    )(command)


def take_configuration(options: dict[str, Any]) -> Configuration | None:
    """Remove --config and --no-config from a command's options, and act on them."""
    path, is_refused = options.pop("config"), options.pop("no_config")
    if path and is_refused:
        raise click.UsageError("give --config or --no-config, not both")
    return None if is_refused else find(path)


def checks_for(
    paths: Sequence[str], kinds: Sequence[Kind], configuration: Configuration | None, options: dict[str, Any]
) -> list[Check]:
    """The check of the paths, as the first kind. With no paths, the configured checks of all these kinds."""
    if paths:
        checks = [planning.named(configuration, kinds[0], paths, given(options))]
    else:
        checks = planning.configured(configuration, kinds, given(options))
    for check in checks:
        redact_errors(check.outputs)
    return checks


def tune_process() -> None:
    """Settings that suit a process of our own, and so are not made when leakcheck is used as a library."""
    # Importing makes many objects and no garbage, and a process that ends needs no tidying.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # NumPy's idle threads would spin on a core that reading needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def check_and_deliver(paths: Sequence[str], kinds: Sequence[Kind], options: dict[str, Any]) -> NoReturn:
    tune_process()
    from leakcheck.project import running

    checks = checks_for(paths, kinds, take_configuration(options), options)
    run = running.run if paths else running.run_unattended
    with showing_progress():
        results = [(run(check), check.outputs) for check in running.with_rules(checks)]
    deliver(results)
