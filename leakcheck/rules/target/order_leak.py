from collections.abc import Iterator

import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.features import target_of
from leakcheck.evidence.identifiers import identifiers
from leakcheck.evidence.prediction import trend_skill
from leakcheck.evidence.problem import problem_of
from leakcheck.evidence.sample import fitting_sample
from leakcheck.execution.table import ROW
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import percent


@rule("target")
def order_leak(data: Dataset, *, min_score: float = 0.3, alpha: float = 0.001) -> Iterator[Finding]:
    """An ID, or the order of the rows, that predicts the target.

    ## Why it matters
    If cases were numbered class by class, a model that sees the ID, or anything that follows it, scores well for no
    reason. Sorted rows also spoil any split or batch that is taken without shuffling.

    ## Example
    Healthy patients have IDs below 5000, and ill ones above.

    ## How to fix it
    Keep the ID out of the model, and shuffle before splitting unless the order is time.

    ## Method
    Only train and validation are looked at. The ID or the position is cut into twenty stretches, which predict rows
    and groups that they were not fitted on. They must remove `min-score` of a blind guess's error, significantly at
    `alpha`. An ID gives a warning, and the order a note.
    """
    target, problem, rows = target_of(data), problem_of(data), fitting_sample(data)
    orders = {each.key.spec: (each.key.columns, _in_order(each.key.values(rows))) for each in identifiers(data)}
    if not data.columns.image:  # a listing of class folders is sorted by nature
        orders[""] = ((), rows[ROW])
    for name, (columns, values) in orders.items():
        skill = trend_skill(problem, values)
        if skill.score >= min_score and skill.p_value < alpha:
            ends = rows[ROW].gather([values.arg_min() or 0, values.arg_max() or 0])
            yield Finding(
                Severity.WARNING if name else Severity.NOTE,
                f"{name or 'The order of the rows'} alone removes {percent(skill.score)} of the error in {target}.",
                f"Keep {name} out of the model." if name else "Shuffle before splitting, unless the order is time.",
                splits=("train",),
                columns=columns,
                details={"score": skill.score},
                examples=tuple(map(Example, data.excerpts(ends, [*columns, target]))),
            )
            if name:
                return


def _in_order(ids: pl.Series) -> pl.Series:
    """Ranks in which r9 comes before r10."""
    numbers = ids.cast(pl.Float64, strict=False)
    if numbers.null_count() == ids.null_count():
        return numbers
    return ids.str.replace_all(r"(\d+)", "0" * 20 + "${1}").str.replace_all(r"0*(\d{20})", "${1}").rank("dense")
