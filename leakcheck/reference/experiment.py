"""Trains models under the given split and under leak-free ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from leakcheck.arrays import Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.names import TRAIN, is_test
from leakcheck.errors import NotChecked
from leakcheck.progress import announce
from leakcheck.reference.bench import Bench, Predictor, Split
from leakcheck.reference.comparing import compare
from leakcheck.reference.depth import depth_curve
from leakcheck.reference.designs import FEWEST_FOLDS, Designer, Splits, of_equal_size
from leakcheck.reference.impact import DepthCurve, Impact, Scores, Share
from leakcheck.reference.leaks import ScoredSplit
from leakcheck.reference.metrics import Metric
from leakcheck.reference.predictions import Predictions, pooled
from leakcheck.reference.units import shared_out

FEWEST_REPEATS, MOST_REPEATS = 2, 3
# Resampling sees a unit vary only as held-out rows. It sways the estimate as training rows too.
TRAINING_ALLOWANCE = 1.2


@dataclass(frozen=True, eq=False)
class Experiment:
    data: Dataset
    given: ScoredSplit
    metric: Metric
    bench: Bench
    designer: Designer

    def run(
        self, predictors: Mapping[str, Predictor], name: str, tolerance: float | None
    ) -> tuple[Impact, Predictions]:
        """The impact on the predictor of this name, and its predictions as split. The others get one repeat."""
        whole = [self._split(each.train.mask, each.held_out.mask) for each in self.given.comparisons]
        if not (whole := [each for each in whole if len(each.train) and len(each.held_out)]):
            raise NotChecked("the sample lacks training or held-out rows")
        repeats = self._leak_free(whole)
        splits = of_equal_size(whole, repeats, self.bench.seed)
        if splits is not whole:
            self.data.assume(
                f"A leak-free split leaves {len(splits[0].train):,} rows to train on, so the score as split is from "
                f"as many of its {len(whole[0].train):,}."
            )
        as_split = _predict(predictors, splits, "as split")
        first = as_split if repeats[0] is whole else _predict(predictors, repeats[0], "leak-free")
        leak_free = [first[name]] + [
            _predict({name: predictors[name]}, each, f"leak-free, repeat {number} of {len(repeats)}")[name]
            for number, each in enumerate(repeats[1:], 2)
        ]
        announce("Resampling the scores")
        ways = (as_split[name], leak_free)
        impact = compare(self.data, self.given, self.metric, name, ways, tolerance, TRAINING_ALLOWANCE)
        score = self.metric.score
        scores = {each: Scores(each, score(as_split[each]), score(first[each])) for each in predictors}
        scores[name] = Scores(name, impact.as_split, impact.leak_free)
        return replace(
            impact,
            repeats=len(repeats),
            training_rows=round(np.mean([len(each.train) for each in splits])),
            includes_drift=self.given.is_out_of_order,
            causes=self._shares(predictors[name], splits[0], as_split[name], impact.inflation),
            models=list(scores.values()),
            depth=self._depth_curve(),
        ), as_split[name]

    def _split(self, train: Mask, held_out: Mask) -> Split:
        return Split(np.flatnonzero(train[self.bench.rows]), np.flatnonzero(held_out[self.bench.rows]))

    def _leak_free(self, given: Splits) -> Sequence[Splits]:
        """Each repeat's splits. There is only one way to hold out the latest rows."""
        announce("Planning leak-free splits")
        if not self.given.causes:
            return [given]
        if self.given.is_out_of_order:
            return [self.designer.in_time(given)]
        first = self.designer.around(given)
        if len(given) > FEWEST_FOLDS:  # so many folds are repeats enough
            return [first]
        is_quick = len(first) <= FEWEST_FOLDS and self.metric.target.class_count <= 2
        count = MOST_REPEATS if is_quick else FEWEST_REPEATS
        return [first, *(self.designer.around(given, repeat) for repeat in range(1, count))]

    def _shares(self, predictor: Predictor, split: Split, as_split: Predictions, inflation: float) -> list[Share]:
        """Remove the causes one after another. The last one takes what is left."""
        causes = self.given.causes
        start = self.metric.score(as_split[np.isin(as_split.rows, self.bench.rows[split.held_out])])
        explained = [0.0]
        for count in range(1, len(causes)):
            rules = [cause.rule for cause in causes[:count]]
            splits = self.designer.around([split], ties=[tie for tie in self.given.ties if tie.name in rules])
            without = _predict({"": predictor}, splits, f"without {rules[-1]}")[""]
            explained.append(start - self.metric.score(without))
        worths = np.diff([*explained, inflation]).tolist()
        return [cause.worth(amount) for cause, amount in zip(causes, worths, strict=False)]

    def _depth_curve(self) -> DepthCurve | None:
        """Where there is no validation split or fold, a random fifth of train stands in for one."""
        announce("Growing trees of every depth")
        inner = [
            self._split(each.train.mask, each.held_out.mask)
            for each in self.data.comparisons
            if each.train.name == TRAIN and not is_test(each.held_out.name)
        ]
        is_fitting = self.data.assignment.fitting.mask[self.bench.rows]
        positions = np.flatnonzero(is_fitting)
        is_held = shared_out(positions, FEWEST_FOLDS, self.bench.seed) == 0
        split = inner[-1] if inner else Split(positions[~is_held], positions[is_held])
        if not len(split.train) or not len(split.held_out):
            return None
        designer = replace(self.designer, rows=self.bench.rows[is_fitting])
        local = [Split(np.searchsorted(positions, split.train), np.searchsorted(positions, split.held_out))]
        try:
            found = designer.in_time(local) if self.data.clock else designer.around(local)
        except NotChecked:
            return None
        return depth_curve(
            self.bench, self.metric, split, [Split(positions[each.train], positions[each.held_out]) for each in found]
        )


def _predict(predictors: Mapping[str, Predictor], splits: Splits, way: str) -> dict[str, Predictions]:
    parts: dict[str, list[Predictions]] = {name: [] for name in predictors}
    for number, split in enumerate(splits, 1):
        for name, predictor in predictors.items():
            announce(f"Fitting {name or 'the model'} {way} ({number}/{len(splits)})")
            parts[name].append(predictor(split))
    return {name: pooled(each) for name, each in parts.items()}
