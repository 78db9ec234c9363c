"""Pictures of a test set's history."""

from collections.abc import Iterator, Sequence

from leakcheck.logs.contests import CheckpointContest, Contest
from leakcheck.logs.history import HeldOut
from leakcheck.logs.metrics import Measure
from leakcheck.results.chart import Axis, Chart, Series

MOST_POINTS = 300
MOST_SETS = 3

Point = tuple[float, float]


def charts_of(sets: Sequence[HeldOut]) -> Iterator[Chart]:
    for held_out in sorted(sets, key=lambda each: -each.evaluations)[:MOST_SETS]:
        contest: Contest = held_out.configurations
        if len(contest.candidates) == 1:
            contest = CheckpointContest(max(held_out.scored, key=lambda trial: trial.evaluations))
        measure = contest.lead().measure
        yield _timeline(held_out, measure)
        yield from _validation_against_test(held_out, contest, measure)


def _timeline(held_out: HeldOut, measure: Measure) -> Chart:
    trials = [trial for trial in held_out.scored if measure in trial.test]
    times = [time or trial.run.started or 0 for trial in trials for time in trial.test[measure].times]
    is_timed = all(times) and len(set(times)) > 1
    places = iter([time * 1e6 for time in times] if is_timed else range(1, len(times) + 1))
    groups: dict[str, list[Point]] = {}
    for trial in trials:
        name = "kept" if trial in held_out.kept else "deleted runs" if trial.run.deleted else "looks at test"
        groups.setdefault(name, []).extend((next(places), value) for value in trial.test[measure].values)
    x = Axis("time", "time") if is_timed else Axis("evaluation, in the order of the log")
    y = _axis(trials[0].test[measure].metric, measure, groups)
    return Chart(held_out.sentence("Each look at the test set"), x, y, _series(groups))


def _validation_against_test(held_out: HeldOut, contest: Contest, measure: Measure) -> Iterator[Chart]:
    if measure not in contest.measures("validation"):
        return
    validation, test = (next(contest.boards(split, measure)) for split in ("validation", "test"))
    groups: dict[str, list[Point]] = {}
    for candidate in (each for each in validation if each in test):
        name = "kept" if candidate in contest.kept else f"{contest.noun}s"
        groups.setdefault(name, []).append((validation[candidate], test[candidate]))
    if sum(map(len, groups.values())) > 1:
        x, y = (_axis(f"{split} {measure.name}", measure, groups) for split in ("validation", "test"))
        yield Chart(held_out.sentence(f"Validation against test, by {contest.noun}"), x, y, _series(groups))


def _axis(label: str, measure: Measure, groups: dict[str, list[Point]]) -> Axis:
    is_share = measure.is_share and all(0 <= y <= 1 for points in groups.values() for _, y in points)
    return Axis(label, "percent" if is_share else "number")


def _series(groups: dict[str, list[Point]]) -> list[Series]:
    series = []
    for name, points in sorted(groups.items(), key=lambda group: group[0] == "kept"):
        stride = -(-len(points) // MOST_POINTS)
        x, y = zip(*points[::stride], strict=True)
        series.append(Series(name if stride == 1 else f"{name} (1 in {stride:,} shown)", "points", x, y))
    return series
