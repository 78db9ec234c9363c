"""The exact similarity of pairs of cells."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.texts.corpus import corpus
from leakcheck.evidence.texts.fields import fetch_texts, text_fields
from leakcheck.evidence.texts.sequences import Hashes, Sequences, batches, text_blocks
from leakcheck.evidence.texts.shingles import Shingling, jaccard
from leakcheck.evidence.texts.templates import is_among, template
from leakcheck.execution.threads import in_threads

CHUNKS_IN_HAND = 4
THREADS = 2

Side = tuple[pl.Series, Ints]  # texts, and the number of each one's field


def similarities(data: Dataset, shingling: Shingling, left: Ints, right: Ints) -> Floats:
    templates = [template(data, field, shingling) for field in text_fields(data)]
    lengths = corpus(data).lengths[left].astype(np.int64) + corpus(data).lengths[right]
    found: list[Floats] = [np.zeros(0)]
    for batch in batches(lengths, CHUNKS_IN_HAND * data.table.executor.chunk_bytes):
        cells = np.array([left[batch], right[batch]])
        texts = fetch_texts(data, cells.ravel())
        sides = list(zip((texts[: cells.shape[1]], texts[cells.shape[1] :]), cells // len(data), strict=True))
        found += in_threads(partial(_compare, shingling, templates, sides), text_blocks(lengths[batch]), THREADS)
    return np.concatenate(found)


def _compare(shingling: Shingling, templates: Sequence[Hashes], sides: Sequence[Side], block: slice) -> Floats:
    return jaccard(*(_own(shingling.of(texts[block]), fields[block], templates) for texts, fields in sides))


def _own(shingles: Sequences, fields: Ints, templates: Sequence[Hashes]) -> Sequences:
    for number, common in enumerate(templates):
        if len(common):
            shingles = shingles.where(np.repeat(fields != number, shingles.sizes) | ~is_among(shingles.hashes, common))
    return shingles
