"""The choices that followed test, each told with what it cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose

from leakcheck.logs.contests import CheckpointContest, Contest, Lead, RunContest
from leakcheck.logs.cost import Cost
from leakcheck.logs.history import HeldOut
from leakcheck.logs.metrics import Measure
from leakcheck.logs.params import Kind, of_kind
from leakcheck.logs.scores import best_of
from leakcheck.logs.trials import Trial
from leakcheck.logs.words import words

ROUNDING = 1e-4


@dataclass(frozen=True)
class Selection:
    noun: str  # what was chosen
    story: str
    cost: Cost
    trials: Sequence[Trial]
    kept: Trial
    step: float | None = None
    is_certain: bool = True


def selections(held_out: HeldOut, least_candidates: int) -> Iterator[Selection]:
    """`least_candidates` is how many it takes to convict where no validation score was logged."""
    searched = [(trial, measure) for trial in held_out.scored if (measure := trial.objective("test"))]
    # An objective without a direction, in a run of many checkpoints, chose among those.
    entrants = [trial for trial, _ in searched if trial.checkpoints == 1 or any(trial.run.objectives.values())]
    search = RunContest("configuration", entrants, [], lambda trial: trial.config)
    if len(search.candidates) > 1:
        yield _selection(search, search.lead(entrants[0].objective("test")), is_objective=True)
        return
    yield from _among_runs(held_out, least_candidates)
    objectives = dict(searched)
    for trial in held_out.scored:
        if trial.checkpoints > 1:
            contest = CheckpointContest(trial)
            if trial in objectives:
                yield _selection(contest, contest.lead(objectives[trial]), is_objective=True)
            elif lead := contest.kept_by_test():
                yield _selection(contest, lead, least_candidates)
        else:
            yield from _best_beyond_latest(trial, objectives.get(trial))


def _among_runs(held_out: HeldOut, least_candidates: int) -> Iterator[Selection]:
    contest = held_out.configurations
    lead = contest.kept_by_test()
    if not lead and len(contest.kept) == 1:
        alike = [trial for trial in held_out.trials if trial.config in contest.kept]
        seeded = [trial for trial in alike if _seed(trial)]
        contest = RunContest("seed", seeded, [trial for trial in held_out.kept if trial in seeded], _seed)
        lead = contest.kept_by_test()
    if lead:
        yield _selection(contest, lead, least_candidates)


def _seed(trial: Trial) -> tuple[str, ...]:
    return tuple(value for key, value in of_kind(trial.params, Kind.REPEAT) if "fold" not in words(key))


def _selection(contest: Contest, lead: Lead, least_candidates: int = 0, *, is_objective: bool = False) -> Selection:
    cost = contest.cost(lead)
    is_of_one_run = isinstance(contest, CheckpointContest)
    kept = contest.members[lead.candidate][0] if isinstance(contest, RunContest) else contest.trials[0]
    whose = f" of {kept.run.quoted_name}" if is_of_one_run else ""
    story = f"{contest.size}{whose} were scored on test and the best, {cost.shown(cost.best)}, was kept."
    is_validated = bool(contest.measures("validation"))
    if cost.is_same_choice:
        story += f" Validation would have chosen the same {contest.noun}."
    elif cost.fair is not None:
        story += f" Validation would have chosen {cost.choice_in_text}, which scores {cost.shown(cost.fair)}."
    elif not is_validated:
        story += " No separate validation score shows what that cost."
    if is_objective:
        story = f"The objective was {cost.metric}, a test score. {story}"
    is_certain = is_validated or len(contest.candidates) >= least_candidates
    return Selection(
        contest.noun, story, cost, contest.trials, kept, lead.candidate if is_of_one_run else None, is_certain
    )


def _best_beyond_latest(trial: Trial, objective: Measure | None) -> Iterator[Selection]:
    """A log of latest values shows one look. A best score above it, or a test objective, gives the others away."""
    for measure, curve in trial.copies.get(("test", "best"), {}).items():
        if measure not in trial.test:
            continue
        best, latest = curve.values[-1], trial.test[measure].values[-1]
        if best_of((best, latest), measure) == best and not isclose(best, latest, rel_tol=ROUNDING):
            cost = Cost(curve.metric, measure, best)
            story = (
                f"{trial.run.quoted_name} reports {curve.metric}, {cost.shown(best)}, which beats its last test score, "
                f"{cost.shown(latest)}. So test was scored at several checkpoints, and the best was reported."
            )
            # Beside a best validation score, it may be the test score of that checkpoint.
            is_certain = objective is not None or ("validation", "best") not in trial.copies
            yield Selection("checkpoint", story, cost, [trial], trial, None, is_certain)
            return
    if objective and not trial.run.objectives:
        curve = trial.test[objective]
        story = f"The parameters of {trial.run.quoted_name} name {curve.metric}, a test score, as the one to choose by."
        yield Selection("checkpoint", story, Cost(curve.metric, objective, curve.values[-1]), [trial], trial)
