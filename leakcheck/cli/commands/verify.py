"""`leakcheck verify`."""

from typing import Any

import click

from leakcheck.cli.options import given, options_of
from leakcheck.cli.reporting import Outputs, deliver
from leakcheck.cli.status import showing_progress
from leakcheck.reference.settings import VerifySettings


@click.command()
@click.argument("data", nargs=-1, required=True)
@options_of(VerifySettings)
@options_of(Outputs)
def verify(data: tuple[str, ...], **options: Any) -> None:
    """Audit a split, then measure what its leaks are worth.

    \b
    leakcheck verify data.csv --target age --group author
    leakcheck verify train.csv test.csv --target y --metric roc_auc
    leakcheck verify data.csv --target y --id id --predictions predictions.csv
    """
    outputs = Outputs.take(options)
    with showing_progress():
        from leakcheck import verifying

        report = verifying.verify(list(data), **given(options))
    deliver(report, outputs)
