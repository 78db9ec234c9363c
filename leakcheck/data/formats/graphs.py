"""Graphs, as a table of edge ends."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl

from leakcheck.data.formats.files import require_file
from leakcheck.data.formats.frames import object_source
from leakcheck.data.formats.layout import SEPARATORS
from leakcheck.data.formats.side_files import read_side_table
from leakcheck.data.values import as_text
from leakcheck.errors import InputError
from leakcheck.files import local_path

NETWORKX_READERS = {
    ".graphml": "read_graphml",
    ".gexf": "read_gexf",
    ".gml": "read_gml",
    ".net": "read_pajek",
    ".adjlist": "read_adjlist",
}


def read_edges(given: Any, data_columns: Collection[str]) -> tuple[pl.Series, pl.Series]:
    """Both ends of each edge as IDs, from a file, a NetworkX graph, a sparse matrix, a frame or a list of pairs."""
    if isinstance(given, str | os.PathLike):
        given = _read_file(local_path(given), data_columns)
    if hasattr(given, "adjacency"):
        given = pl.DataFrame(
            [(str(one), str(other)) for one, other in given.edges()], {"a": pl.String, "b": pl.String}, orient="row"
        )
    elif hasattr(given, "tocoo"):
        given = pl.DataFrame(dict(zip("ab", given.nonzero(), strict=True)))
    elif hasattr(given, "T") and not hasattr(given, "iloc") and given.shape[0] == 2 < given.shape[-1]:
        given = given.T  # an edge index has a column for each edge
    table = object_source("the edges", given).whole()
    if table.width < 2:
        raise InputError("--edges needs two columns, one for each end of an edge")
    return as_text(table.to_series(0)), as_text(table.to_series(1))


def _read_file(path: Path, data_columns: Collection[str]) -> Any:
    require_file(path)
    if (reader := NETWORKX_READERS.get(path.suffix.lower())) is None:
        return read_side_table(path, data_columns, SEPARATORS + " ")
    import networkx

    try:
        return getattr(networkx, reader)(path)
    except Exception as error:  # each format has its own parser, with its own errors
        raise InputError(f"cannot read the graph in {path}: {error}") from error
