import shlex
from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.entities.forecasting import ordering_time
from leakcheck.evidence.entities.judging import Entity
from leakcheck.evidence.entities.search import undeclared_entities
from leakcheck.evidence.links.entities import same_entity
from leakcheck.evidence.links.keyed import count_distinct
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import about_rows
from leakcheck.wording import counted, listed

NAMED_COLUMNS, MOST_BARS = 3, 12


@rule("groups")
def undeclared_group(data: Dataset) -> Iterator[Finding]:
    """A column, or the start of an ID, that acts as an entity and crosses splits.

    ## Why it matters
    Rows of one patient, author or device resemble each other, whether or not anyone declared the group. The model
    learns to recognise the entity, and the score says little about new ones.

    ## Example
    Recordings are named `S01_1`, `S01_2`, `S02_1` and so on. No name is in two splits, but every speaker is.

    ## How to fix it
    Add the flag that the finding gives: `--group`, or `--series` where the split is ordered by time and the task is to
    forecast known entities. If the column is an ordinary category, give it as `--subgroup`.

    ## Method
    Candidates are columns of words or whole numbers that have no role, and the parts of an ID or a path before a
    separator. One is an entity if its rows agree in the target or in some of 32 features, by intraclass correlation,
    significantly and beyond what copies and known groups explain. A number must explain more than its adjacent values
    do, so that an age is no entity.

    How much agreement it takes depends on the candidate. Little is enough with a name such as `patient_id`, or where
    all values have about as many rows. It takes more with twenty or more uneven values, and agreement in most columns
    with nine to twenty. With fewer, only a name will do. Columns named as a time, a quantity or a category are passed
    over. A table of over 20,000 rows is judged on a sample of its entities; the rows that cross are all counted.

    Without `--time`, `leakcheck split` keeps the rows of twenty or more such entities together where it can.
    """
    for entity in undeclared_entities(data):
        links, agreeing = same_entity(data, entity.key), list(entity.agreeing)
        (column,) = entity.key.columns
        name = f"start of {column}" if entity.key.pattern else column
        for comparison in data.comparisons:
            if not (matches := links.crossing(comparison)):
                continue
            groups, (flag, fix) = count_distinct(links.nodes[matches.rows]), _remedy(data, entity, comparison)
            yield about_rows(
                data,
                comparison,
                matches,
                Severity.WARNING,
                f"has|have the same {name} as a {comparison.train.name} row ({counted(groups, 'value')} on both "
                f"sides). It acts as an entity: its rows agree in {listed(agreeing, NAMED_COLUMNS + 1)}.",
                fix,
                columns=[column],
                shown=[column, *entity.fixed[:NAMED_COLUMNS]],
                charts=[_chart(entity, name)],
                groups=groups,
                flag=flag,
                agreement={name: round(correlation, 3) for name, correlation in entity.agreeing.items()},
            )


def _remedy(data: Dataset, entity: Entity, comparison: Comparison) -> tuple[str, str]:
    """The flags to add, and the advice around them."""
    key, series = entity.key, data.columns.series
    time = ordering_time(data, entity, comparison)
    if time is None or (series and (series.pattern or key.pattern)):  # a pattern cannot be part of a composite
        flag = shlex.join(["--group", key.spec])
        return flag, f"If the model is meant for new ones, add `{flag}` and split again."
    spec = f"{series.spec}+{key.spec}" if series else key.spec
    flag = shlex.join([*(() if data.clock else ("--time", time)), "--series", spec])
    return flag, f"The split is ordered by {time}. If the model forecasts known ones from their own past, add `{flag}`."


def _chart(entity: Entity, name: str) -> Chart:
    columns = list(entity.agreeing)[:MOST_BARS]
    return Chart(
        f"How far rows with the same {name} agree",
        Axis("column", "category"),
        Axis("share of its variance", "percent"),
        [Series(name, "bars", columns, [entity.agreeing[column] for column in columns])],
        shows_values=False,
    )
