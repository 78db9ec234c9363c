"""Folds texts and turns their words and characters into numbers."""

import string
import unicodedata
from collections.abc import Callable

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.evidence.texts.sequences import Hashes, Sequences, bounds_of, expanded, mix

SPACE = ord(" ")
LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
UNSPACED_LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
INVISIBLE = r"[\u00ad\u200b\u2060\ufeff]"
WIDE_SPACE = r"[\x85\u1680\u2028\u2029]"  # those that NFKC leaves
WIDE_PUNCTUATION = r"[\p{P}--\p{ASCII}]"
ARITHMETIC_SIGNS = "+-*/=<>^%"


def _ascii_folding(separators: str, signs: str) -> bytes:
    """A table that lowers capitals, turns separators into spaces, and gives signs the codes below a space's."""
    blanks = bytes(range(SPACE)) + separators.encode()
    return bytes.maketrans(
        string.ascii_uppercase.encode() + blanks + signs.encode(),
        string.ascii_lowercase.encode() + b" " * len(blanks) + bytes(range(1, len(signs) + 1)),
    )


FOLD_ASCII = _ascii_folding("", "")
STRIP_ASCII = _ascii_folding(string.punctuation, ARITHMETIC_SIGNS)


def words(texts: pl.Series) -> Sequences:
    """What stands between spaces, after folding case and Unicode form."""
    return _split(_unless_ascii(texts, _folded), FOLD_ASCII)


def bare_words(texts: pl.Series) -> Sequences:
    """Words without punctuation. An arithmetic sign is a word, and so is each letter of a script without spaces."""
    return _split(_unless_ascii(texts, _folded_apart), STRIP_ASCII)


def characters(texts: pl.Series) -> Sequences:
    """The folded characters, with single spaces between words."""
    folded = _unless_ascii(texts, _folded).str.replace_all(r"[\x00- ]{2,}|[\x00-\x1f]", " ").str.strip_chars(" ")
    points = np.frombuffer(_joined(folded, "").translate(FOLD_ASCII).decode().encode("utf-32-le"), np.uint32)
    return Sequences(mix(points.astype(np.uint64)), bounds_of(folded.str.len_chars().to_numpy()))


def word_counts(texts: pl.Series) -> Ints:
    """About how many words each text has. Two letters of a script without spaces make one."""
    spaced = texts.str.count_matches(rf"[\w--{UNSPACED_LETTER}][\S--{UNSPACED_LETTER}]*")
    return (spaced + texts.str.count_matches(UNSPACED_LETTER) // 2).to_numpy()


def _unless_ascii(texts: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """ASCII is folded later, as bytes, which is far quicker."""
    wide = np.flatnonzero(texts.str.len_bytes().to_numpy() != texts.str.len_chars().to_numpy())
    return texts.clone().scatter(wide, change(texts.gather(wide))) if len(wide) else texts


def _folded(texts: pl.Series) -> pl.Series:
    plain = texts.str.replace_all(INVISIBLE, "").str.replace_all(WIDE_SPACE, " ")
    return pl.Series([unicodedata.normalize("NFKC", text).casefold() for text in plain.to_list()])


def _folded_apart(texts: pl.Series) -> pl.Series:
    return _folded(texts).str.replace_all(WIDE_PUNCTUATION, " ").str.replace_all(UNSPACED_LETTER, " $0 ")


def _joined(texts: pl.Series, separator: str) -> bytes:
    return bytes(texts.str.join(separator).cast(pl.Binary).item())


def _split(texts: pl.Series, folding: bytes) -> Sequences:
    joined = b"".join([b" ", _joined(texts, " ").translate(folding), b" " * 8])
    codes = np.frombuffer(joined, np.uint8)
    is_letter = codes > SPACE
    edges = np.flatnonzero(is_letter[1:] != is_letter[:-1])
    starts, lengths = edges[::2] + 1, edges[1::2] - edges[::2]
    if len(signs := np.flatnonzero(codes < SPACE)):
        places = np.searchsorted(starts, signs)
        starts, lengths = np.insert(starts, places, signs), np.insert(lengths, places, 1)
    text_starts = bounds_of(texts.str.len_bytes().to_numpy() + 1)
    return Sequences(_hashed(joined, starts, lengths), np.searchsorted(starts, text_starts))


def _hashed(joined: bytes, starts: Ints, lengths: Ints) -> Hashes:
    """Words are read eight bytes at a time, and few need more than two readings."""
    octets = np.ndarray(len(joined) - 7, "<u8", joined, strides=(1,))

    def read(positions: Ints, remaining: Ints) -> Hashes:
        return mix(octets[positions] & LOW_BYTES.take(remaining, mode="clip"))

    hashes = read(starts, lengths)
    long = np.flatnonzero(lengths > 8)
    starts, lengths = starts[long], lengths[long]
    rests = read(starts + 8, lengths - 8)
    if len(longer := np.flatnonzero(lengths > 16)):
        counts = (lengths[longer] - 9) // 8
        owners, steps = expanded(counts)
        owners, offsets = longer[owners], 16 + 8 * steps
        pieces = read(starts[owners] + offsets, lengths[owners] - offsets)
        rests[longer] += np.add.reduceat(mix(pieces + offsets.astype(np.uint64)), bounds_of(counts)[:-1])
    hashes[long] += mix(rests)
    return hashes
