"""`leakcheck logs`."""

from typing import Any

import click

from leakcheck.cli.options import given, options_of
from leakcheck.cli.reporting import Outputs, deliver
from leakcheck.cli.status import showing_progress
from leakcheck.logs.settings import LogSettings


@click.command()
@click.argument("paths", nargs=-1, required=True)
@options_of(LogSettings)
@options_of(Outputs)
def logs(paths: tuple[str, ...], **options: Any) -> None:
    """Check experiment logs for a test set that helped to choose the model.

    Reads MLflow, Optuna, TensorBoard, Weights & Biases, Hugging Face Trainer, Lightning, CSV and JSON Lines.

    \b
    leakcheck logs .
    leakcheck logs mlflow.db --budget 3
    leakcheck logs results.csv --test-metric lb_auc
    leakcheck logs http://localhost:5000
    """
    from leakcheck.logs.auditing import audit_logs

    outputs = Outputs.take(options)
    with showing_progress():
        report = audit_logs(paths, **given(options))
    deliver(report, outputs)
