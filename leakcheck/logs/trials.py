"""A run, as one test set sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from leakcheck.logs.ledger import Curve, Run
from leakcheck.logs.metrics import Meaning, Measure
from leakcheck.logs.params import Pairs, count_of, names_objective
from leakcheck.logs.words import vocabulary, words

FOLDS = vocabulary("folds splits cv kfold nfolds seeds repeats")
EPOCHS = vocabulary("epochs max")

Curves = dict[Measure, Curve]


@dataclass(slots=True, eq=False)
class Trial:
    run: Run
    params: Mapping[str, Any]  # with its parents'
    config: Pairs
    train: Curves = field(default_factory=dict)
    validation: Curves = field(default_factory=dict)
    test: Curves = field(default_factory=dict)
    copies: dict[tuple[str | None, str], Curves] = field(default_factory=dict)  # by split, and "best" or "final"

    def take(self, curve: Curve, meaning: Meaning) -> None:
        if meaning.copy:
            self.copies.setdefault((meaning.split, meaning.copy), {})[meaning.measure] = curve
            return
        curves: Curves = getattr(self, meaning.split or "")
        other = curves.setdefault(meaning.measure, curve)
        if other is not curve and other.values != curve.values:  # one measure under two names
            longer, shorter = sorted((other, curve), key=lambda each: -len(each.values))
            curves[meaning.measure] = longer + shorter

    def reported(self, split: str) -> Curves:
        """The scores that the run gave as its best or final ones."""
        return self.copies.get((split, "final"), {}) | self.copies.get((split, "best"), {})

    def objective(self, split: str) -> Measure | None:
        """The measure of this split that the run says it optimised, or chose its checkpoint by."""
        named = [value for key, value in self.params.items() if isinstance(value, str) and names_objective(key)]
        names = {words(name) for name in (*self.run.objectives, *named)}
        curves: Curves = getattr(self, split)
        for measure, curve in curves.items() if names else ():
            metric = words(curve.metric)
            if metric in names or (metric[:1] == ("eval",) and metric[1:] in names):  # the Trainer adds the prefix
                return measure
        return None

    @property
    def looks(self) -> Curve:
        """A value for each time that test was scored. Several measures of one scoring count once."""
        return self.test[min(self.test, key=lambda each: (-len(self.test[each].values), each.precedence))]

    @property
    def evaluations(self) -> int:
        return max((len(curve.values) for curve in self.test.values()), default=0)

    @property
    def checkpoints(self) -> int:
        """How many states of the model were scored on test. Folds that were logged as steps are one."""
        count = self.evaluations
        if count > 1 and count_of(self.params, FOLDS) == count != count_of(self.params, EPOCHS):
            return 1
        return count
