"""`leakcheck.verify`."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from leakcheck.auditing import report_on
from leakcheck.data.dataset import Dataset
from leakcheck.data.opening import open_dataset
from leakcheck.data.schema import Kind
from leakcheck.errors import InputError
from leakcheck.evidence.sample import sample
from leakcheck.reference import presenting
from leakcheck.reference.measuring import quietly_on_one_thread, study_of
from leakcheck.reference.metrics import task_of
from leakcheck.reference.own_model import task_of_estimator
from leakcheck.reference.settings import VerifySettings
from leakcheck.report import Report
from leakcheck.results.finding import Severity
from leakcheck.results.outcome import Judgements
from leakcheck.rules.engine import choose, judge

MOST_SEED = 2**31


def verify(data: Any, *, estimator: Any = None, **options: Any) -> Report:
    """Audit a split, then measure how much its leaks flatter a model's score.

    `data` and the options are those of `audit`, with `metric`, `model`, `predictions`, `tolerance` and `seed`.
    `estimator` takes the place of the reference model in the headline; it is cloned, and never fitted itself.
    The figures are in `report.to_dict()["impact"]`.
    """
    typed = VerifySettings.of(options)
    settings = _validated(typed, estimator)
    implied_task = _implied_task(settings, estimator)
    rules = choose(settings, "audit", "verify")
    with open_dataset(data, settings) as dataset, quietly_on_one_thread():
        _settle_task(dataset, implied_task)
        audited = judge([rule for rule in rules if rule.command == "audit"], dataset)
        study = study_of(dataset, settings, estimator, _rules_with_errors(audited))
        judgements = _joined(audited, judge([rule for rule in rules if rule.command == "verify"], study))
        report = report_on(dataset, judgements, data, typed, "verify")
    conclusion = study.impact.conclusion(
        bool(_rules_with_errors(judgements)), not (report.simulated or report.obstacle)
    )
    return replace(
        report,
        headline=presenting.headline(study.impact, conclusion),
        sections={**report.sections, "impact": presenting.section(study.impact, conclusion)},
        tables=[*report.tables, *presenting.tables(study.impact)],
        charts=[*presenting.charts(study.impact), *report.charts],
    )


def _validated(settings: VerifySettings, estimator: Any) -> VerifySettings:
    """Refuse what cannot work before any data is read."""
    sources = {"an estimator": estimator, "--model": settings.model, "--predictions": settings.predictions}
    if len(given := [name for name, value in sources.items() if value is not None]) > 1:
        raise InputError(f"give either {given[0]} or {given[1]}, not both")
    if not 0 <= settings.seed < MOST_SEED:
        raise InputError(f"--seed takes a number from 0 to {MOST_SEED - 1}, not {settings.seed}")
    return replace(settings, tolerance=None if settings.tolerance is None else _positive(settings.tolerance))


def _positive(tolerance: Any) -> float:
    with suppress(TypeError, ValueError):
        if 0 < float(tolerance) < math.inf:
            return float(tolerance)
    raise InputError(f"--tolerance takes a number above 0, such as 0.02, not {tolerance!r}")


def _implied_task(settings: VerifySettings, estimator: Any) -> str | None:
    """What the estimator, or else the metric, takes the target for. Either is refused here if it is unusable."""
    by_metric = task_of(settings.metric)
    return (None if estimator is None else task_of_estimator(estimator)) or by_metric


def _settle_task(dataset: Dataset, implied_task: str | None) -> None:
    """Whole numbers, such as grades, are classes or amounts as the metric or the estimator has it."""
    if (target := dataset.columns.target) is None:
        raise InputError("verify needs --target, the column that the models predict")
    if dataset.settings.task is None and dataset.kinds[target] is Kind.NUMBER:
        values = sample(dataset)[target].drop_nulls()
        if values.round().equals(values):
            dataset.settings = replace(dataset.settings, task=implied_task)


def _rules_with_errors(judgements: Judgements) -> set[str]:
    """A leak that is ignored or in the baseline still flatters the score."""
    return {finding.rule for finding in judgements.all_findings if finding.severity is Severity.ERROR}


def _joined(first: Judgements, second: Judgements) -> Judgements:
    return Judgements(
        sorted([*first.findings, *second.findings], key=lambda finding: finding.severity.rank),
        [*first.passed, *second.passed],
        [*first.skipped, *second.skipped],
        [*first.accepted, *second.accepted],
        [*first.remarks, *second.remarks],
    )
