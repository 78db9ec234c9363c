import math
from collections.abc import Iterator
from dataclasses import asdict

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.graph import neighbours
from leakcheck.evidence.neighbour_vote import neighbour_vote
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT, about_rows
from leakcheck.rules.graph.crossing_picture import crossing_chart

STANDARD_ERRORS, MOST_NOISE = 2.5, 0.5


@rule("graph")
def graph_neighbours(data: Dataset, *, min_gain: float = 0.1) -> Iterator[Finding]:
    """Held-out nodes with a training node within `--hops` edges.

    ## Why it matters
    Neighbours tend to share their label, so a model can read a held-out label off the training nodes around it. On a
    graph that it has never seen, it cannot.

    ## Example
    Members of a social network are split at random to predict their politics. Nearly all have friends in train.

    ## How to fix it
    Split by community, and drop the nodes on the boundary. If labelling the rest of one known graph is the task, give
    `--transductive`, which makes the finding a note.

    ## Method
    Edges are undirected. With a target, the training neighbours vote on each held-out label. The gain is Cohen's kappa
    of that vote, or its rank correlation for a numeric target. If the gain is below `min-gain`, or within the noise of
    so few nodes, neighbours say little and the finding is a warning. Without a target it is an error.
    """
    links = neighbours(data)
    for comparison in data.comparisons:
        if not (matches := links.crossing(comparison)):
            continue
        vote = neighbour_vote(data, links, comparison, matches)
        says_little = vote is not None and vote.gain < max(min_gain, _noise(vote.voters))
        severity = Severity.NOTE if data.settings.transductive else Severity.WARNING if says_little else Severity.ERROR
        reach = f"a neighbour in {comparison.train.name}" + (f" within {links.hops} hops" if links.hops > 1 else "")
        worth = (
            f" A vote of those neighbours reaches {vote.metric} {vote.score:.2f}, "
            f"against {vote.baseline:.2f} without them."
            if vote
            else ""
        )
        yield about_rows(
            data,
            comparison,
            matches,
            severity,
            f"has|have {reach}.{worth}",
            f"Split by community. {RESPLIT} If using neighbours is the task, give --transductive.",
            columns=links.columns,
            shown=[*links.columns, *data.columns.named_by("target")],
            charts=[crossing_chart(links, comparison, matches)],
            hops=links.hops,
            vote=vote and asdict(vote),
        )


def _noise(voters: int) -> float:
    """The gain that so many votes may show by chance."""
    return min(STANDARD_ERRORS / math.sqrt(voters), MOST_NOISE)
