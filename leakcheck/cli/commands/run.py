"""`leakcheck run`."""

from typing import Any

import click

from leakcheck.cli.failure import redact_errors
from leakcheck.cli.options import given, options_of
from leakcheck.cli.reporting import deliver
from leakcheck.cli.script_command import ScriptCommand
from leakcheck.project.check import only
from leakcheck.settings import Choice, OutputSettings


@click.command(cls=ScriptCommand, context_settings={"allow_interspersed_args": False})
@click.argument("script")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@options_of(Choice)
@options_of(OutputSettings)
def run(script: str, arguments: tuple[str, ...], **options: Any) -> None:
    """Run a training script, and find what it fits on its test rows.

    Output options may also follow the script's name. Everything after `--` goes to the script.

    \b
    leakcheck run train.py
    leakcheck run train.py --epochs 5 --format json
    leakcheck run --html report.html train.py -- --format csv
    """
    from leakcheck.api.script import check_script

    flags = given(options)
    outputs, choice = OutputSettings.of(only(flags, OutputSettings)), Choice.of(only(flags, Choice))
    redact_errors(outputs)
    report = check_script(script, arguments, choice, keep_stdout=outputs.format != "text")
    deliver([(report, outputs)])
