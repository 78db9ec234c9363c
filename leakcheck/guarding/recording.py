"""Enters each watched call in the ledger, and notes what could not be entered."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leakcheck.arrays import Mask
from leakcheck.guarding.calls import Call
from leakcheck.guarding.estimators import Learning, learning_of, state_of
from leakcheck.guarding.fits import Entry, Fits
from leakcheck.guarding.ledger import Batch, Ledger
from leakcheck.guarding.lineage import Fit, Rows
from leakcheck.guarding.observations import Gap, Kind, Line, Observations
from leakcheck.guarding.patching import FITS
from leakcheck.guarding.scoring import Scorings


@dataclass(eq=False)
class Folded:
    """Rows that a splitter is dividing, and which of them it has held out so far."""

    ledger: Ledger
    rows: Rows
    is_held: Mask

    def give(self, train: Any, test: Any) -> None:
        self.ledger.split(self.rows, train, test)

    def hold_out(self, _train: Any, test: Any) -> None:
        self.is_held[test] = True


class Recorder:
    def __init__(self, observations: Observations, fits: Fits) -> None:
        self._ledger = Ledger()
        self.scorings = Scorings()
        self._observations = observations
        self._fits = fits
        self._transformers: dict[Line, Fit] = {}  # for each line, a fit whose output was seen, or else the last

    def before(self, call: Call, line: Line) -> Batch | None:
        """Read the call's data if it is to be recorded, and say whether the calls inside it are to be watched."""
        known, is_fit = self._fits.of(call.owner), call.name in FITS
        if self._fits.is_passed_over(call.owner) and (not is_fit or call.name == "partial_fit"):
            self._observations.miss(Gap.REPEATS, line)
            return None
        if not is_fit and known.fit is None:
            known = self._fits.of_original(call.owner)
        batch = self._ledger.read(call.data, fitting=is_fit)
        # What is no estimator in scikit-learn's sense, or was put together from fitted parts, may hold a whole study.
        call.is_closed = batch is not None and hasattr(call.owner, "get_params") and bool(is_fit or known.fit)
        if batch is None and call.data is not None:
            self._observations.miss(Gap.UNREADABLE, line, type(call.data).__name__)
        if batch is None and is_fit:
            self._fits.put(call.owner, Entry(None, known.learning))
        elif is_fit:
            call.before = state_of(call.owner)
        return batch

    def after(self, call: Call, line: Line, batch: Batch, result: Any) -> None:
        if call.has_watched_inside and call.name not in FITS:
            return
        fit = self._fitted(call, line, batch) if call.name in FITS else self._fits.of(call.owner).fit
        if call.has_watched_inside:
            return
        if call.name in ("transform", "fit_transform"):
            self._ledger.transformed(fit, batch, call.data, result)
            if fit is None and learning_of(call.owner, None, {}, []) is not Learning.NOTHING:
                self._observations.miss(Gap.UNSEEN_FIT, line, call.owner_name)
        elif fit is None:
            self._observations.miss(Gap.UNSEEN_FIT, line, call.owner_name)
            if batch.rows.held_out:
                self.scorings.on_folds(batch.rows, line, Kind.BEFORE_SPLIT)
        elif call.name == "fit_resample":
            self._ledger.resampled(fit, batch, result)
        elif call.name not in FITS:
            self._observations.scorings += 1
            self.scorings.on_model(fit, batch, line, is_scored=call.name == "score")

    def to_split(self, call: Call, line: Line, *, is_needed: bool) -> Folded | None:
        batch = self._ledger.read(call.data, fitting=True)
        if batch is None and is_needed:
            self._observations.miss(Gap.UNREADABLE, line, type(call.data).__name__)
        if batch is None:
            return None
        self._ledger.divided(batch.rows)
        return Folded(self._ledger, batch.rows, np.zeros(len(batch.rows), bool))

    def cross_validated(self, folded: Folded, line: Line, kind: Kind) -> None:
        self._observations.scorings += 1
        held_out = folded.rows if folded.is_held.all() else folded.rows.part(np.flatnonzero(folded.is_held))
        self.scorings.on_folds(held_out, line, kind)

    def finish(self) -> None:
        self._observations.leaks = self.scorings.leaks()
        for line, fit in self._transformers.items():
            if not fit.output_seen:
                self._observations.miss(Gap.LOST_OUTPUT, line, fit.estimator)

    def _fitted(self, call: Call, line: Line, batch: Batch) -> Fit | None:
        known, learning = self._fits.of(call.owner), self._fits.learning(call)
        adds = call.name == "partial_fit"
        if call.has_watched_inside:
            self._fits.put(call.owner, Entry(None, learning))
            return None
        self._observations.fits += 1
        fit = self._ledger.fitted(call.owner_name, line, batch, learning, call.has_target, known.fit if adds else None)
        self._fits.put(call.owner, Entry(fit, learning))
        self._fits.share(call.owner, fit)
        if hasattr(call.owner, "get_support"):
            self._note_selection(call.owner, fit, batch)
        is_followed = line in self._transformers and self._transformers[line].output_seen
        if learning is Learning.VALUES and not is_followed and not hasattr(call.owner, "predict"):
            self._transformers[line] = fit
        return fit

    def _note_selection(self, selector: Any, fit: Fit, batch: Batch) -> None:
        try:
            support = np.asarray(selector.get_support())
        except Exception:  # the user's own call of it will fail, if there is one
            return
        self._ledger.selected(fit, batch, support)
