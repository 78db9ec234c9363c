import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import leakcheck
from leakcheck.errors import InputError
from leakcheck.evidence.vectors.clusters import clusters
from leakcheck.evidence.vectors.hashing import bucketings
from tests.links.support import partners
from tests.support import only, run, run_json

RULE = "similar-embeddings"


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def clumps(seed, count, centres, dimensions=12):
    """Clumps so wide that some pairs in each are near, and others are not."""
    random = np.random.default_rng(seed)
    middles = unit(random.normal(size=(centres, dimensions)))[random.integers(centres, size=count)]
    return unit(middles + random.normal(0, 0.07, (count, dimensions)))


def table(count, test):
    return pl.DataFrame({"split": ["train"] * (count - test) + ["test"] * test})


def audit(vectors, test, **options):
    return leakcheck.audit(table(len(vectors), test), embedding=vectors, select=RULE, **options)


@given(st.integers(0, 99), st.sampled_from([10, 120, 700]), st.sampled_from([1, 3, 40]))
def test_matches_and_clusters_are_those_of_an_exact_comparison(seed, count, centres):
    vectors, train = clumps(seed, count, centres), count - count // 3
    is_near = vectors @ vectors.T >= 0.98 - 1e-5
    found = partners(audit(vectors, count - train), RULE)
    assert set(found) == {train + row for row in np.flatnonzero(is_near[train:, :train].any(axis=1))}
    assert all(is_near[row, partner] and partner < train for row, partner in found.items())
    nodes, expected = clusters(vectors, 0.98 - 1e-5), connected_components(is_near)[1]
    assert np.array_equal(nodes[:, None] == nodes, expected[:, None] == expected)


@pytest.mark.parametrize("offset", [0, 1])
def test_recall_at_the_threshold_is_as_stated(offset):
    random = np.random.default_rng(1)
    train, away = unit(random.normal(size=(20_000, 48)) + offset), random.normal(size=(4000, 48))
    away = unit(away - train[:4000] * np.sum(away * train[:4000], axis=1, keepdims=True))
    vectors = np.concatenate([train, 0.9801 * train[:4000] + (1 - 0.9801**2) ** 0.5 * away])
    assert len(list(bucketings(vectors, 0.98))) > 1
    assert only(audit(vectors, 4000), RULE).rows >= 0.99 * 4000


def test_a_crowd_of_equal_vectors_is_found_whole():
    vectors = np.concatenate([clumps(0, 2000, 2000), np.ones((30_000, 12))])
    assert only(audit(vectors, 10_000, embedding_threshold=1), RULE).rows == 10_000


@pytest.mark.parametrize("form", ["json", "printed", "parquet", "npy", "spilled"])
def test_every_form_gives_the_same_match(write, form):
    vectors = np.random.default_rng(0).normal(size=(1500, 16))
    vectors[1400] = 3 * vectors[7] + 0.01
    cells = [str(each) if form == "printed" else json.dumps(each.tolist()) for each in vectors]
    table(1500, 200).with_columns(v=pl.Series(cells)).write_csv("d.csv")
    table(1500, 200).with_columns(v=pl.Series(vectors)).write_parquet("d.parquet")
    np.save("v.npy", vectors.astype(np.float16))
    options = ["--embedding", "v.npy" if form == "npy" else "v", *(["--memory", "1KB"] if form == "spilled" else [])]
    (finding,) = run_json("audit", "d.parquet" if form == "parquet" else "d.csv", *options, "--select", RULE)[
        "findings"
    ]
    (example,) = finding["examples"]
    assert (finding["severity"], example["row"], example["match"]["row"]) == ("warning", 1400, 7)
    assert example["similarity"] > 0.999


def test_a_pandas_column_of_arrays_is_a_column_or_an_array():
    frame = pd.DataFrame({"v": list(np.eye(3)[[0, 1, 2, 1]]), "split": ["train", "train", "test", "test"]})
    for embedding in ("v", frame["v"], frame["v"].tolist()):
        assert only(leakcheck.audit(frame, embedding=embedding, select=RULE), RULE).rows == 1


@pytest.mark.parametrize(
    ("cell", "says"),
    [("[1, 2]", "wrong length, 2 where most have 3"), ("[1 ... 3]", "not '[1 ... 3]'"), ("cat", "not 'cat'")],
)
def test_a_bad_vector_is_named(write, cell, says):
    write("d.csv", f'v,split\n"{cell}",train\n"[1,2,3]",train\n"[3,2,1]",test\n')
    result = run("audit", "d.csv", "--embedding", "v")
    assert result.exit_code == 2
    assert "d.csv:2" in result.stderr and says in result.stderr


@pytest.mark.parametrize("cell", ["", "[]", "[0,0,0]", "[1,NaN,3]", "[1,null,3]", "[1,Infinity,3]"])
def test_a_vector_with_no_direction_is_named(write, cell):
    write("d.csv", f'v,split\n"[1,2,3]",train\n"[3,2,1]",test\n"{cell}",test\n')
    (finding,) = run_json("audit", "d.csv", "--embedding", "v", "--select", RULE)["findings"]
    assert (finding["severity"], finding["examples"][0]["line"]) == ("warning", 4)


@pytest.mark.parametrize(
    ("embedding", "says"),
    [
        (np.ones((2, 4)), "has 2 vectors, but the data has 3 rows"),
        ([[1, 2], [1, 2, 3], [2, 1]], r"data\[1\]: the vector has the wrong length"),
        (np.full((3, 2), "a"), "must hold two numbers or more"),
        (np.zeros((3, 2)), "no train row has a vector"),
        ("text.npy", "cannot read text.npy"),
        ("absent.npy", "no file"),
        (5, "takes a column"),
    ],
)
def test_bad_arrays_are_refused(write, embedding, says):
    write("text.npy", "not an array")
    with pytest.raises(InputError, match=says):
        leakcheck.audit(table(3, 1), embedding=embedding, select=RULE)
