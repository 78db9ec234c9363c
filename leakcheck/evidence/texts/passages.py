"""Finds many passages in a block of texts at once, by rolling hashes of their words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.evidence.texts.sequences import MULTIPLIER, Hashes, Sequences, batches, bounds_of, expanded

FEWEST_WORDS = 8
BASES = (int(MULTIPLIER), 0xD1342543DE82EF95)
SIEVE_SPARSENESS, MOST_SIEVE_BITS = 4, 26  # the sieve has 2 ** SIEVE_SPARSENESS places for each key
TRIES_AT_ONCE = 2**18


class RollingHash:
    """Hashes any stretch of the tokens in constant time."""

    def __init__(self, tokens: Hashes, base: int) -> None:
        self._inverses = _powers(pow(base, -1, 2**64), len(tokens))
        self._sums = np.zeros(len(tokens) + 1, np.uint64)
        np.cumsum(tokens * _powers(base, len(tokens)), out=self._sums[1:])

    def of(self, starts: Ints, lengths: Ints) -> Hashes:
        return np.asarray((self._sums[starts + lengths] - self._sums[starts]) * self._inverses[starts])


def openings(tokens: Hashes) -> Hashes:
    """A hash of the FEWEST_WORDS tokens from each position on, by doubling."""
    width = 1
    while width < FEWEST_WORDS:
        tokens = tokens[:-width] * np.uint64(pow(BASES[0], width, 2**64)) + tokens[width:]
        width *= 2
    return tokens


def described(tokens: Hashes, starts: Ints, lengths: Ints) -> dict[str, Hashes | Ints]:
    """What `Passages` needs to know of these stretches. Key and check make 128 bits."""
    key, check = (RollingHash(tokens, base).of(starts, lengths) for base in BASES)
    return {"opening": openings(tokens)[starts], "length": lengths, "key": key, "check": check}


class SortedKeys:
    """Most searches fail, so a Bloom filter comes before the bisection."""

    def __init__(self, keys: Hashes) -> None:
        self.keys = keys
        self._bits = min(len(keys).bit_length() + SIEVE_SPARSENESS, MOST_SIEVE_BITS)
        self._sieve = np.zeros(2**self._bits, bool)
        self._sieve[self._places(keys)] = self._sieve[self._places(keys * MULTIPLIER)] = True

    def find(self, wanted: Hashes) -> tuple[Ints, Ints]:
        """Which of these are among the keys, and where."""
        passed = np.flatnonzero(self._sieve.take(self._places(wanted)))
        passed = passed[self._sieve.take(self._places(wanted[passed] * MULTIPLIER))]
        places = np.searchsorted(self.keys, wanted[passed])
        is_found = self.keys.take(places, mode="clip") == wanted[passed]
        return passed[is_found], places[is_found]

    def _places(self, hashes: Hashes) -> Ints:
        return (hashes >> np.uint64(64 - self._bits)).view(np.int64)


@dataclass(frozen=True, eq=False)
class Passages:
    """Distinct passages, numbered in the order of their keys."""

    keys: SortedKeys
    checks: Hashes
    openings: SortedKeys
    length_bounds: Ints  # for each opening, its stretch of `lengths`
    lengths: Ints

    @classmethod
    def of(cls, descriptions: pl.DataFrame) -> Self:
        distinct = descriptions.unique("key").sort("key")
        shapes = distinct["opening", "length"].unique().sort("opening", "length")
        first_words, counts = np.unique(shapes["opening"].to_numpy(), return_counts=True)
        keys, checks = SortedKeys(distinct["key"].to_numpy()), distinct["check"].to_numpy()
        return cls(keys, checks, SortedKeys(first_words), bounds_of(counts), shapes["length"].to_numpy())

    def occurrences(self, texts: Sequences) -> Iterator[pl.DataFrame]:
        """Each passage in each text, with its start and length there. Equal openings cost one try for each length."""
        starts, opened = self.openings.find(openings(texts.hashes))
        if not len(starts):
            return
        owners = np.searchsorted(texts.bounds, starts, side="right") - 1
        starts = starts - texts.bounds[owners]
        texts = texts.only(owners)
        starts += texts.bounds[owners]
        key, check = (RollingHash(texts.hashes, base) for base in BASES)
        longest = np.minimum(self.lengths[self.length_bounds[opened + 1] - 1], texts.bounds[owners + 1] - starts)
        fresh = _without_echoes(key, starts, longest, owners * len(self.length_bounds) + opened)
        starts, opened, owners = starts[fresh], opened[fresh], owners[fresh]
        firsts = self.length_bounds[opened]
        counts = self.length_bounds[opened + 1] - firsts
        for batch in batches(counts, TRIES_AT_ONCE):
            tries, steps = expanded(counts[batch])
            tries += batch.start
            start, length, text = starts[tries], self.lengths[firsts[tries] + steps], owners[tries]
            fitting = np.flatnonzero(start + length <= texts.bounds[text + 1])
            found, passages = self.keys.find(key.of(start[fitting], length[fitting]))
            start, length, text = (each[fitting[found]] for each in (start, length, text))
            frame = pl.DataFrame(
                {"passage": passages, "text": text, "start": start - texts.bounds[text], "length": length}
            )
            yield frame.filter(check.of(start, length) == self.checks[passages])


def _without_echoes(rolling: RollingHash, starts: Ints, lengths: Ints, kinds: Ints) -> Ints:
    """The stretches that do not just repeat the last of their kind. A text that says one thing often has few."""
    order = np.argsort(kinds, kind="stable")
    starts, lengths = starts[order], lengths[order]
    later = np.flatnonzero(np.diff(kinds[order]) == 0) + 1
    is_echo = rolling.of(starts[later], lengths[later]) == rolling.of(starts[later - 1], lengths[later])
    return np.delete(order, later[is_echo])


def _powers(base: int, count: int) -> Hashes:
    """The first powers of a base. Two short runs of them, multiplied out, are quicker to make than a long one."""
    side = math.isqrt(count) + 1
    low, high = (np.cumprod(np.full(side, step, np.uint64), dtype=np.uint64) for step in (base, pow(base, side, 2**64)))
    return np.outer(high * np.uint64(pow(base, -side, 2**64)), low).ravel()[:count]
