"""Rows whose images are copies of one another."""

from dataclasses import replace
from functools import partial

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.images.copies import confirmed_pairs
from leakcheck.evidence.images.files import ImageFiles, image_files
from leakcheck.evidence.images.thumbnails import correlations
from leakcheck.evidence.links.link import NONE, Edges, LinkKind, Links
from leakcheck.evidence.links.searched import SearchedLinks
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.vectors.clusters import merged
from leakcheck.results.finding import Matches


@shared
def same_image(data: Dataset) -> Links:
    """All copies of an image share a node, copies of copies too."""
    files, columns = image_files(data), tuple(data.columns.named_by("image"))
    left, right = confirmed_pairs(files)
    nodes = np.where(files.nodes == NONE, NONE, merged(np.arange(len(data)), left, right)[files.nodes])
    chains = Links(columns, files.nodes, Edges(left, right), hops=len(left))
    return SearchedLinks(columns, nodes.astype(np.int32), search=partial(_copies_of_training, files, chains))


def _copies_of_training(files: ImageFiles, chains: Links, comparison: Comparison) -> Matches:
    matches = chains.crossing(comparison)
    assert matches.partners is not None
    similarity = np.ones(len(matches), np.float32)
    differs = files.nodes[matches.rows] != files.nodes[matches.partners]
    similarity[differs] = correlations(files.thumbnails, matches.rows[differs], matches.partners[differs])
    return replace(matches, similarity=similarity)


SAME_IMAGE = LinkKind("duplicate-images", lambda data: [same_image(data)])
