"""`leakcheck logs`: from logs to a report."""

import gc
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from leakcheck.baseline.comparing import less_baseline, with_baseline
from leakcheck.baseline.subjects import LogEvaluations
from leakcheck.errors import InputError
from leakcheck.logs.charts import charts_of
from leakcheck.logs.grouping import history_of
from leakcheck.logs.history import History
from leakcheck.logs.ledger import Ledger
from leakcheck.logs.params import UNLOGGED
from leakcheck.logs.settings import LogSettings
from leakcheck.logs.sources import read_logs
from leakcheck.report import Report
from leakcheck.results.finding import Severity
from leakcheck.rules.engine import choose, judge
from leakcheck.wording import agreeing, counted, listed, without_secrets

Source = str | os.PathLike[str]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large log is millions of small lists with no cycles, which the collector would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def audit_logs(paths: Source | Iterable[Source], **options: Any) -> Report:
    """Check that the test set took no part in choosing the model.

    `paths` are log files, folders to search, or the address of an MLflow server. The options are the flags of
    `leakcheck logs`: test_metric, validation_metric, budget, select, skip, threshold and fail_on.
    """
    settings = LogSettings.of(options)
    rules = choose(settings, "logs")
    sources = _sources(paths)
    ledger = read_logs(sources, [*settings.test_metric, *settings.validation_metric])
    history = history_of(ledger, settings)
    counts = _counts(history, ledger)
    deleted = counts["deleted_runs"]
    public = list(map(without_secrets, sources))
    return Report(
        judgements=less_baseline(judge(rules, history), settings, LogEvaluations(sources, history.evaluations)),
        subject=listed(public, 3),
        extent=counted(counts["runs"], "run") + (f", {deleted:,} deleted" if deleted else ""),
        headline=_headline(counts),
        command=f"leakcheck logs {shlex.join(public)} {settings.flags()}".strip(),
        fail_on=Severity(settings.fail_on),
        assumptions=list(_assumptions(history, ledger)),
        sections={"log": counts},
        charts=list(charts_of(history.tested)),
        private_names=history.private_names,
        origins=history.evaluations,
        inputs=with_baseline(ledger.files, settings),
    )


def _sources(paths: Any) -> list[str]:
    given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not given or not all(isinstance(each, str | os.PathLike) for each in given):
        raise InputError(f"audit_logs takes a path, an address or a list of them, not this {type(paths).__name__}")
    return [os.fspath(each) for each in given]


def _counts(history: History, ledger: Ledger) -> dict[str, Any]:
    return {
        "runs": len(ledger.by_id),
        "configs_on_test": sum(len(each.configurations.candidates) for each in history.tested),
        "test_evaluations": sum(each.evaluations for each in history.tested),
        "deleted_runs": sum(run.deleted for run in ledger.runs),
        "test_sets": len(history.tested),
        "test_metrics": history.metrics("test"),
        "validation_metrics": history.metrics("validation"),
        "cut_short": list(ledger.damaged),
    }


def _headline(counts: dict[str, Any]) -> str:
    evaluations, sets = counts["test_evaluations"], counts["test_sets"]
    if not evaluations:
        text = "The log shows no test score."
    else:
        subject = "The test set was" if sets == 1 else f"{sets:,} test sets were"
        how_often = (
            "once"
            if evaluations == 1
            else f"{evaluations:,} times, for {counted(counts['configs_on_test'], 'configuration')}"
        )
        text = f"{subject} scored {how_often}."
    return text + (" Part of the log is cut short." if counts["cut_short"] else "")


def _assumptions(history: History, ledger: Ledger) -> Iterator[str]:
    if damaged := ledger.damaged:
        verbs = agreeing(len(damaged), "is cut short or damaged, and was", "are cut short or damaged, and were")
        yield f"{listed(damaged)} {verbs} read as far as {agreeing(len(damaged), 'it is', 'they are')} whole."
    if running := len({run.id for run in ledger.runs if run.running}):
        yield f"{counted(running, 'run')} never finished or {agreeing(running, 'is', 'are')} still being written."
    if not history.tested:
        yield history.no_test_score[0].upper() + history.no_test_score[1:] + "."
    for split, flag in (("test", "--test-metric"), ("validation", "--validation-metric")):
        if history.tested and (metrics := history.metrics(split)):
            yield f"Read as {split} scores: {listed(metrics, 8)}. {flag} names others."
    if len(history.tested) > 1:
        yield f"Counted apart, as different test sets: {listed(repr(each.name) for each in history.tested)}."
    if any(sum(UNLOGGED in dict(config) for config in each.configurations.candidates) > 1 for each in history.tested):
        yield "Runs that logged no parameters were told apart by name, less any seed or fold number."
    yield from ledger.remarks
