"""Rows whose images are copies of one another."""

from dataclasses import replace
from functools import partial

import numpy as np

from leakcheck.arrays import Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.images.copies import confirmed_pairs
from leakcheck.evidence.images.files import ImageFiles, image_files
from leakcheck.evidence.images.thumbnails import correlations
from leakcheck.evidence.links.keyed import first_rows
from leakcheck.evidence.links.link import NONE, Edges, LinkKind, Links
from leakcheck.evidence.links.searched import SearchedLinks
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.vectors.clusters import merged
from leakcheck.results.finding import Matches

CROWD_FILES, CROWD_SHARE = 12, 0.1


@shared
def same_image(data: Dataset) -> Links:
    """All copies of an image share a node, copies of copies too."""
    left, right, is_in_crowd = _pairs(data)
    return _linked(data, left[~is_in_crowd], right[~is_in_crowd], is_certain=True)


@shared
def alike_image(data: Dataset) -> Links | None:
    """Also links the crowds. None if there are none."""
    left, right, is_in_crowd = _pairs(data)
    return _linked(data, left, right, is_certain=False) if is_in_crowd.any() else None


@shared
def _pairs(data: Dataset) -> tuple[Ints, Ints, Mask]:
    """The pairs whose pixels agree, and which are in a crowd.

    Where a good part of all files pass for one image, it is likelier that pixels cannot tell such pictures apart.
    """
    files = image_files(data)
    left, right = confirmed_pairs(files)
    family, distinct = merged(np.arange(len(data)), left, right), first_rows(files.nodes)
    sizes = np.bincount(family[distinct], minlength=len(data))
    return left, right, sizes[family[left]] > max(CROWD_FILES, CROWD_SHARE * len(distinct))


def _linked(data: Dataset, left: Ints, right: Ints, is_certain: bool) -> Links:
    files, columns = image_files(data), tuple(data.columns.named_by("image"))
    nodes = np.where(files.nodes == NONE, NONE, merged(np.arange(len(data)), left, right)[files.nodes])
    chains = Links(columns, files.nodes, Edges(left, right), hops=len(left))
    search = partial(_copies_of_training, files, chains)
    return SearchedLinks(columns, nodes.astype(np.int32), is_certain=is_certain, search=search)


def _copies_of_training(files: ImageFiles, chains: Links, comparison: Comparison) -> Matches:
    matches = chains.crossing(comparison)
    assert matches.partners is not None
    similarity = np.ones(len(matches), np.float32)
    differs = files.nodes[matches.rows] != files.nodes[matches.partners]
    similarity[differs] = correlations(files.thumbnails, matches.rows[differs], matches.partners[differs])
    return replace(matches, similarity=similarity)


SAME_IMAGE = LinkKind("duplicate-images", lambda data: filter(None, (same_image(data), alike_image(data))))
