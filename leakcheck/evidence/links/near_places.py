"""Rows whose places are within the radius of each other."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.link import NONE, Edges, LinkKind, Links
from leakcheck.evidence.links.searched import SearchedLinks
from leakcheck.evidence.places.cells import cell_graph
from leakcheck.evidence.places.globe import chord_of, degrees, points_at, radius_of
from leakcheck.evidence.places.nearest import located, nearest_within
from leakcheck.evidence.sharing import shared


@shared
def near_places(data: Dataset) -> Links:
    radius, places = radius_of(data), degrees(data)
    rows = located(places, np.arange(len(data), dtype=np.int32))
    nodes, edges = np.full(len(data), NONE, np.int32), None
    if len(rows):
        firsts, pairs = cell_graph(points_at(places[rows]), chord_of(radius))
        nodes[rows], edges = rows[firsts], Edges(rows[pairs[:, 0]], rows[pairs[:, 1]])
    return SearchedLinks(data.columns.coords, nodes, edges, search=partial(nearest_within, places, radius))


def _find(data: Dataset) -> Iterator[Links]:
    yield near_places(data)


NEAR_PLACES = LinkKind("spatial-neighbours", _find)
