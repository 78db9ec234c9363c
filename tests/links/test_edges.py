import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from leakcheck.errors import InputError
from tests.links.support import links_of, partners
from tests.support import SHARED, findings, needs_shared, only, run_json

RULE = "edge-overlap"
ENDS = st.sampled_from("abcde")


def tables(train, test, names="ht"):
    return {
        name: pl.DataFrame(rows, schema=list(names), orient="row") for name, rows in (("train", train), ("test", test))
    }


def audit(train, test, names="ht", **options):
    return leakcheck.audit(tables(train, test, names), link="h,t", select=RULE, **options)


@given(
    st.lists(st.tuples(ENDS, ENDS), min_size=1),
    st.lists(st.tuples(ENDS, ENDS), min_size=1),
    st.sampled_from([{}, {"directed": True}, {"bipartite": True}, {"memory": "1KB"}]),
)
def test_edges_match_an_oracle(train, test, options):
    same = tuple if options.keys() & {"directed", "bipartite"} else frozenset
    found = partners(audit(train, test, **options), RULE)
    assert set(found) == {row for row, edge in enumerate(test) if same(edge) in set(map(same, train))}
    assert all(same(test[row]) == same(train[partner]) for row, partner in found.items())


@given(*[st.lists(st.tuples(ENDS, ENDS, st.integers(1, 4)), min_size=1)] * 2)
def test_only_an_edge_that_is_later_than_all_its_matches_is_a_note(train, test):
    latest = [max((when for *edge, when in train if set(edge) == {h, t}), default=None) for h, t, _ in test]
    leaked = {row for row, when in enumerate(latest) if when and when >= test[row][2]}
    recurring = {row for row, when in enumerate(latest) if when} - leaked
    report = audit(train, test, "htw", time="w")
    assert set(partners(report, RULE)) == (leaked or recurring)
    for finding in findings(report, RULE):
        assert (finding.severity, finding.details["recurring"]) == ("error" if leaked else "note", len(recurring))


def family(count=20):
    people = [(f"p{each}", f"c{each}") for each in range(count)]
    train = [(a, b, "parent_of") for a, b in people] + [(b, a, "child_of") for a, b in people[5:]]
    train += [(a, f"s{a}", "spouse") for a, _ in people] + [(f"s{a}", a, "spouse") for a, _ in people[2:]]
    train += [(a, f"x{a}", "knows") for a, _ in people] + [(f"y{a}", a, "employs") for a, _ in people]
    test = [(b, a, "child_of") for a, b in people[:5]] + [(f"s{a}", a, "spouse") for a, _ in people[:2]]
    return train, [*test, ("xp0", "p0", "employs"), ("xp1", "p1", "knows")]


@pytest.mark.parametrize(("directed", "reversed_rows"), [(True, 2), (False, 3)])
def test_the_relations_at_fault_are_named_in_examples_only(directed, reversed_rows):
    finding = only(audit(*family(), "htr", relation="r", directed=directed), RULE)
    assert (finding.details["inverse"], finding.details["reversed"]) == (5, reversed_rows)
    assert finding.details["other_relation"] == 4 - reversed_rows
    assert [example.remark for example in finding.examples[:2]] == [
        "relation child_of is the inverse of parent_of (5 rows)",
        "relation spouse runs both ways (2 rows)",
    ]
    assert "child_of" not in f"{finding.message}{finding.fix}{finding.details}"


def test_a_dense_graph_has_no_inverses_by_chance():
    random = np.random.default_rng(0)
    every = [(str(h), str(t), r) for h in range(12) for t in range(12) for r in "uvwxyz" if h != t]
    rows = [every[each] for each in random.permutation(len(every))[: len(every) * 6 // 10]]
    assert only(audit(rows[50:], rows[:50], "htr", relation="r", directed=True), RULE).severity == "note"


def test_blank_ends_are_named_and_never_match():
    finding = only(audit([("a", "b"), ("c", "d")], [("a", None), ("x", "y")]), RULE)
    assert (finding.severity, finding.rows, finding.examples[0].subject.place.row) == ("warning", 1, 0)
    with pytest.raises(InputError, match="no test row has both ends"):
        audit([("a", "b")], [("a", None), (None, "b")])


def test_a_relation_for_every_row_is_refused():
    rows = [(*("ab" if each % 2 else "ba"), str(each)) for each in range(6000)]
    with pytest.raises(InputError, match="6,000 relations"):
        audit(rows[100:], rows[:100], "htr", relation="r")


def test_links_for_splitting_join_an_edge_only_at_one_time():
    data = tables([("a", "b", 1), ("a", "b", 2)], [("b", "a", 2), ("a", "b", 3)], "htw")
    links, comparison = links_of(data, RULE, link="h,t", time="w")
    matches = links.crossing(comparison)
    assert (matches.rows.tolist(), matches.partners.tolist()) == ([2], [1])


@needs_shared
def test_wn18rr_leaks_through_its_symmetric_relations():
    roles = ("--no-header", "--link", "column_1,column_3", "--relation", "column_2", "--directed", "--select", RULE)
    report = run_json("audit", SHARED / "datasets" / "wn18rr", *roles)
    (finding,) = (each for each in report["findings"] if each["splits"] == ["train", "test"])
    assert 1050 <= finding["rows"] <= 1096
    assert "_derivationally_related_form runs both ways (1,011 rows)" in finding["examples"][0]["remark"]
