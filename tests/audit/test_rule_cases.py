import tomllib
from pathlib import Path

import networkx
import numpy as np
import polars as pl
import pytest

import leakcheck
from tests.support import only, run_json

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("rule", "name"), [(rule, name) for rule, cases in CASES.items() for name in cases])
def test_case(rule, name, write):
    case = CASES[rule][name]
    for file, text in (case.get("files", {}) | {"d.csv": case.get("data", "")}).items():
        write(file, text)
    report = run_json("audit", *case.get("run", "d.csv").split(), "--select", rule)
    found = [[each["severity"], *([] if each["rows"] is None else [each["rows"]])] for each in report["findings"]]
    assert found == case["finds"]
    assert report["passed"] == ([] if found else [rule])


def ring(labels):
    count = len(labels)
    table = pl.DataFrame({"node": range(count), "y": labels, "split": np.where(np.arange(count) % 5, "train", "test")})
    return table, networkx.cycle_graph(count)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize(("alike", "severity"), [(True, "error"), (False, "warning")])
def test_neighbours_are_an_error_only_if_they_tell_the_target(task, alike, severity):
    labels = np.arange(1000) // 100 if alike else np.random.default_rng(0).integers(0, 10, 1000)
    table, graph = ring(labels)
    report = leakcheck.audit(table, id="node", target="y", task=task, edges=graph, select="graph")
    finding = only(report, "graph-neighbours")
    assert (finding.severity, finding.rows) == (severity, 200)


@pytest.mark.parametrize("form", ["graphml", "gml", "gexf", "edgelist", "matrix", "index", "frame"])
def test_every_form_of_graph_gives_the_same_rows(form, tmp_path):
    table, graph = ring([0] * 50)
    index = np.array(graph.edges)
    edges = {"matrix": networkx.to_scipy_sparse_array(graph), "index": index.T, "frame": pl.DataFrame(index)}.get(form)
    if edges is None:
        getattr(networkx, f"write_{form}")(graph, edges := tmp_path / f"graph.{form}")
    assert only(leakcheck.audit(table, id="node", edges=edges, select="graph"), "graph-neighbours").rows == 10


def test_the_margin_of_error_counts_groups():
    table = pl.DataFrame({"who": np.arange(2000) // 100, "split": ["train"] * 1000 + ["test"] * 1000})
    by_row = only(leakcheck.audit(table, select="small-test-set"), "small-test-set")
    by_group = only(leakcheck.audit(table, group="who", select="small-test-set"), "small-test-set")
    assert (by_row.severity, by_group.severity) == ("note", "warning")
    assert by_group.details == {"margin": pytest.approx(0.98 / 10**0.5), "groups": 10}


@pytest.mark.parametrize(
    ("earlier", "later", "spelling"), [("31012024", "01022024", "%d%m%Y"), ("2024.9", "2024.11", "%Y.%m")]
)
def test_dates_that_sort_wrongly_as_numbers_need_their_format(earlier, later, spelling, write):
    write("d.csv", f"t,split\n{earlier},train\n{later},test\n")
    with pytest.raises(leakcheck.InputError, match=spelling):
        leakcheck.audit("d.csv", time="t")
    assert leakcheck.audit("d.csv", time="t", time_format=spelling, select="temporal-overlap").passed


def test_a_proxy_that_looks_like_a_counter_is_found():
    y = np.cumsum(np.random.default_rng(0).integers(1, 9, 300))
    table = pl.DataFrame({"tax": 2 * y, "x": np.sin(y), "y": y, "split": np.where(np.arange(300) % 5, "train", "test")})
    finding = only(leakcheck.audit(table, target="y", select="target-proxy"), "target-proxy")
    assert (finding.severity, finding.columns) == ("error", ("tax",))


def test_copies_with_another_source_and_date_do_not_pass():
    random = np.random.default_rng(0)
    measured = pl.DataFrame(random.normal(size=(240, 10)).round(5))
    table = pl.concat([measured, measured[:60]]).with_columns(
        scraped=np.datetime64("2024-01-01", "ms") + random.integers(0, 10**10, 300),
        source=random.choice(["web", "app", "feed"], 300),
        split=np.repeat(["train", "test"], [240, 60]),
    )
    finding = only(leakcheck.audit(table, select="near-duplicate-rows"), "near-duplicate-rows")
    assert (finding.severity, finding.rows) == ("warning", 60)
