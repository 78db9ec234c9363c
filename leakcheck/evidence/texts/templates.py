"""Finds the wording that most texts of a field share, which is no sign of copying."""

import numpy as np
import polars as pl

from leakcheck.arrays import Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.detection import some_values
from leakcheck.evidence.texts.fields import Field
from leakcheck.evidence.texts.shingles import CHARACTERS, Shingling
from leakcheck.evidence.texts.words import Hashes, Sequences, words

FEWEST_TEXTS = 5  # fewer that share their wording are copies of each other
CORE = 0.8  # the commonest part of a template, which most texts must hold whole
SHORT_WORDS, UNSPACED_WORD_BYTES = 9, 24


def is_short_or_unspaced(texts: pl.Series, tokens: Sequences) -> Mask:
    is_unspaced = texts.str.len_bytes().to_numpy() > UNSPACED_WORD_BYTES * tokens.sizes
    return (tokens.sizes > 0) & ((tokens.sizes <= SHORT_WORDS) | is_unspaced)


@shared
def template(data: Dataset, field: Field, shingling: Shingling) -> Hashes:
    """The shingles that most of the distinct texts hold, judged on a sample."""
    texts = field.read(some_values(data, field.column))
    tokens = words(texts)
    _, distinct = np.unique(tokens.reduced(np.add, tokens.hashes), return_index=True)
    distinct = distinct[tokens.sizes[distinct] > 0]
    if shingling is CHARACTERS and not is_short_or_unspaced(texts, tokens).any():
        return np.zeros(0, np.uint64)
    found = _shared_by_most(shingling.of(texts.gather(distinct)))
    if len(found):
        data.assume(f"Most texts in {field.column} share a template, which does not count as similarity.")
    return found


def is_among(hashes: Hashes, template: Hashes) -> Mask:
    return pl.Series(hashes).is_in(pl.Series(template).implode()).to_numpy()


def without(shingles: Sequences, template: Hashes) -> Sequences:
    return shingles.where(~is_among(shingles.hashes, template)) if len(template) else shingles


def _shared_by_most(shingles: Sequences) -> Hashes:
    held = pl.DataFrame({"text": shingles.owners, "shingle": shingles.hashes}).unique()
    is_most = (pl.col("len") >= FEWEST_TEXTS) & (2 * pl.col("len") > len(shingles))
    common = held.group_by("shingle").len().filter(is_most).sort("len", "shingle", descending=True)
    core = common.head(round(CORE * len(common)))
    holders = held.join(core, on="shingle", how="semi").group_by("text").len().filter(pl.col("len") == len(core))
    if 2 * len(holders) <= len(shingles):  # each text lacks another part: these are edited copies
        common = common.filter(pl.col("len") == len(shingles))
    return common["shingle"].to_numpy()
