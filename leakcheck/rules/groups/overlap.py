"""What `group-overlap` and `id-overlap` share."""

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import PART_SEPARATOR, Key
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.entities import same_entity, similar_entity
from leakcheck.evidence.links.keyed import count_distinct
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.finding import Finding, Matches, Severity
from leakcheck.rules.findings import about_rows
from leakcheck.wording import counted

CHARTED_GROUPS = 8


def shared_key(data: Dataset, comparison: Comparison, key: Key, severity: Severity, fix: str) -> Finding | None:
    """The rows whose key is in train too; failing any, those whose key is there in another spelling."""
    same, similar = same_entity(data, key), similar_entity(data, key)
    certain = same.crossing(comparison)
    possible = similar.crossing(comparison) if similar else certain
    train = comparison.train.name
    if certain:
        groups = count_distinct(same.nodes[certain.rows])
        return about_rows(
            data,
            comparison,
            certain,
            severity,
            f"has|have the same {key.spec} as a {train} row ({counted(groups, 'value')} on both sides).",
            fix,
            columns=key.columns,
            groups=groups,
            charts=[_chart(data, comparison, key, certain)],
            other_spellings=len(possible) - len(certain),
        )
    if similar and possible:
        return about_rows(
            data,
            comparison,
            possible,
            Severity.WARNING,
            f"has|have the same {key.spec} as a {train} row, but for case, Unicode form or leading zeros.",
            f"If these are one and the same, spell them alike. {fix}",
            columns=key.columns,
            groups=count_distinct(similar.nodes[possible.rows]),
        )
    return None


def _chart(data: Dataset, comparison: Comparison, key: Key, matches: Matches) -> Chart:
    """The shared keys with the most held-out rows."""
    nodes = same_entity(data, key).nodes
    crossing, held_out = np.unique(nodes[matches.rows], return_counts=True)
    largest = np.argsort(-held_out, kind="stable")[:CHARTED_GROUPS]
    in_train = nodes[comparison.train.mask]
    names = key.values(data.table.fetch(crossing[largest], key.columns)).str.replace_all(PART_SEPARATOR, "+").to_list()
    counts = ([int(np.count_nonzero(in_train == node)) for node in crossing[largest]], held_out[largest].tolist())
    series = [Series(split, "bars", names, rows) for split, rows in zip(comparison.names, counts, strict=True)]
    return Chart(f"Rows of one {key.spec} on both sides", Axis(key.spec, "category"), Axis("rows"), series)
