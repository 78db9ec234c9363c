from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.links.same_edge import latest_crossing, same_edge, same_ends
from leakcheck.evidence.timeline import times
from leakcheck.evidence.triples.pairs import triples
from leakcheck.results.finding import Example, Finding, Matches, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT, about_rows, examples_of
from leakcheck.rules.unchecked import require_some_checked, unchecked_rows
from leakcheck.wording import counted, listed

WAYS = {"identical": "unchanged", "reversed": "reversed", "inverse": "through an inverse relation"}
MOST_RELATIONS = 10
FILL_ENDS = "Fill in both ends, or drop these rows."


@rule("graph")
def edge_overlap(data: Dataset) -> Iterator[Finding]:
    """Held-out edges that are in train as they are, reversed, or through an inverse relation.

    ## Why it matters
    A link predictor that finds the answer in its training graph needs to learn nothing. On WN18, reversing a training
    triple answers 94% of the test set.

    ## Example
    `(cat, hypernym, animal)` is in train, and `(animal, hyponym, cat)` is in test.

    ## How to fix it
    Keep an edge and its reverse in one split, or keep only one of two inverse relations. Give `--directed` if an edge
    says nothing of its reverse, and `--bipartite` if heads and tails are different kinds of thing, as users and items
    are.

    ## Method
    Every row is compared, and ends are compared as IDs. The reverse of an edge is the same edge, unless `--directed`
    or `--bipartite` is given.

    With `--relation`, two relations are inverse if at least half the triples of one have their reverse in the other,
    beyond chance and for two pairs of ends or more. A symmetric relation is its own inverse, and counts even with
    `--directed`. The examples name the relations at fault, the worst first. Other rows that share both ends with a
    training row are a note, or `details.other_relation`.

    With `--time`, an edge that is later than all its matches in train is a new event. Such edges are a note, or
    `details.recurring` where there is an error too. Rows with a blank end get a warning.
    """
    is_blank = triples(data).pairs == NONE
    require_some_checked(data, is_blank, "both ends of --link", FILL_ENDS, data.columns.link)
    for comparison in data.comparisons:
        yield from _judge(data, comparison)
    yield from unchecked_rows(
        data, is_blank, "has|have a blank end, and cannot be checked.", FILL_ENDS, data.columns.link
    )


def _judge(data: Dataset, comparison: Comparison) -> Iterator[Finding]:
    matches = latest_crossing(data, comparison) if data.clock else same_edge(data).crossing(comparison)
    is_later = times(data)[matches.rows] > times(data)[matches.partners] if data.clock else np.zeros(len(matches), bool)
    related = same_ends(data).crossing(comparison) if data.columns.relation else matches
    doubtful = {"recurring": int(is_later.sum()), "other_relation": len(related) - len(matches)}
    train = comparison.train.name
    if leaked := matches[~is_later]:
        yield _leak(data, comparison, leaked, doubtful)
    elif matches:
        predicate = f"repeats|repeat an edge of {train} at a later time."
        fix = "Score new and recurring edges apart, and compare with a model that only repeats the past."
        yield _about_edges(data, comparison, matches, Severity.NOTE, predicate, fix, doubtful)
    elif related:
        predicate = f"joins|join the same two ends as a {train} row, but neither as its copy nor as its inverse."
        fix = "Nothing, unless one of the two implies the other. If it does, leave --relation out."
        yield _about_edges(data, comparison, related, Severity.NOTE, predicate, fix, doubtful)


def _about_edges(
    data: Dataset,
    comparison: Comparison,
    matches: Matches,
    severity: Severity,
    predicate: str,
    fix: str,
    details: dict[str, Any],
) -> Finding:
    matches = replace(matches, similarity=np.ones(len(matches), np.float32))
    columns = same_edge(data).columns
    return about_rows(
        data, comparison, matches, severity, predicate, fix, columns=columns, shown=_shown(data), **details
    )


def _shown(data: Dataset) -> list[str]:
    return data.columns.named_by("link", "relation", "time")


def _leak(data: Dataset, comparison: Comparison, matches: Matches, doubtful: dict[str, int]) -> Finding:
    causes = _causes(data, matches)
    counts = {way: int(causes.filter(way=way)["rows"].sum()) for way in WAYS}
    ways = listed(f"{count:,} {WAYS[way]}" for way, count in counts.items() if count)
    fix = f"Keep all rows of an edge, and of its reverse, in one split. {RESPLIT}"
    if counts["reversed"] and not data.settings.directed and not data.columns.relation:
        fix += " If an edge and its reverse are unrelated, give --directed or --bipartite."
    predicate = f"is|are already in {comparison.train.name}: {ways}."
    finding = _about_edges(data, comparison, matches, Severity.ERROR, predicate, fix, counts | doubtful)
    at_fault = causes.filter(pl.col("way") != "identical").head(MOST_RELATIONS)
    if data.columns.relation and at_fault.height:
        return replace(finding, examples=tuple(_naming_relations(data, matches, at_fault, data.columns.relation)))
    return finding


def _causes(data: Dataset, matches: Matches) -> pl.DataFrame:
    """The matches by way and by relations, the commonest first, with the position of one match of each."""
    assert matches.partners is not None
    own, other = triples(data).of(matches.rows), triples(data).of(matches.partners)
    way = (
        pl.when(own["flipped"] == other["flipped"])
        .then(pl.lit("identical"))
        .when(own["relation"] == other["relation"])
        .then(pl.lit("reversed"))
        .otherwise(pl.lit("inverse"))
    )
    relations = own["relation"].to_numpy(), other["relation"].to_numpy()
    labelled = pl.DataFrame({"low": np.minimum(*relations), "high": np.maximum(*relations)}).with_columns(way=way)
    grouped = labelled.with_row_index("first").group_by("way", "low", "high").agg(pl.min("first"), rows=pl.len())
    return grouped.sort("rows", "first", descending=[True, False])


def _naming_relations(data: Dataset, matches: Matches, causes: pl.DataFrame, relation: str) -> Iterator[Example]:
    for way, first, rows in causes.select("way", "first", "rows").iter_rows():
        (example,) = examples_of(data, matches[first : first + 1], _shown(data))
        own, other = (side.cells[relation] for side in (example.subject, example.partner) if side)
        fault = f"{own} runs both ways" if way == "reversed" else f"{own} is the inverse of {other}"
        yield replace(example, similarity=1.0, remark=f"relation {fault} ({counted(rows, 'row')})")
