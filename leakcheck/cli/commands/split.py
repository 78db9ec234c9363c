"""`leakcheck split`."""

import json
from dataclasses import replace
from typing import Any

import click

from leakcheck.cli.failure import redact_errors
from leakcheck.cli.options import given, options_of
from leakcheck.cli.project import tune_process
from leakcheck.cli.reporting import echo_text
from leakcheck.cli.status import showing_progress
from leakcheck.settings import OutputSettings
from leakcheck.splitting.settings import SplitSettings


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", required=True, help="A CSV, TSV, JSON Lines, Parquet or Arrow file.")
@options_of(SplitSettings)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="What to print.")
@click.option("--redact", is_flag=True, help="Leave cell values out of what is printed.")
def split(data: tuple[str, ...], output: str, form: str, redact: bool, **options: Any) -> None:
    """Write the data with a split that does not leak.

    \b
    leakcheck split data.csv --group author --target age -o fixed.csv
    leakcheck split data.csv --time date --gap 7d --folds 5 -o folds.parquet
    leakcheck split train.csv test.csv --repair -o repaired.csv
    """
    tune_process()
    from leakcheck.api import split as api

    redact_errors(OutputSettings(redact=redact))
    with showing_progress():
        summary = api.split(list(data), output, **given(options))
    if redact:
        summary = replace(summary, periods={})
    text = json.dumps(summary.to_dict(), indent=2) if form == "json" else str(summary)
    echo_text(text + "\n")
