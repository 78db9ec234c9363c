"""One pass over all texts, which finds the equal ones and signs the others."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.keyed import are_repeated
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.fields import Field, text_fields
from leakcheck.evidence.texts.minhash import Banding, Signatures
from leakcheck.evidence.texts.sequences import Hashes
from leakcheck.evidence.texts.shingles import CHARACTERS, WORDS, Shingling
from leakcheck.evidence.texts.templates import is_short_or_unspaced, template, without
from leakcheck.evidence.texts.words import word_counts

SHINGLINGS = (WORDS, CHARACTERS)


@dataclass(frozen=True, eq=False)
class Signed:
    """For each cell, its signature and its number of shingles. A cell with none takes no part."""

    signatures: Signatures
    sizes: Ints


@dataclass(frozen=True, eq=False)
class Corpus:
    nodes: Ints  # for each cell, the first cell with an equal text, or NONE for a blank
    lengths: Ints  # in bytes
    banding: Banding
    signed: Mapping[Shingling, Signed]


class _Block(NamedTuple):
    rows: Ints
    lengths: Ints
    fingerprints: Hashes  # two for each text
    is_compared: Mask
    signed: Mapping[Shingling, tuple[Ints, Signed]]


@shared
def corpus(data: Dataset) -> Corpus:
    fields, banding = text_fields(data), Banding.for_threshold(data.settings.text_threshold)
    cells = len(fields) * len(data)
    lengths, fingerprints = np.zeros(cells, np.uint32), np.zeros((2, cells), np.uint64)
    is_compared = np.zeros(cells, bool)
    signed = {
        each: Signed(np.zeros((cells, banding.bands), np.uint32), np.zeros(cells, np.int32)) for each in SHINGLINGS
    }
    for number, field in enumerate(fields):
        templates = {each: template(data, field, each) for each in SHINGLINGS}
        for blocks in data.table.summarise([field.column], partial(_sign_chunk, field, templates, banding)):
            for block in blocks:
                own = number * len(data) + block.rows
                lengths[own], fingerprints[:, own], is_compared[own] = (
                    block.lengths,
                    block.fingerprints,
                    block.is_compared,
                )
                for each, (chosen, part) in block.signed.items():
                    signed[each].signatures[own[chosen]], signed[each].sizes[own[chosen]] = part.signatures, part.sizes
    return Corpus(first_equal(fingerprints, is_compared), lengths, banding, signed)


def first_equal(keys: Hashes | Ints, is_compared: Mask) -> Ints:
    """For each column of `keys`, the first that equals it, or NONE where it is not compared."""
    firsts = np.where(is_compared, np.arange(len(is_compared), dtype=np.int32), np.int32(NONE))
    # Most keys are alone, and grouping only the others takes far less memory.
    is_repeated = is_compared.copy()
    is_repeated[is_compared] = are_repeated(pl.Series(keys[0][is_compared])).to_numpy()
    chosen = np.flatnonzero(is_repeated)
    frame = pl.DataFrame({f"key{number}": key[chosen] for number, key in enumerate(keys)})
    firsts[chosen] = frame.with_columns(own=chosen).select(pl.col("own").min().over(frame.columns))["own"].to_numpy()
    return firsts


def _sign_chunk(
    field: Field, templates: Mapping[Shingling, Hashes], banding: Banding, chunk: pl.DataFrame
) -> list[_Block]:
    return [_sign(field, templates, banding, rows, texts) for rows, texts in field.blocks(chunk)]


def _sign(
    field: Field, templates: Mapping[Shingling, Hashes], banding: Banding, rows: Ints, texts: pl.Series
) -> _Block:
    tokens = WORDS.tokens(texts)
    shingles = {WORDS: WORDS.of_tokens(tokens)}
    chosen = {WORDS: np.arange(len(texts))}
    if len(short := np.flatnonzero(is_short_or_unspaced(texts, tokens))):
        chosen[CHARACTERS], shingles[CHARACTERS] = short, CHARACTERS.of(texts.gather(short))
    is_compared = tokens.sizes > 0
    if field.stock_words and len(short):
        is_compared[short] = word_counts(texts.gather(short)) > field.stock_words
    own = {each: without(found, templates[each]) for each, found in shingles.items()}
    signed = {each: (chosen[each], Signed(banding.sign(found), found.sizes)) for each, found in own.items()}
    hashes = shingles[WORDS].hashes
    fingerprints = np.array([shingles[WORDS].reduced(np.add, values) for values in (hashes, hashes * hashes)])
    return _Block(rows, texts.str.len_bytes().to_numpy(), fingerprints, is_compared, signed)
