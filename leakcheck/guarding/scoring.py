"""Turns each scoring into leaks. Some verdicts wait for the end, because they depend on what else was scored."""

from dataclasses import dataclass, field, replace
from itertools import count
from operator import length_hint
from weakref import WeakKeyDictionary

import numpy as np

from leakcheck.arrays import Mask
from leakcheck.guarding.estimators import Learning
from leakcheck.guarding.ledger import Batch
from leakcheck.guarding.lineage import Fit, Rows
from leakcheck.guarding.observations import Doubt, Kind, Leak, Line
from leakcheck.guarding.overlap import SIZEABLE_SHARE, copied, covers, fitted_by_model, fitted_upstream, is_run

HANDFUL = 10  # so few predictions are a demonstration, unless they are seen to be scored
LEAST_TEST_SHARE = 0.05


@dataclass
class Scoring:
    """The circumstances of one call of `predict` or `score`."""

    rows: int
    is_scored: bool = True  # a score was computed, as opposed to predictions alone
    is_test_side: bool = False  # a splitter held the rows out
    is_sizeable: bool = True
    is_on_training: bool = False  # the rows take in the whole training set
    is_search: bool = False
    tests: dict[Line, "Scoring"] = field(default_factory=dict)  # of the same model, on rows that no fit had seen
    follows_honest_score: bool = False
    order: int = field(default_factory=count().__next__)


class Scorings:
    def __init__(self) -> None:
        self._suspicions: dict[tuple[object, ...], tuple[Leak, Scoring]] = {}
        self._tests: WeakKeyDictionary[Fit, dict[Line, Scoring]] = WeakKeyDictionary()
        self._last_test = -1
        self._last_of_length: dict[int, Scoring] = {}
        self._has_honest_score = False

    def on_model(self, model: Fit, batch: Batch, line: Line, *, is_scored: bool) -> None:
        scored, trained = batch.rows, model.rows
        is_sizeable = len(scored) > HANDFUL and len(scored) >= LEAST_TEST_SHARE * len(trained)
        scoring = Scoring(len(scored), is_scored, bool(scored.held_out), is_sizeable)
        scoring.tests = self._tests.setdefault(model, {})
        scoring.follows_honest_score = self._has_honest_score
        self._last_of_length[len(scored)] = scoring
        if scored.identity in model.batches or scored.identity in (trained.identity, trained.drawn_from):
            scoring.is_on_training = True
            if scored.held_out and model.supervised:
                self._suspect(_leak(Kind.TRAINED, model, line, np.ones(len(scored), bool), None), scoring)
            return
        scoring.is_on_training = covers(scored, trained)
        shared = fitted_by_model(scored, trained)
        if _is_training_score(model, scored, shared, scoring.is_on_training):
            return
        leaks = _upstream_leaks(scored, trained, line)
        if model.supervised and shared is not None:
            doubt = Doubt.WHOLE_DATA if scoring.is_on_training else _doubt_about(shared, scored, trained)
            leaks.append(_leak(Kind.TRAINED, model, line, shared, doubt))
        elif model.supervised and not leaks and (copies := copied(scored, trained, batch.table)) is not None:
            leaks.append(_leak(Kind.COPIED, model, line, copies, Doubt.COPIES))
        for leak in leaks:
            self._suspect(leak, scoring)
        if shared is None and not scoring.is_on_training and (is_scored or is_sizeable or scored.held_out):
            self._has_honest_score = True
            if all(leak.doubt for leak in leaks):
                scoring.tests[line], self._last_test = scoring, scoring.order

    def on_folds(self, held_out: Rows, line: Line, kind: Kind) -> None:
        """Rows that a splitter held out, for a model whose own training rows were not seen."""
        scoring = Scoring(len(held_out), is_search=kind is Kind.BEFORE_SEARCH)
        self._has_honest_score = True
        for leak in _upstream_leaks(held_out, None, line):
            self._suspect(leak if leak.kind is Kind.RESAMPLED else replace(leak, kind=kind), scoring)

    def on_metric(self, truth: object) -> None:
        """A metric is taken to score the last predictions of its length."""
        if scoring := self._last_of_length.get(length_hint(truth)):
            scoring.is_scored = True

    def leaks(self) -> list[Leak]:
        return [leak for suspicion in self._suspicions.values() if (leak := self._settled(*suspicion))]

    def _suspect(self, leak: Leak, scoring: Scoring) -> None:
        """A loop repeats its leak; the first instance that is not excused stands for all."""
        what = (leak.kind, leak.estimator, leak.fitted, leak.scored, leak.doubt, len(leak.positions) == scoring.rows)
        how = (scoring.is_test_side, scoring.is_sizeable, scoring.is_on_training)
        earlier = self._suspicions.get((*what, *how))
        if earlier is None or self._settled(*earlier) is None:
            self._suspicions[*what, *how] = leak, scoring

    def _settled(self, leak: Leak, scoring: Scoring) -> Leak | None:
        if scoring.is_search:
            # The search's winner is often fitted anew, so a clean test of any later model counts.
            return replace(leak, doubt=Doubt.TESTED_APART) if self._last_test > scoring.order else leak
        tests = scoring.tests.values()
        if scoring.is_on_training and tests:
            return None
        if leak.kind is not Kind.TRAINED:
            return leak
        # Beside a real test, a part of the training set is just that. Predictions for new rows are no test.
        is_tested = any(test.is_scored or test.is_test_side or not scoring.is_scored for test in tests)
        if is_tested and len(leak.positions) == scoring.rows and not scoring.is_test_side:
            return None
        return leak if scoring.is_scored else _if_only_predicted(leak, scoring)


def _is_training_score(model: Fit, scored: Rows, shared: Mask | None, covers_training: bool) -> bool:
    if covers_training:
        return len(scored) == len(model.rows) or not model.supervised or scored.held_out is False
    if shared is None:
        return False
    return scored.held_out is False or (model.rows.held_out is False and not scored.held_out and bool(shared.all()))


def _doubt_about(shared: Mask, scored: Rows, trained: Rows) -> Doubt | None:
    is_few = shared.mean() < SIZEABLE_SHARE and not is_run(scored, trained, int(shared.sum()))
    return Doubt.FEW_ROWS if is_few else None


def _if_only_predicted(leak: Leak, scoring: Scoring) -> Leak | None:
    """A score worked out by hand cannot be seen, so it is presumed unless this looks like a final model in use."""
    if not scoring.is_test_side and (scoring.is_on_training or not scoring.is_sizeable):
        return None
    if not scoring.follows_honest_score:
        return leak
    return replace(leak, doubt=leak.doubt or Doubt.SCORE_UNSEEN) if scoring.is_test_side else None


def _upstream_leaks(scored: Rows, trained: Rows | None, line: Line) -> list[Leak]:
    leaks = []
    for fit in scored.traces:
        fitted = fitted_upstream(fit, scored, trained)
        if fitted is not None:
            doubt = Doubt.ONLY_CATEGORIES if fit.learning is Learning.CATEGORIES else None
            leaks.append(_leak(_kind(fit, scored, trained), fit, line, fitted, doubt))
    return leaks


def _kind(fit: Fit, scored: Rows, trained: Rows | None) -> Kind:
    if fit.resamples:
        return Kind.RESAMPLED
    is_refit = trained is not None and len(fit.rows) == len(scored) and fit not in trained.traces
    return Kind.REFITTED if is_refit else Kind.BEFORE_SPLIT


def _leak(kind: Kind, fit: Fit, line: Line, fitted: Mask, doubt: Doubt | None) -> Leak:
    return Leak(kind, fit.estimator, fit.line, line, np.flatnonzero(fitted), len(fitted), doubt)
