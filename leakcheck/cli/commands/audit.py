"""`leakcheck audit`."""

from typing import Any

import click

from leakcheck.cli.options import given, options_of
from leakcheck.cli.reporting import Outputs, deliver
from leakcheck.cli.status import showing_progress
from leakcheck.settings import AuditSettings


@click.command()
@click.argument("data", nargs=-1, required=True)
@options_of(AuditSettings)
@options_of(Outputs)
def audit(data: tuple[str, ...], **options: Any) -> None:
    """Check a dataset and its split for leaks.

    \b
    leakcheck audit data.csv --group author --time date
    leakcheck audit train.csv valid.csv test.csv --target y
    leakcheck audit train=a.csv 'test=b-*.parquet'
    leakcheck audit data/
    """
    from leakcheck import auditing

    outputs = Outputs.take(options)
    with showing_progress():
        report = auditing.audit(list(data), **given(options))
    deliver(report, outputs)
