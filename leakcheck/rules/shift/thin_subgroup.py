from collections.abc import Iterator

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.names import TRAIN
from leakcheck.errors import NotChecked
from leakcheck.evidence.labels import class_columns, levels_of
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import EXAMPLES
from leakcheck.wording import agreeing, counted


@rule("shift")
def thin_subgroup(data: Dataset, *, min_rows: int = 5) -> Iterator[Finding]:
    """A class or `--subgroup` that is too rare in a split to learn or to score.

    ## Why it matters
    The overall score hides how the model does on a population with a handful of rows, or none.

    ## Example
    Three test patients are over 80. The score says nothing about that age group.

    ## How to fix it
    Stratify the split by the column, collect more such rows, or merge rare values.

    ## Method
    A value is thin in a split where it has fewer than `min-rows` rows, or none. Folds are judged together, since their
    scores are pooled. `rows` counts the split's rows with a thin value.
    """
    names = [*class_columns(data), *data.columns.subgroup]
    if not names:
        raise NotChecked("no --subgroup given, and no --target with classes")
    for name in dict.fromkeys(names):
        levels = levels_of(data, name)
        counts = {side: levels.counts(side) for side in data.assignment.pooled_sides}
        is_present = sum(counts.values()) > 0
        for side, count in counts.items():
            if count.any() and len(thin := np.flatnonzero(is_present & (count < min_rows))):
                thin = thin[np.argsort(count[thin], kind="stable")]
                yield Finding(
                    Severity.WARNING,
                    f"{len(thin):,} of the {counted(int(np.sum(is_present)), 'value')} of {name} "
                    f"{agreeing(len(thin), 'has', 'have')} "
                    f"fewer than {min_rows} rows in {side.name}: "
                    f"too few to {'learn' if side.name == TRAIN else 'score'}.",
                    f"Stratify the split by {name}, collect more such rows, or merge rare values.",
                    splits=(side.name,),
                    columns=(name,),
                    rows=int(count[thin].sum()),
                    details={"values": len(thin), "absent": int(np.count_nonzero(count[thin] == 0))},
                    examples=tuple(
                        Example(excerpt, remark=f"{counted(int(rows), 'row')} in {side.name}")
                        for excerpt, rows in zip(
                            data.excerpts(levels.first_rows[thin[:EXAMPLES]], [name]), count[thin], strict=False
                        )
                    ),
                )
