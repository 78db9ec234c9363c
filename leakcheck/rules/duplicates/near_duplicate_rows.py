from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.equal_rows import equal_rows
from leakcheck.evidence.links.link import Links
from leakcheck.evidence.links.near_rows import near_copies
from leakcheck.evidence.near_rows.gauges import similarity
from leakcheck.results.finding import Example, Finding, Matches, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import EXAMPLES, about_rows, examples_of


@rule("duplicates")
def near_duplicate_rows(data: Dataset) -> Iterator[Finding]:
    """Held-out rows that are not equal to a training row, but are copies of one.

    ## Why it matters
    A copy that was rounded, jittered or edited escapes every test for equal rows. A model still recalls its label, so
    the score measures memory.

    ## Example
    SMOTE balances the classes, and then the data is split. Test now holds rows that lie between two training rows.

    ## How to fix it
    Split first, and then oversample or augment train only. If the copies come from merging two exports, keep one of
    each. `leakcheck split` keeps near copies in one split.

    ## Method
    Three searches run over the features of all distinct rows, whatever their split, so copies within train do not
    hide the others. Each weighs what it finds against chance. Strong evidence is an error, and weak evidence a warning.

    - **Edited:** rows that are equal but for case and spacing, and for one changed or blanked cell. They must be 3.5
      times as many as the rows that differ in two cells lead one to expect. A column that is varied on purpose in
      most rows, as in a panel, is no edit.
    - **Rounded or jittered:** rows within 0.12 standard deviations in every column, or in all but one, and at least
      three times closer than their next neighbours. They must outnumber the pairs that are a little less close. Where
      rows lie densely, digits count too: one row is the other rounded, or has noise beyond the other's last digit.
    - **Interpolated:** three rows on one line, in three or more finely written columns, at an uneven distance.

    Similarity is one less the mean difference of the cells, in standard deviations and at most one each. Examples show
    the differing cells first. Rows that `duplicate-rows` counts are left out.

    ## Limits
    The last two searches compare rows that are near each other on a few space-filling curves. On generated tables they
    find at least 97% of the copies jittered by a hundredth of a standard deviation. They find 99% of SMOTE's rows in a
    table of a few thousand (77% once rounded to four decimals), and 60 to 90% in one of 50,000.

    Where very many rows are close, the rarest are tested first, and the rest only if those hold copies; the report
    then says so. Interpolation is first looked for around 128 rows, so it can be missed when under 1% of the rows are
    synthetic. Rows that agree on the target and on five or more fine measurements, and differ in other columns such as
    a source or a date, are a warning. Not found are jitter as large as the distance between real rows, other edits to
    several cells, and one row jittered so many thousand times that its copies are most of the table.
    """
    disguises = near_copies(data)
    for comparison in data.comparisons:
        found = {how: rows for how, links in disguises.items() if (rows := _unequal(comparison, links))}
        if not found:
            continue
        certain = {how: rows for how, rows in found.items() if disguises[how].is_certain}
        counts = {how: len(rows) for how, rows in (certain or found).items()}
        matches = _merged(data, list((certain or found).values()))
        finding = about_rows(
            data,
            comparison,
            matches,
            Severity.ERROR if certain else Severity.WARNING,
            f"{'is|are' if certain else 'may be'} copied from {comparison.train.name} in disguise: "
            f"{max(counts, key=counts.__getitem__)}.",
            "Oversample or augment only after splitting, and keep near copies in one split.",
            columns=equal_rows(data).columns,
            disguises=counts,
            doubtful=len(np.setdiff1d(np.concatenate([each.rows for each in found.values()]), matches.rows)),
        )
        examples = (_example(data, matches[place : place + 1]) for place in range(min(len(matches), EXAMPLES)))
        yield replace(finding, examples=tuple(examples))


def _unequal(comparison: Comparison, links: Links) -> Matches:
    matches = links.crossing(comparison)
    return matches[links.nodes[matches.rows] != links.nodes[matches.partners]]


def _merged(data: Dataset, found: Sequence[Matches]) -> Matches:
    rows, firsts = np.unique(np.concatenate([each.rows for each in found]), return_index=True)
    partners = np.concatenate([np.asarray(each.partners) for each in found])[firsts]
    return replace(found[0], rows=rows, partners=partners, similarity=similarity(data, rows, partners))


def _example(data: Dataset, match: Matches) -> Example:
    """The cells that differ come first."""
    names = equal_rows(data).columns
    pair = data.table.fetch(np.append(match.rows, np.asarray(match.partners)), names)
    return examples_of(data, match, sorted(names, key=lambda name: pair[name].n_unique() == 1))[0]
