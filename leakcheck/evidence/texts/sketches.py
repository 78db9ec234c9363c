"""A quick ceiling on the similarity of two texts, which spares most exact comparisons and ranks the rest."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.texts.fields import CHOSEN, Field, text_fields
from leakcheck.evidence.texts.sequences import Hashes
from leakcheck.evidence.texts.shingles import Shingling, distinct
from leakcheck.evidence.texts.templates import template, without

BITS = 512


@dataclass(frozen=True, eq=False)
class Sketches:
    """Each shingle of a text flips one bit, so two texts differ in at least as many shingles as bits."""

    place_of_cell: Ints
    bits: Hashes
    sizes: Ints

    def ceiling(self, left: Ints, right: Ints) -> Floats:
        ours, theirs = self.place_of_cell.take(left), self.place_of_cell.take(right)
        flipped = np.bitwise_count(self.bits.take(ours, axis=0) ^ self.bits.take(theirs, axis=0))
        differing, total = np.einsum("ij->i", flipped, dtype=np.int32), self.sizes.take(ours) + self.sizes.take(theirs)
        return np.asarray((total - differing) / (total + differing))


def sketches(data: Dataset, shingling: Shingling, is_wanted: Mask) -> Sketches:
    """Of the wanted cells only."""
    places, count = np.cumsum(is_wanted, dtype=np.int32) - 1, np.count_nonzero(is_wanted)
    found = Sketches(places, np.zeros((count, BITS // 64), np.uint64), np.zeros(count, np.int32))
    for field, is_chosen, own in zip(
        text_fields(data), is_wanted.reshape(-1, len(data)), places.reshape(-1, len(data)), strict=True
    ):
        sketch = partial(_sketch, field, shingling, template(data, field, shingling))
        for blocks in data.table.summarise([field.column], sketch, {CHOSEN: is_chosen}) if is_chosen.any() else ():
            for rows, bits, sizes in blocks:
                found.bits[own[rows]], found.sizes[own[rows]] = bits, sizes
    return found


def _sketch(field: Field, shingling: Shingling, common: Hashes, chunk: pl.DataFrame) -> list[tuple[Ints, Hashes, Ints]]:
    found: list[tuple[Ints, Hashes, Ints]] = []
    for rows, texts in field.blocks(chunk.filter(CHOSEN)):
        shingles = distinct(without(shingling.of(texts), common))
        bits = (shingles.hashes & np.uint64(BITS - 1)).view(np.int64)
        flips = np.zeros(len(rows) * BITS, np.uint8)
        np.add.at(flips, shingles.owners * BITS + bits, np.uint8(1))
        found.append((rows, np.packbits(flips & 1).view(np.uint64).reshape(len(rows), -1), shingles.sizes))
    return found
