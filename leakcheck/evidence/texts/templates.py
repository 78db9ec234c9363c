"""Finds the wording that most texts of a field share, which is no sign of copying."""

import numpy as np
import polars as pl

from leakcheck.arrays import Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.detection import some_values
from leakcheck.evidence.texts.fields import Field
from leakcheck.evidence.texts.sequences import Hashes, Sequences
from leakcheck.evidence.texts.shingles import CHARACTERS, Shingling
from leakcheck.evidence.texts.words import words

FEWEST_TEXTS = 5  # fewer that share their wording are copies of each other
CORE = 0.8  # the commonest part of a template, which most texts must hold whole
SLIGHT_SHARE, SURE_SHINGLES = 0.1, 20  # less than both is just the common phrases of a language
END_CHARACTERS = 20_000
NO_TEMPLATE = np.zeros(0, np.uint64)
SHORT_WORDS, UNSPACED_WORD_BYTES = 9, 24


def is_short_or_unspaced(texts: pl.Series, tokens: Sequences) -> Mask:
    is_unspaced = texts.str.len_bytes().to_numpy() > UNSPACED_WORD_BYTES * tokens.sizes
    return (tokens.sizes > 0) & ((tokens.sizes <= SHORT_WORDS) | is_unspaced)


@shared
def template(data: Dataset, field: Field, shingling: Shingling) -> Hashes:
    """The shingles that most of the distinct texts hold, judged on a sample."""
    texts = _ends_of(field.read(some_values(data, field.column)))
    tokens = words(texts)
    _, distinct = np.unique(tokens.reduced(np.add, tokens.hashes), return_index=True)
    distinct = distinct[tokens.sizes[distinct] > 0]
    counted = distinct[is_short_or_unspaced(texts, tokens)[distinct]] if shingling is CHARACTERS else distinct
    if len(counted) < FEWEST_TEXTS:
        return NO_TEMPLATE
    shingles = shingling.of(texts.gather(counted))
    found = _shared_by_most(shingles, len(distinct))
    if len(found) < min(SLIGHT_SHARE * np.median(shingles.sizes), SURE_SHINGLES) or not len(found):
        return NO_TEMPLATE
    data.assume(f"Most texts in {field.column} share a template, which does not count as similarity.")
    return found


def is_among(hashes: Hashes, template: Hashes) -> Mask:
    return pl.Series(hashes).is_in(pl.Series(template).implode()).to_numpy()


def without(shingles: Sequences, template: Hashes) -> Sequences:
    return shingles.where(~is_among(shingles.hashes, template)) if len(template) else shingles


def _ends_of(texts: pl.Series) -> pl.Series:
    """A template stands around what fills it, so the middle of a very long text can be left out."""
    ends = texts.str.head(END_CHARACTERS) + " " + texts.str.tail(END_CHARACTERS)
    return ends.zip_with(texts.str.len_chars() > 2 * END_CHARACTERS, texts)


def _shared_by_most(shingles: Sequences, texts: int) -> Hashes:
    held = pl.DataFrame({"text": shingles.owners, "shingle": shingles.hashes}).unique()
    is_most = (pl.col("len") >= FEWEST_TEXTS) & (2 * pl.col("len") > texts)
    common = held.group_by("shingle").len().filter(is_most).sort("len", "shingle", descending=True)
    core = common.head(round(CORE * len(common)))
    holders = held.join(core, on="shingle", how="semi").group_by("text").len().filter(pl.col("len") == len(core))
    if 2 * len(holders) <= texts:  # each text lacks another part: these are edited copies
        common = common.filter(pl.col("len") == texts)
    return common["shingle"].to_numpy()
