"""Rows whose embeddings point nearly the same way."""

from functools import partial

from leakcheck.data.dataset import Dataset
from leakcheck.errors import InputError
from leakcheck.evidence.links.link import LinkKind, Links
from leakcheck.evidence.links.searched import SearchedLinks
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.vectors.clusters import clusters, near_training
from leakcheck.evidence.vectors.reading import unit_vectors

ROUNDING = 1e-5  # of a cosine in single precision


@shared
def near_vectors(data: Dataset) -> Links:
    vectors, asked = unit_vectors(data), data.settings.embedding_threshold
    if not 0 < asked <= 1:
        raise InputError(f"--embedding-threshold must be above 0 and at most 1, not {asked}")
    nodes = clusters(vectors, asked - ROUNDING)
    search = partial(near_training, vectors, nodes, asked - ROUNDING)
    return SearchedLinks(tuple(data.columns.named_by("embedding")), nodes, is_certain=False, search=search)


NEAR_VECTORS = LinkKind("similar-embeddings", lambda data: [near_vectors(data)])
