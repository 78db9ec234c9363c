"""`leakcheck audit`."""

from typing import Any

import click

from leakcheck.cli.options import options_of
from leakcheck.cli.project import check_and_deliver, configuration_options
from leakcheck.project.check import KINDS
from leakcheck.settings import AuditSettings, OutputSettings


@click.command()
@click.argument("data", nargs=-1)
@options_of(AuditSettings)
@options_of(OutputSettings)
@configuration_options
def audit(data: tuple[str, ...], **options: Any) -> None:
    """Check a dataset and its split for leaks.

    With no DATA, check every dataset and log in the project's configuration.

    \b
    leakcheck audit data.csv --group author --time date
    leakcheck audit train.csv valid.csv test.csv --target y
    leakcheck audit train=a.csv 'test=b-*.parquet'
    leakcheck audit data/
    """
    check_and_deliver(data, KINDS, options)
