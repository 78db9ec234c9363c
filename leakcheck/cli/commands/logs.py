"""`leakcheck logs`."""

from typing import Any

import click

from leakcheck.cli.options import options_of
from leakcheck.cli.project import check_and_deliver, configuration_options
from leakcheck.logs.settings import LogSettings
from leakcheck.project.check import LOG
from leakcheck.settings import OutputSettings


@click.command()
@click.argument("paths", nargs=-1)
@options_of(LogSettings)
@options_of(OutputSettings)
@configuration_options
def logs(paths: tuple[str, ...], **options: Any) -> None:
    """Check experiment logs for a test set that helped to choose the model.

    Reads MLflow, Optuna, TensorBoard, Weights & Biases, Hugging Face Trainer, Lightning, CSV and JSON Lines.

    \b
    leakcheck logs .
    leakcheck logs mlflow.db --budget 3
    leakcheck logs results.csv --test-metric lb_auc
    leakcheck logs http://localhost:5000
    """
    check_and_deliver(paths, [LOG], options)
