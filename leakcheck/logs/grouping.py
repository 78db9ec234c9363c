"""Sorts a ledger's runs by the test set that they share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from leakcheck.errors import InputError, unknown
from leakcheck.logs.history import HeldOut, History
from leakcheck.logs.keeping import kept_trials
from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.metrics import Meaning, Measure, meanings
from leakcheck.logs.params import Kind, configuration, kind_of, of_kind
from leakcheck.logs.sameness import sameness
from leakcheck.logs.scores import moments
from leakcheck.logs.settings import LogSettings
from leakcheck.logs.trials import Curves, Trial
from leakcheck.logs.words import is_named, split_in, words
from leakcheck.wording import without_secrets

Score = tuple[Measure, float]
Key = tuple[str, str]  # an experiment, and the data that its runs name


def history_of(ledger: Ledger, settings: LogSettings) -> History:
    _check_named(ledger, settings)
    params = {run: _inherited(run, ledger) for run in ledger.runs}
    sets: list[HeldOut] = []
    scores: dict[str, Meaning] = {}
    for (experiment, data), runs in _by_data(params).items():
        metrics = dict.fromkeys(name for run in runs for name in run.curves)
        directions = {name: sign for run in runs for name, sign in run.objectives.items()}
        found = meanings(metrics, settings.test_metric, settings.validation_metric, directions)
        if any(meaning.split == "test" for meaning in found.values()):
            _take_objectives_as_validation(found, directions, ledger)
        scores |= found
        for subset in sorted({meaning.subset for meaning in found.values() if meaning.split == "test"} or {""}):
            trials = [_trial(run, params[run], found, subset) for run in runs]
            sets.append(_held_out(", ".join(filter(None, [experiment, data, subset and f"test set {subset}"])), trials))
    if len(tested := [each for each in sets if each.scored]) == 1:
        tested[0].name = ""
    return History(ledger.runs, sets, scores, None if settings.budget is None else int(settings.budget))


def _check_named(ledger: Ledger, settings: LogSettings) -> None:
    if not ledger.named:
        return
    metrics = dict.fromkeys(name for run in ledger.runs for name in run.curves)
    for pattern in ledger.named:
        if not any(is_named(name, [pattern]) for name in metrics):
            raise unknown("metric", pattern, metrics, "the log")
    for name in metrics:
        if is_named(name, settings.test_metric) and is_named(name, settings.validation_metric):
            raise InputError(f"--test-metric and --validation-metric both name {name!r}. Give it to one of them.")


def _inherited(run: Run, ledger: Ledger) -> dict[str, Any]:
    """A child run, such as one fold, has its parents' settings."""
    params, seen = run.params, {run}
    while run.parent and (parent := ledger.by_id.get(run.parent)) and parent not in seen:
        params = {key: value for key, value in parent.params.items() if kind_of(key) is not Kind.KEPT_SETTING} | params
        seen.add(run := parent)
    return params


def _by_data(params: Mapping[Run, Mapping[str, Any]]) -> dict[Key, list[Run]]:
    by_digest: dict[str, Key] = {}
    keys: dict[Run, Key] = {}
    for run, given in params.items():
        named = [_data_name(key, value) for key, value in of_kind(given, Kind.DATA)]
        keys[run] = (run.experiment, ", ".join(named))
        for data in run.datasets:
            if split_in(words(data.role)) == "test":
                # Preprocessing changes a digest, so only equal ones tell anything.
                label = ", ".join([*named, data.name + (f" ({data.rows:,} rows)" if data.rows else "")])
                keys[run] = by_digest.setdefault(data.digest, (run.experiment, label))
    declared = defaultdict(set)
    for run, key in keys.items():
        if key[1]:
            declared[run.experiment].add(key)
    groups = defaultdict(list)
    for run, key in keys.items():
        only = declared[run.experiment]
        groups[next(iter(only)) if len(only) == 1 else key].append(run)
    return groups


def _data_name(key: str, value: str) -> str:
    """Neither a test file's folder nor an address's signature makes it other data."""
    public = without_secrets(value)
    return PurePath(public).name if "test" in words(key) else public


def _take_objectives_as_validation(found: dict[str, Meaning], objectives: Mapping[str, int], ledger: Ledger) -> None:
    for name in objectives.keys() & found.keys():
        if found[name].split in (None, "train") and not split_in(words(name)):
            found[name] = found[name]._replace(split="validation")
            ledger.remark(f"The search optimised {name!r}, which equals no test score and was taken as validation.")


def _trial(run: Run, params: Mapping[str, Any], found: Mapping[str, Meaning], subset: str) -> Trial:
    trial = Trial(run, params, configuration(run, params))
    for name, curve in run.curves.items():
        meaning = found.get(name)
        if meaning and meaning.split and (meaning.subset == subset or (meaning.split != "test" and not meaning.subset)):
            trial.take(curve, meaning)
    return trial


def _held_out(name: str, trials: Sequence[Trial]) -> HeldOut:
    _promote_copies(trials)
    same = sameness(trials)
    for trial in same.trials if same and same.is_certain else ():
        _count_validation_as_test(trial)
    return HeldOut(name, trials, kept_trials(trials), same)


def _promote_copies(trials: Sequence[Trial]) -> None:
    """A `best_` or `final_` score is a copy only where the log holds the original."""
    if not any(trial.copies for trial in trials):
        return
    originals = {score for trial in trials for score in _scores(trial.test)}
    of_children: dict[str | None, set[Score]] = defaultdict(set)
    for trial in (each for each in trials if each.run.parent):
        of_children[trial.run.parent].update(_scores(trial.test or trial.reported("test")))
    for trial in (each for each in trials if each.copies):
        if not trial.test and (reported := trial.reported("test")):
            rivals = of_children.get(trial.run.id) or (set() if trial.validation else originals)
            if not rivals.isdisjoint(_scores(reported)):
                continue
            trial.test = reported
            trial.copies = {key: curves for key, curves in trial.copies.items() if key[0] != "test"}
        trial.validation = trial.reported("validation") | trial.validation
        trial.train = trial.reported("train") | trial.train


def _scores(curves: Curves) -> Iterator[Score]:
    return ((measure, value) for measure, curve in curves.items() for value in curve.values)


def _count_validation_as_test(trial: Trial) -> None:
    for measure, validation in trial.validation.items():
        test = trial.test.get(measure)
        if test is None:
            trial.test[measure] = validation
        elif len(validation.values) > len(test.values):
            paired = set(zip(moments(test), test.values, strict=True))
            logged = enumerate(zip(moments(validation), validation.values, strict=True))
            trial.test[measure] = validation.part([at for at, pair in logged if pair not in paired]) + test
    trial.validation = {}
