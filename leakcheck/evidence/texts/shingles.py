"""Texts as sets of overlapping runs of words or characters, and the exact similarity of two such sets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from leakcheck.arrays import Floats
from leakcheck.evidence.texts.sequences import BLOCK_TEXTS, MULTIPLIER, Hashes, Sequences, bounds_of, mix
from leakcheck.evidence.texts.words import bare_words, characters, words

OWNER_BITS = BLOCK_TEXTS.bit_length()


@dataclass(frozen=True)
class Shingling:
    tokens: Callable[[pl.Series], Sequences]
    width: int

    def of(self, texts: pl.Series) -> Sequences:
        return self.of_tokens(self.tokens(texts))

    def of_tokens(self, tokens: Sequences) -> Sequences:
        """A text of fewer than `width` tokens is one shingle."""
        if ((tokens.sizes > 0) & (tokens.sizes < self.width)).any():
            padding = np.where(tokens.sizes > 0, np.maximum(self.width - tokens.sizes, 0), 0)
            padded = np.insert(tokens.hashes, np.repeat(tokens.bounds[1:], padding), 0)
            tokens = Sequences(padded, bounds_of(tokens.sizes + padding))
        is_whole = np.ones(len(tokens.hashes), bool)
        is_whole[tokens.bounds[1:][tokens.sizes > 0, None] - np.arange(1, self.width)] = False
        sizes = np.maximum(tokens.sizes - self.width + 1, 0)
        return Sequences(runs(tokens.hashes, self.width)[is_whole], bounds_of(sizes))


WORDS = Shingling(words, 3)
CHARACTERS = Shingling(characters, 5)
BARE_WORDS = Shingling(bare_words, 3)


def runs(tokens: Hashes, width: int) -> Hashes:
    """A hash of the `width` tokens from each position on, whichever texts they are in."""
    rolled = tokens.copy()
    for step in range(1, width):
        rolled *= MULTIPLIER
        rolled[:-step] += tokens[step:]
    return mix(mix(rolled))


def jaccard(left: Sequences, right: Sequences) -> Floats:
    """The similarity of each text of one block to the text at the same position in another."""
    both = np.sort(np.concatenate([distinct(left).hashes, distinct(right).hashes]))
    common = _by_text(both[1:][both[1:] == both[:-1]], len(left)).sizes
    return np.asarray(common / np.maximum(_by_text(both, len(left)).sizes - common, 1))


def distinct(shingles: Sequences) -> Sequences:
    """Each text's shingles once, with the text's position in their highest bits."""
    owners = np.repeat(_first_keys(len(shingles)), shingles.sizes)
    keys = np.sort(owners | shingles.hashes >> np.uint64(OWNER_BITS))
    return _by_text(np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]]), len(shingles))


def _by_text(keys: Hashes, texts: int) -> Sequences:
    return Sequences(keys, np.searchsorted(keys, _first_keys(texts + 1)))


def _first_keys(texts: int) -> Hashes:
    return np.arange(texts, dtype=np.uint64) << np.uint64(64 - OWNER_BITS)
