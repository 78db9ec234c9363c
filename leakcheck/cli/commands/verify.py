"""`leakcheck verify`."""

from dataclasses import replace
from typing import Any

import click

from leakcheck.cli.options import options_of
from leakcheck.cli.project import check_and_deliver, configuration_options
from leakcheck.project.check import DATASET
from leakcheck.reference.settings import VerifySettings
from leakcheck.settings import OutputSettings

VERIFICATION = replace(DATASET, command="verify", function="verify", settings=VerifySettings)


@click.command()
@click.argument("data", nargs=-1, required=True)
@options_of(VerifySettings)
@options_of(OutputSettings)
@configuration_options
def verify(data: tuple[str, ...], **options: Any) -> None:
    """Audit a split, then measure what its leaks are worth.

    \b
    leakcheck verify data.csv --target age --group author
    leakcheck verify train.csv test.csv --target y --metric roc_auc
    leakcheck verify data.csv --target y --id id --predictions predictions.csv
    """
    check_and_deliver(data, [VERIFICATION], options)
