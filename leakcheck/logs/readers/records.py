"""Turns flat records, wide or long, into runs. Plain tables and several trackers' histories are such records."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.params import Kind, kind_of, mark, spelled
from leakcheck.logs.readers import mlflow
from leakcheck.logs.readers.columns import Columns, Record, columns_of
from leakcheck.logs.readers.dividing import Part, divided
from leakcheck.logs.values import number, seconds
from leakcheck.logs.words import split_in, words

MLFLOW_ID_LENGTH = 32
MODEL_COLUMNS = ("model", "model_name", "config", "method")


def enter_table(template: Run, records: Sequence[Record], ledger: Ledger, split: str = "") -> None:
    """Records that may describe many runs. `split` is for a file whose name alone says what it scores."""
    columns = columns_of(records, ledger.named)
    if split and not columns.with_split and "split" not in columns.roles:
        columns.scores = {column: f"{split}/{name}" for column, name in columns.scores.items()}
    parts = list(divided(records, columns, is_named=bool(columns.naming)))
    if columns.axis and len(parts) == len(records) > 1 and not columns.of_kind(Kind.REPEAT):
        # With a row for each run, the epoch tells checkpoints apart.
        columns.params[columns.axis] = columns.axis
        parts = [Part(part.records, list(columns.params)) for part in parts]
    runs = [_filled(_titled(template, part.records[0], columns, len(parts) > 1), part, columns) for part in parts]
    if columns.naming == [columns.roles.get("experiment")] and len({run.experiment for run in runs}) == len(runs):
        for run in runs:  # an "experiment" for each row is a run's name
            run.name, run.experiment = run.experiment, template.file
    _note_objective(runs)
    for run in runs:
        if ledger.by_id.get(run.id, run).file == run.file:
            ledger.add(run)


def enter_run(template: Run, records: Sequence[Record], ledger: Ledger, *, may_search: bool) -> list[Run]:
    """The history of one run. If it `may_search`, settings logged beside its scores divide it into parts."""
    columns = columns_of(records, ledger.named)
    columns.roles = {role: column for role, column in columns.roles.items() if column not in columns.naming}
    scored = [values for _, values in records if not columns.with_split.isdisjoint(values)] if may_search else []
    beside_scores = {key for values in scored for key in values}
    # Without epochs, what varies beside a logged configuration is a schedule or a measurement.
    kinds = [Kind.REPEAT] if template.params and "epoch" not in columns.roles else list(Kind)
    columns.params = {key: key for key in columns.params if key in beside_scores and kind_of(key) in kinds}
    parts = list(divided(records, columns, is_named=True)) or [Part([], [])]
    names = [f"{template.name}, part {at}" for at in range(1, len(parts) + 1)] if parts[1:] else [template.name]
    return [
        ledger.add(_filled(replace(template, name=name), part, columns))
        for name, part in zip(names, parts, strict=True)
    ]


def _titled(template: Run, first: Record, columns: Columns, is_one_of_many: bool) -> Run:
    row, values = first
    cells = (values.get(columns.roles.get(role, "")) for role in ("id", "name", "experiment"))
    id, name, experiment = (str(cell) if spelled(cell) else "" for cell in cells)
    line = row and (row.line or row.position + 1)
    name = name or id
    if is_one_of_many:
        model = next((values[key] for key in values if key.lower() in MODEL_COLUMNS and values[key]), "the run")
        name, experiment = name or f"{model} on line {line}", experiment or template.file
    return replace(
        template,
        id=id if len(id) == MLFLOW_ID_LENGTH else f"{template.file}:{line}",
        name=f"run {name}" if name.isdigit() else name or template.name,
        experiment=experiment or template.experiment,
    )


def _filled(template: Run, part: Part, columns: Columns) -> Run:
    run = replace(template, params=dict(template.params), labels=dict(template.labels), curves={}, objectives={})
    epoch_at, step_at, time_at = (columns.roles.get(role, "") for role in ("epoch", "step", "time"))
    marked = []
    for row, values in part.records:
        epoch = number(values.get(epoch_at))
        step = number(values[step_at]) if step_at in values else None
        step = step if step is not None else epoch if epoch is not None else values.get("_step")
        time = seconds(values[time_at]) if time_at in values else None
        run.started = run.started or time
        for metric, cell in columns.scores_in(values):
            run.log(metric, number(cell), step, time, row)
        run.log("epoch", epoch, step)
        for column in part.settings:
            if values.get(column) is not None:
                run.params[columns.params[column]] = values[column]
        if columns.labels and _label(run, values, columns):
            marked.append(step)
    if 0 < len(marked) < len(part.records) and marked[-1] is not None and not _is_the_end(run, marked[-1]):
        run.labels.setdefault("best_step", marked[-1])
    return run


def _label(run: Run, values: dict[str, Any], columns: Columns) -> bool:
    """Take a record's notes and flags, and say whether they mark it as kept. A later blank undoes no mark."""
    labels = {key: values[column] for column, key in columns.labels.items() if values.get(column) is not None}
    for key, value in labels.items():
        if not mark({key: run.labels.get(key)}):
            mlflow.tag(run, key, value)
    return bool(mark(labels))


def _is_the_end(run: Run, step: float) -> bool:
    """A "final" on the last step marks the run, and chooses no checkpoint."""
    return all(each is None or each <= step for curve in run.curves.values() for each in curve.steps)


def _note_objective(runs: Sequence[Run]) -> None:
    """An export of a study has a `value` column, which is a test score if it always equals one."""
    valued = [run for run in runs if "value" in run.curves]
    for metric in valued[0].curves if len(valued) > 1 else ():
        is_equal = (metric in run.curves and run.curves[metric].values == run.curves["value"].values for run in valued)
        if split_in(words(metric)) == "test" and all(is_equal):
            for run in valued:
                run.objectives[metric] = 0
