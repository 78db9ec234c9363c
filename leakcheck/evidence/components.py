"""Connected components of a graph that is given by its edges."""

import numpy as np

from leakcheck.arrays import Ints


def components_of(vertices: int, left: Ints, right: Ints) -> Ints:
    """Each vertex's component, from 0."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(left), bool), (left, right)), shape=(vertices, vertices))
    return np.asarray(connected_components(graph, directed=False)[1])
