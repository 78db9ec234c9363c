"""What a log shows as kept: a run among runs, or a checkpoint within a run."""

import re
from collections.abc import Sequence

from leakcheck.logs.ledger import Curve
from leakcheck.logs.params import Kind, Pairs, firmness, kind_of, mark, of_kind, spelled
from leakcheck.logs.scores import is_same, moments
from leakcheck.logs.trials import Curves, Trial
from leakcheck.logs.values import number
from leakcheck.logs.words import words

BEST_PREFIX = re.compile(r"(?i)best[\W_]*(?:params?[\W_]+)?")
MOST_MARKS = 50  # more marked runs than this are a naming habit, not a choice


def kept_trials(trials: Sequence[Trial]) -> list[Trial]:
    """The runs that were kept. A refit takes the configuration of the run that it repeats."""
    marks = {trial: _firmness(trial) for trial in trials}
    firmest = max(marks.values())
    marked = [trial for trial in trials if marks[trial] == firmest > 0]
    if len(marked) > MOST_MARKS:
        return []
    others = [trial for trial in trials if not marks[trial] and (trial.test or trial.validation)]
    kept = []
    for trial in marked:
        originals = _originals(trial, others)
        if len({original.config for original in originals}) == 1:
            trial.config = originals[0].config
        is_repeat = bool(originals) and not trial.validation
        kept += [trial, *originals] if is_repeat else [trial]
    return _named_as_best(trials) or kept or _closing_refit(trials)


def _firmness(trial: Trial) -> int:
    run = trial.run
    is_summary = not trial.test and not trial.validation and bool(trial.reported("test"))
    names_settings = any(kind_of(key) is Kind.KEPT_SETTING for key in run.params) and not trial.validation
    return max(firmness(run.name), mark(run.labels), mark(run.params), int(is_summary or names_settings))


def _originals(trial: Trial, others: Sequence[Trial]) -> list[Trial]:
    """The runs that a final or summary run repeats: by its settings, or else by its scores."""
    if trial.validation and trial.test:
        return []
    best = {BEST_PREFIX.sub("", key, count=1): value for key, value in of_kind(trial.run.params, Kind.KEPT_SETTING)}
    settings = best or dict(trial.config)
    alike = [other for other in others if _agrees(settings, other.config)]
    if len({other.config for other in alike}) == 1:
        seed = of_kind(trial.params, Kind.REPEAT)
        return [other for other in alike if of_kind(other.params, Kind.REPEAT) == seed] or alike
    if not best and not alike and any(key for key in settings) and trial.test:
        return []
    scores = trial.test or trial.reported("test")
    return [other for other in alike or others if _scored_alike(scores, other.test or other.reported("test"))]


def _agrees(settings: dict[str, str], config: Pairs) -> bool:
    shared = [settings[key] == value for key, value in config if key in settings]
    return bool(shared) and all(shared)


def _scored_alike(scores: Curves, curves: Curves) -> bool:
    """Whether the last of these scores are among another run's."""
    shared = scores.keys() & curves.keys()
    return bool(shared) and all(_positions(curves[each], scores[each].values[-1]) for each in shared)


def _named_as_best(trials: Sequence[Trial]) -> list[Trial]:
    """The runs that a tag or parameter such as best_run_id points to."""
    names = {
        spelled(value)
        for trial in trials
        for key, value in (trial.run.params | trial.run.labels).items()
        if kind_of(key) is Kind.FLAG or (kind_of(key) is Kind.KEPT_SETTING and "run" in words(key))
    }
    names = {name for name in names if name and not name.isdigit()}
    return [trial for trial in trials if trial.run.id in names or trial.run.name in names]


def _closing_refit(trials: Sequence[Trial]) -> list[Trial]:
    """A last run that repeats a validated configuration and scores only test is the final one, whatever its name."""
    last = max(reversed(trials), key=lambda trial: trial.run.started or 0)
    unvalidated = [trial for trial in trials if trial.test and not trial.validation]
    is_refit = unvalidated == [last] and any(trial.config == last.config and trial.validation for trial in trials)
    return [last] if is_refit else []


def without_closing_score(trial: Trial) -> Curves:
    """The test curves during training, without a last score of a restored checkpoint."""
    count = trial.evaluations
    if count < 3:
        return trial.test
    *earlier, last = moments(trial.looks)
    is_out_of_order = last is None or last in earlier
    is_unvalidated = count - 1 in {len(curve.values) for curve in trial.validation.values()}
    repeats_a_loss = any(each.is_loss and curve.values[-1] in curve.values[:-1] for each, curve in trial.test.items())
    if not (is_out_of_order or is_unvalidated or (repeats_a_loss and not trial.validation)):
        return trial.test
    return {each: curve.part(range(min(len(curve.values), count - 1))) for each, curve in trial.test.items()}


def kept_moments(trial: Trial, curves: Curves) -> set[float | None]:
    """The checkpoints that the run may have kept. Equal scores can leave several."""
    stated = _stated_moments(trial, max(curves.values(), key=lambda curve: len(curve.values)))
    scored = _moments_scoring(trial.copies.get(("test", "best"), {}), curves)
    if not scored:
        closing = {each: curve for each, curve in trial.test.items() if len(curve.values) > len(curves[each].values)}
        scored = _moments_scoring(closing or trial.copies.get(("test", "final"), {}), curves)
        if any(moments(curve)[-1] in scored for curve in curves.values()):
            scored = set()  # the model as training left it was not chosen
    return (stated & scored) or scored or stated


def _moments_scoring(scores: Curves, curves: Curves) -> set[float | None]:
    found = []
    for measure in scores.keys() & curves.keys():
        when = moments(curves[measure])
        found.append({when[at] for at in _positions(curves[measure], scores[measure].values[-1])})
    # The best accuracy and the best loss may come from different checkpoints.
    return (set.intersection(*found) or set.union(*found)) if found else set()


def _positions(curve: Curve, score: float) -> list[int]:
    return [at for at, value in enumerate(curve.values) if is_same(value, score)]


def _stated_moments(trial: Trial, looks: Curve) -> set[float | None]:
    """The checkpoint that a value such as best_epoch gives."""
    run = trial.run
    stated = run.params | run.labels | {name: curve.values[-1] for name, curve in run.curves.items()}
    for key, value in stated.items():
        if kind_of(key) is not Kind.KEPT_STEP or (position := number(value)) is None:
            continue
        epochs = run.curves.get("epoch")
        if "epoch" in words(key) and epochs and not isinstance(moments(epochs), range):
            steps = {step for step, epoch in zip(epochs.steps, epochs.values, strict=True) if epoch == position}
            return steps.intersection(moments(looks))
        return {moment for moment in moments(looks) if moment == position}
    return set()
