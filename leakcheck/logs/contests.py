"""Candidates that were compared on test: which split the kept one follows, and what that cost."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from leakcheck.logs.cost import Cost
from leakcheck.logs.keeping import kept_moments, without_closing_score
from leakcheck.logs.metrics import Measure
from leakcheck.logs.scores import beside, best_of, is_same, moments
from leakcheck.logs.trials import Trial
from leakcheck.wording import counted

Board = dict[Any, float]  # a score for each candidate


@dataclass(frozen=True)
class Lead:
    """The best test score, and who holds it."""

    measure: Measure
    candidate: Any
    score: float


class Contest(ABC):
    noun: str
    trials: Sequence[Trial]  # those that were scored on test
    candidates: set[Any]
    kept: set[Any]

    @abstractmethod
    def boards(self, split: str, measure: Measure) -> Iterator[Board]:
        """The candidates' scores, in each way in which people might rank them."""

    @abstractmethod
    def name(self, candidate: Any) -> str: ...

    def name_in_text(self, candidate: Any) -> str:
        return self.name(candidate)

    @abstractmethod
    def fair_score(self, candidate: Any, measure: Measure) -> float | None:
        """The candidate's test score when test has no say."""

    def measures(self, split: str) -> list[Measure]:
        found = {measure for trial in self.trials for measure in getattr(trial, split)}
        return sorted(found, key=lambda measure: measure.precedence)

    @property
    def size(self) -> str:
        return counted(len(self.candidates), self.noun)

    def kept_by_test(self) -> Lead | None:
        """The kept candidate's lead on test, unless validation may explain the choice."""
        if not self.kept or self.kept >= self.candidates:
            return None
        lead = self._lead_of_kept()
        if lead is None:
            return None
        validation = [
            (each, board) for each in self.measures("validation") for board in self.boards("validation", each)
        ]
        if validation and not any(self.kept & board.keys() for _, board in validation):
            return None
        led = {measure for measure, board in validation if _leaders(board, measure, self.kept)}
        return None if self.is_explained_by(led) else lead

    def _lead_of_kept(self) -> Lead | None:
        measures = self.measures("test")
        for measure in [each for each in measures if each.sign] or measures:
            for board in self.boards("test", measure):
                winners = _leaders(board, measure, self.kept)
                if winners and not is_same(min(board.values()), max(board.values())):
                    winner = next(candidate for candidate in board if candidate in winners)
                    return Lead(measure, winner, board[winner])
        return None

    def is_explained_by(self, led: set[Measure]) -> bool:
        """Whether being best by these validation measures accounts for the choice."""
        return bool(led)

    def lead(self, measure: Measure | None = None) -> Lead:
        """The best test score, by this measure or by the one that people would quote."""
        measures = self.measures("test")
        validated = set(self.measures("validation"))
        boards = (
            (each, board)
            for each in ([measure] if measure else sorted(measures, key=lambda each: each not in validated))
            for board in self.boards("test", each)
        )
        measure, board = next(pair for pair in boards if pair[1])
        best = best_of(board.values(), measure)
        return Lead(measure, next(candidate for candidate in board if board[candidate] == best), best)

    def cost(self, lead: Lead) -> Cost:
        metric = next(trial.test[lead.measure].metric for trial in self.trials if lead.measure in trial.test)
        for measure in sorted(self.measures("validation"), key=lambda each: each != lead.measure):
            board = next(self.boards("validation", measure))
            if len(board) < 2:
                continue
            is_reversed = not measure.sign and lead.score < max(next(self.boards("test", lead.measure)).values())
            top = min(board.values()) if is_reversed else best_of(board.values(), measure)
            choice = next(candidate for candidate in (lead.candidate, *board) if board.get(candidate) == top)
            if (fair := self.fair_score(choice, lead.measure)) is not None:
                name, in_text = self.name(choice), self.name_in_text(choice)
                return Cost(metric, lead.measure, lead.score, name, fair, choice == lead.candidate, in_text)
        return Cost(metric, lead.measure, lead.score)


def _leaders(board: Board, measure: Measure, among: set[Any]) -> set[Any]:
    """Those of `among` that are tied for best. Where the better direction is unknown, both ends count."""
    if not board:
        return set()
    ends = [best_of(board.values(), measure), *([] if measure.sign else [min(board.values())])]
    return {candidate for end in ends for candidate in among if candidate in board and is_same(board[candidate], end)}


class RunContest(Contest):
    """Runs, gathered into configurations or seeds by `key`."""

    def __init__(self, noun: str, trials: Sequence[Trial], kept: Sequence[Trial], key: Callable[[Trial], Hashable]):
        members = defaultdict(list)
        for trial in trials:
            members[key(trial)].append(trial)
        self.members: dict[Hashable, list[Trial]] = {}
        for candidate, group in members.items():
            # A refit on more data came after the choice, so its score took no part in it.
            searched = [trial for trial in group if trial.validation or trial not in kept]
            if any(trial.test for trial in group):
                self.members[candidate] = searched if any(trial.test for trial in searched) else group
        self.noun = noun
        self.trials = [trial for group in self.members.values() for trial in group]
        self.candidates = set(self.members)
        self.kept = {key(trial) for trial in kept} & self.candidates

    def boards(self, split: str, measure: Measure) -> Iterator[Board]:
        curves = {
            candidate: found
            for candidate, group in self.members.items()
            if (found := [curve for trial in group if (curve := getattr(trial, split).get(measure))])
        }
        if all(len(found) == 1 == len(found[0].values) for found in curves.values()):
            yield {each: found[0].values[0] for each, found in curves.items()}
            return
        peaks = {each: [best_of(curve.values, measure) for curve in found] for each, found in curves.items()}
        yield {each: fmean(scores) for each, scores in peaks.items()}
        yield {each: fmean([curve.values[-1] for curve in found]) for each, found in curves.items()}
        yield {each: best_of(scores, measure) for each, scores in peaks.items()}

    def name(self, candidate: Any) -> str:
        return self.members[candidate][0].run.short_name

    def name_in_text(self, candidate: Any) -> str:
        return self.members[candidate][0].run.quoted_name

    def fair_score(self, candidate: Any, measure: Measure) -> float | None:
        scores = [fair_score(trial, measure) for trial in self.members[candidate] if measure in trial.test]
        return fmean(scores) if scores else None


def fair_score(trial: Trial, measure: Measure) -> float:
    """A run's test score at the checkpoint that validation prefers, or else its last."""
    test = trial.test[measure]
    if len(test.values) > 1 and measure in trial.validation and len(trial.validation[measure].values) > 1:
        validation = beside(trial.validation[measure], test)
        both = [
            (validation[at], score) for at, score in zip(moments(test), test.values, strict=True) if at in validation
        ]
        if both:
            return max(both, key=lambda pair: pair[0] * (measure.sign or 1))[1]
    return test.values[-1]


class CheckpointContest(Contest):
    """The checkpoints of one run."""

    noun = "checkpoint"

    def __init__(self, trial: Trial):
        self.trials = [trial]
        self.test = without_closing_score(trial)
        self.looks = max(self.test.values(), key=lambda curve: len(curve.values))
        self.candidates = set(moments(self.looks))
        self.kept = kept_moments(trial, self.test)

    def boards(self, split: str, measure: Measure) -> Iterator[Board]:
        curve = (self.test if split == "test" else self.trials[0].validation)[measure]
        yield {moment: score for moment, score in beside(curve, self.looks).items() if moment in self.candidates}

    def is_explained_by(self, led: set[Measure]) -> bool:
        """A validation loss that nothing says was watched does not outweigh leading test by every measure."""
        trial = self.trials[0]
        watched = {trial.objective("validation"), *trial.reported("validation")}
        if any(not measure.is_loss or measure in watched for measure in led):
            return True
        is_best_on_all = all(_leaders(next(self.boards("test", each)), each, self.kept) for each in self.test)
        is_disputed = any(each in trial.validation and each not in led and not each.is_loss for each in self.test)
        return bool(led) and not (is_best_on_all and is_disputed and len(self.test) > 1)

    def name(self, candidate: Any) -> str:
        epochs = self.trials[0].run.curves.get("epoch")
        epoch = dict(zip(epochs.steps, epochs.values, strict=True)).get(candidate) if epochs else None
        if isinstance(moments(self.looks), range):
            return f"evaluation {candidate + 1:,}"
        if epoch == candidate:
            return f"epoch {epoch:.10g}"
        return f"step {candidate:.10g}" + ("" if epoch is None else f" (epoch {epoch:.4g})")

    def fair_score(self, candidate: Any, measure: Measure) -> float | None:
        return next(self.boards("test", measure)).get(candidate)
