"""Counts equal the oracle's whatever the executor, chunk size, row order, column order or input type."""

import tempfile
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import patch

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import leakcheck
from leakcheck.execution.in_memory import InMemory
from leakcheck.execution.spilling import Spilling
from tests.audit import oracle
from tests.scale.sending import Sending

FEATURES = ["size", "weight", "kind"]
SCHEMA = {
    "name": pl.String,
    "author": pl.String,
    "day": pl.Date,
    "size": pl.Int64,
    "weight": pl.Float64,
    "kind": pl.String,
    "split": pl.String,
}
RULES = "duplicate-rows,group-overlap,temporal-overlap,temporal-gap,graph-neighbours"
START = date(2024, 1, 1)


def maybe(*values):
    return st.sampled_from([*values, None])


@st.composite
def tables(draw):
    cells = {
        "author": maybe("ann", "bo", "cy", "9007199254740992", "9007199254740993"),
        "day": maybe(*(START + timedelta(days) for days in range(0, 40, 3))),
        "size": maybe(0, 1, 250),
        "weight": maybe(0.0, 1.5, -1.5),
        "kind": maybe("a", "a,b", 'say "é"', "two\nlines"),
        "split": st.sampled_from(oracle.ORDER),
    }
    rows = draw(st.lists(st.fixed_dictionaries(cells), min_size=3, max_size=40))
    for row, split in zip(rows, oracle.ORDER, strict=False):  # no role may be blank throughout a split
        row.update(split=split, author=row["author"] or split, day=row["day"] or START)
    rows = [row | {"name": f"n{position}"} for position, row in enumerate(rows)]
    node = st.integers(0, len(rows) + 2).map("n{}".format)
    return draw(st.permutations(rows)), [("n0", "n1"), *draw(st.lists(st.tuples(node, node), max_size=20))]


def saved(writer, suffix, **options):
    def save(frame, stem):
        getattr(frame, writer)(stem.with_suffix(suffix), **options)
        return stem.with_suffix(suffix)

    return save


FORMS = {
    "polars": lambda frame, _: frame,
    "lazy": lambda frame, _: frame.lazy(),
    "pandas": lambda frame, _: frame.to_pandas(),
    "arrow": lambda frame, _: frame.to_arrow(),
    "records": lambda frame, _: frame.to_pandas().to_records(index=False),
    "csv": saved("write_csv", ".csv"),
    "tsv": saved("write_csv", ".tsv", separator="\t"),
    "jsonl": saved("write_ndjson", ".jsonl"),
    "parquet": saved("write_parquet", ".parquet"),
    "feather": saved("write_ipc", ".arrow"),
    "stream": saved("write_ipc_stream", ".arrow"),
}
forms = st.lists(st.tuples(st.sampled_from(sorted(FORMS)), st.permutations(list(SCHEMA))), min_size=3, max_size=3)
executors = st.builds(
    lambda kind, size: kind(size), st.sampled_from([InMemory, Spilling, Sending]), st.sampled_from([150, 700, 10**7])
)


def as_input(rows, forms, is_one_table, folder):
    """One table with a split column, or a table for each split, each of its own type and column order."""
    frame = pl.DataFrame(rows, schema=SCHEMA)
    if is_one_table:
        form, columns = forms[0]
        return FORMS[form](frame.select(columns), folder / "data")
    return {
        split: FORMS[form](frame.select(columns).filter(split=split).drop("split"), folder / split)
        for split, (form, columns) in zip(oracle.ORDER, forms, strict=True)
    }


@settings(max_examples=80)
@given(tables(), forms, st.booleans(), executors, st.integers(1, 3))
def test_counts_equal_the_oracles(table, forms, is_one_table, executor, hops):
    rows, edges = table
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("leakcheck.data.opening.choose_executor", return_value=executor),
    ):
        data = as_input(rows, forms, is_one_table, Path(folder))
        report = leakcheck.audit(
            data, id="name", group="author", time="day", gap="6d", edges=edges, hops=hops, select=RULES
        )

    expected = {}
    for first, second, train, held_out in oracle.comparisons(rows):
        found = {
            "duplicate-rows": oracle.equal_rows(train, held_out, FEATURES),
            "group-overlap": oracle.shared_group(train, held_out),
            "temporal-overlap": oracle.late_rows(train, held_out),
            "temporal-gap": oracle.embargoed_rows(train, held_out, timedelta(6)),
            "graph-neighbours": oracle.neighboured_rows(train, held_out, edges, hops),
        }
        expected |= {(rule, first, second): len(each) for rule, each in found.items() if each}
    assert report.obstacle is None
    assert {(each.rule, *each.splits): equal_or_counted(each) for each in report.findings} == expected


def equal_or_counted(finding):
    """An error counts the copies, and gives the coincidences beside them."""
    return finding.rows + (finding.details.get("coincidences", 0) if finding.severity == "error" else 0)


@given(tables(), executors)
def test_every_listed_row_really_matches_its_partner(table, executor):
    rows, _ = table
    with patch("leakcheck.data.opening.choose_executor", return_value=executor):
        report = leakcheck.audit(pl.DataFrame(rows, schema=SCHEMA), id="name", group="author", time="day", select=RULES)
    compared = {"duplicate-rows": FEATURES, "group-overlap": ["author"], "temporal-overlap": []}
    for listed in report.rows().iter_rows(named=True):
        row, partner = rows[listed["row"]], rows[listed["match_row"]]
        assert (row["split"], partner["split"]) == (listed["split"], listed["match_split"])
        assert all(row[name] == partner[name] for name in compared[listed["rule"]])
        assert listed["rule"] != "temporal-overlap" or row["day"] >= partner["day"]


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.integers(-1, 3)), min_size=4, max_size=30), st.booleans())
def test_folds_equal_the_oracles(pairs, forward):
    rows = [{"author": author, "fold": fold} for author, fold in [("a", 0), ("b", 1), *pairs]]
    report = leakcheck.audit(
        pl.DataFrame(rows), group="author", cv="forward" if forward else "kfold", select="group-overlap"
    )
    expected = {}
    for fold in range(4):
        train = [row for row in rows if (row["fold"] < fold if forward else row["fold"] != fold)]
        if shared := oracle.shared_group(train, [row for row in rows if row["fold"] == fold]):
            expected["train", f"fold-{fold}"] = len(shared)
    assert {finding.splits: finding.rows for finding in report.findings} == expected
