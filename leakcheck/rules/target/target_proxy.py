from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.evidence.features import features_of_kind, target_of
from leakcheck.evidence.giveaways import implications, summing_pairs
from leakcheck.evidence.prediction import Skill, problem_of, skill_of
from leakcheck.execution.table import ROW
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import EXAMPLES
from leakcheck.wording import percent

MOST_SUSPECTS = 3


@rule("target")
def target_proxy(
    data: Dataset, *, min_score: float = 0.85, min_lead: float = 3.0, alpha: float = 0.001
) -> Iterator[Finding]:
    """A feature, its missingness, or a sum of two, that gives the target away.

    ## Why it matters
    A column that is derived from the outcome, or recorded after it, is not there when the model is used. Every split
    has it, so no split can reveal the problem.

    ## Example
    A lifeboat number is filled in for survivors only.

    ## How to fix it
    Find out when the column is recorded. If that is after the moment of prediction, leave it out of the model, and
    give it as `--exclude`.

    ## Method
    Only train and validation are looked at, up to 20,000 rows. Each column alone predicts rows and groups that it was
    not fitted on; its score is the share of a blind guess's error that it removes. A column that determines the target
    is an error, as are two of which it is a weighted sum. It is a warning if being filled or blank all but settles the
    class, or if the score reaches `min-score` and the other columns leave `min-lead` times as much error. Each must be
    significant at `alpha` for all columns together. An honest but strong feature can get the warning too.
    """
    target, problem = target_of(data), problem_of(data)
    names = features_of_kind(data, Kind.NUMBER, Kind.TEXT, Kind.DATE)
    each_alpha = alpha / max(len(names), 1)
    skills = {name: skill_of(problem, problem.rows[name]) for name in names}
    told = {name for name, skill in skills.items() if skill.is_exact and skill.p_value < each_alpha}
    for name in sorted(told):
        yield _finding(
            data,
            [name],
            Severity.ERROR,
            f"{name} alone determines {target}.",
            kind="determines",
            score=skills[name].score,
        )
    if data.kinds[target] is Kind.NUMBER:
        for pair in summing_pairs(
            problem.rows, [name for name in features_of_kind(data, Kind.NUMBER) if name not in told], target
        ):
            yield _finding(
                data, pair, Severity.ERROR, f"{target} is a weighted sum of {' and '.join(pair)}.", kind="sum"
            )
            told = told | set(pair)
    for name in (name for name in names if name not in told):
        if found := next(
            (each for each in implications(problem, problem.rows[name]) if each.p_value < each_alpha), None
        ):
            message = (
                f"Where {name} is {found.state} ({found.rows:,} rows), "
                f"{percent(found.purity)} have one value of {target}, "
                f"against {percent(found.usual)} of all rows."
            )
            yield _finding(
                data, [name], Severity.WARNING, message, found.first_row, kind=found.state, purity=found.purity
            )
            told.add(name)
    for name, rest in _far_ahead({name: skills[name] for name in names if name not in told}, min_score, min_lead):
        if skills[name].p_value < each_alpha:
            message = (
                f"{name} alone removes {percent(skills[name].score)} of the error in {target}; the other features, "
                f"{percent(rest)} at best."
            )
            yield _finding(
                data, [name], Severity.WARNING, message, kind="strong", score=skills[name].score, next_best=rest
            )


def _far_ahead(skills: Mapping[str, Skill], min_score: float, min_lead: float) -> list[tuple[str, float]]:
    """The few best columns, if a gulf parts them from the rest, each with the best score of the rest."""
    ranked = sorted(skills, key=lambda name: (-skills[name].score, name))
    for count in range(min(MOST_SUSPECTS, len(ranked) // 2), 0, -1):
        last, rest = skills[ranked[count - 1]].score, skills[ranked[count]].score
        if last >= min_score and 1 - rest >= min_lead * (1 - last):
            return [(name, rest) for name in ranked[:count]]
    return []


def _finding(
    data: Dataset, names: Sequence[str], severity: Severity, message: str, start: int = 0, **details: Any
) -> Finding:
    rows = problem_of(data).rows[ROW].slice(start, 1 if start else EXAMPLES)
    return Finding(
        severity,
        message,
        f"Unless {' and '.join(names)} can be known before the outcome, "
        f"leave {'it' if len(names) == 1 else 'them'} out of the model.",
        splits=("train",),
        columns=tuple(names),
        details=details,
        examples=tuple(map(Example, data.excerpts(rows, [*names, target_of(data)]))),
    )
