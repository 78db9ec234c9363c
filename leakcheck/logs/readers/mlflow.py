"""What MLflow's stores have in common."""

import re
from collections.abc import Mapping
from typing import Any

from leakcheck.logs.ledger import Data, Run

CONTEXT = "mlflow.data.context"


def tag(run: Run, key: str, value: Any) -> None:
    if key == "mlflow.parentRunId":
        run.parent = value
    elif key == "mlflow.runName":
        run.name = value
    elif key == "mlflow.note.content" or not key.startswith("mlflow."):
        run.labels[key] = value


def dataset(role: str | None, record: Mapping[str, Any]) -> Data:
    name = record.get("name", "")
    rows = re.search(r'"num_rows": (\d+)', record.get("profile") or "")
    return Data(role or name, name, record["digest"], int(rows[1]) if rows else None)
