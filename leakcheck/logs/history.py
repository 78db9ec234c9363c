"""The history of each test set, which is all that the rules see."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from leakcheck.errors import NotChecked
from leakcheck.logs.contests import RunContest
from leakcheck.logs.evaluations import Evaluations
from leakcheck.logs.ledger import LONGEST_NAME, Run
from leakcheck.logs.metrics import Meaning
from leakcheck.logs.params import Pairs
from leakcheck.logs.sameness import Sameness
from leakcheck.logs.trials import Trial
from leakcheck.wording import listed, shortened

MOST_METRICS_LISTED = 30


@dataclass(eq=False)
class HeldOut:
    """One test set, and the runs of the experiment that it belongs to."""

    name: str  # empty when the log has no other
    trials: Sequence[Trial]
    kept: Sequence[Trial]
    sameness: Sameness | None

    @cached_property
    def scored(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.test]

    @cached_property
    def configurations(self) -> RunContest:
        return RunContest("configuration", self.trials, self.kept, lambda trial: trial.config)

    @cached_property
    def evaluations(self) -> int:
        return sum(trial.evaluations for trial in self.scored)

    @cached_property
    def looks(self) -> int:
        """The configurations and checkpoints that were scored. Seeds, folds and refits add none."""
        most: dict[Pairs, int] = defaultdict(int)
        for trial in self.scored:
            most[trial.config] = max(most[trial.config], trial.checkpoints)
        return sum(most.values())

    def sentence(self, text: str) -> str:
        """A sentence about this test set, which says which one is meant where there are several."""
        return f"In {self.name!r}: {text}" if self.name else text


@dataclass
class History:
    runs: Sequence[Run]
    sets: Sequence[HeldOut]
    scores: dict[str, Meaning]  # by metric
    budget: int | None = None

    @cached_property
    def evaluations(self) -> Evaluations:
        return Evaluations([trial for each in self.tested for trial in each.scored])

    @cached_property
    def tested(self) -> list[HeldOut]:
        return [each for each in self.sets if each.scored]

    @property
    def private_names(self) -> dict[str, str]:
        """The names of the runs and test sets, each with its number in the order of the log."""
        runs = dict.fromkeys(run.short_name for run in self.runs)
        sets = dict.fromkeys(each.name for each in self.sets if each.name)
        return {
            name: f"({noun} {number})"
            for noun, names in (("run", runs), ("test set", sets))
            for number, name in enumerate(names, 1)
            if name
        }

    def metrics(self, split: str) -> list[str]:
        return sorted(name for name, meaning in self.scores.items() if meaning.split == split)

    @property
    def no_test_score(self) -> str:
        metrics = dict.fromkeys([*self.scores, *(name for run in self.runs for name in run.curves)])
        # A table's column may be a score whose name does not say so.
        columns = (name for run in self.runs if run.is_tabular for name in run.params)
        seen = listed((shortened(name, LONGEST_NAME) for name in metrics | dict.fromkeys(columns)), MOST_METRICS_LISTED)
        if not seen:
            return "no test score was found: the log holds no metrics"
        return f"no test score was recognised among {seen}. If one of them is, name it with --test-metric"

    def test_sets(self, *, may_be_unscored: bool = False) -> Iterator[HeldOut]:
        """The test sets that were scored. A log of validation scores alone can show that test was left alone."""
        splits = {meaning.split for meaning in self.scores.values()}
        is_doubtful = any(
            each.split is None and not each.copy and not each.measure.is_loss for each in self.scores.values()
        )
        is_validation_only = "validation" in splits and not is_doubtful
        if not self.tested and not (may_be_unscored and is_validation_only):
            raise NotChecked("no test score" if is_validation_only else self.no_test_score)
        yield from self.tested
