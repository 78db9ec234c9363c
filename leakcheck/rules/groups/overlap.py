"""What `group-overlap` and `id-overlap` share."""

from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.entities import same_entity, similar_entity
from leakcheck.evidence.links.keyed import count_distinct
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.findings import about_rows
from leakcheck.wording import counted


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
