"""Turns feature columns into the matrices of the reference models. All that is learned is learned from train."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.feature_selection import f_classif, f_regression

from leakcheck.arrays import Floats, Ints, sorted_positions

MOST_TREE_COLUMNS, MOST_LEVELS, MOST_DENSE_COLUMNS = 100, 1_000, 300
MOST_CHARACTERS = 2_000
LARGEST_NUMBER, LARGEST_DEVIATION = 1e30, 10.0
WORD = r"(?u)[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+|[^\w\s]"  # unspaced scripts by character


@dataclass(frozen=True, eq=False)
class Columns:
    """The features as arrays, before anything is learned from them."""

    numbers: Floats  # NaN where blank
    levels: Ints  # 0 where blank
    words: Any  # sparse counts

    @property
    def is_wide(self) -> bool:
        """Whether a row has more words than other cells, or more numbers than the trees take."""
        rows, numbers = self.numbers.shape
        return bool(self.words.nnz > rows * (numbers + self.levels.shape[1]) or numbers > MOST_TREE_COLUMNS)


def columns_of(frame: pl.DataFrame, prose: Collection[str]) -> Columns:
    texts = [each for each in frame if each.dtype == pl.String]
    numbers = np.hstack([np.empty((len(frame), 0)), *(_numbers(each) for each in frame if each.dtype != pl.String)])
    levels = [each.rank("dense").fill_null(0).to_numpy() for each in texts if each.name not in prose]
    counts = [_word_counts(each) for each in texts if each.name in prose]
    return Columns(
        np.where(np.isfinite(numbers), numbers.clip(-LARGEST_NUMBER, LARGEST_NUMBER), np.nan),
        np.array(levels, np.intp).reshape(len(levels), len(frame)).T,
        sparse.hstack(counts, format="csr") if counts else sparse.csr_matrix((len(frame), 0)),
    )


def _numbers(values: pl.Series) -> Floats:
    if not isinstance(values.dtype, pl.List):
        return np.asarray(values.to_physical().cast(pl.Float64).to_numpy()[:, None])
    lengths = values.list.len().fill_null(0).to_numpy()
    matrix = np.full((len(values), lengths.max()), np.nan)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = values.filter(lengths > 0).explode().to_numpy()
    return matrix


def _word_counts(texts: pl.Series) -> Any:
    hasher = HashingVectorizer(token_pattern=WORD, alternate_sign=False, norm=None)
    counts = hasher.transform(texts.fill_null("").str.head(MOST_CHARACTERS))
    return counts[:, np.unique(counts.indices)]


@dataclass(eq=False)
class Encoding:
    """Every row of `columns`, encoded by what its rows `train` hold."""

    columns: Columns
    train: Ints
    labels: Any  # of the rows `train`
    has_classes: bool

    @cached_property
    def for_distances(self) -> Any:
        """Standardised numbers, a column for each common level, and tf-idf."""
        blocks = [sparse.csr_matrix(self._standardised), *map(_indicators, self._ranked.T), self._weighted_words]
        matrix = sparse.hstack(blocks, format="csr")
        is_narrow = matrix.shape[1] <= MOST_DENSE_COLUMNS + self._standardised.shape[1]
        return matrix.toarray() if is_narrow else matrix

    @cached_property
    def for_trees(self) -> Floats:
        """Numbers, levels by how common they are, and words. Of too many, those that say most about the target."""
        is_varied = np.ptp(self._standardised[self.train, : self.columns.numbers.shape[1]], axis=0) > 0
        numbers, words = self.columns.numbers[:, is_varied], self._weighted_words
        if numbers.shape[1] > MOST_TREE_COLUMNS:
            numbers = numbers[:, self._telling(self._standardised[:, np.flatnonzero(is_varied)])]
        if words.shape[1] > MOST_TREE_COLUMNS:
            words = words[:, self._telling(words)]
        # The constant keeps the matrix from being empty. Centring keeps the digits of dates in 32 bits.
        centred = numbers - np.nanmedian(numbers[self.train], axis=0)
        return np.hstack([centred, self._ranked, words.toarray(), np.zeros((len(numbers), 1))], dtype=np.float32)

    @cached_property
    def _standardised(self) -> Floats:
        """With blanks at the mean, and then a column to mark them wherever train has some."""
        numbers = self.columns.numbers
        is_blank, known = np.isnan(numbers), numbers[self.train]
        scores = (numbers - np.nanmean(known, axis=0)) / np.nanstd(known, axis=0)
        scores = np.nan_to_num(scores, posinf=0, neginf=0).clip(-LARGEST_DEVIATION, LARGEST_DEVIATION)
        return np.hstack([scores, is_blank[:, is_blank[self.train].any(axis=0)]])

    @cached_property
    def _ranked(self) -> Ints:
        """Levels numbered from the commonest in train, with -1 for those that it lacks."""
        ranked = np.empty_like(self.columns.levels)
        for position, levels in enumerate(self.columns.levels.T):
            counts = np.bincount(levels[self.train], minlength=levels.max() + 1)
            ranked[:, position] = np.where(counts > 0, sorted_positions(-counts), -1)[levels]
        return ranked

    @cached_property
    def _weighted_words(self) -> Any:
        words = self.columns.words[:, np.unique(self.columns.words[self.train].indices)]
        if not words.shape[1]:
            return words
        return TfidfTransformer(sublinear_tf=True).fit(words[self.train]).transform(words)

    def _telling(self, matrix: Any) -> Ints:
        strength = (f_classif if self.has_classes else f_regression)(matrix[self.train], self.labels)[0]
        return np.argsort(-np.nan_to_num(strength), kind="stable")[:MOST_TREE_COLUMNS]


def _indicators(ranks: Ints) -> Any:
    rows = np.flatnonzero((ranks >= 0) & (ranks < MOST_LEVELS))
    return sparse.csr_matrix((np.ones(len(rows)), (rows, ranks[rows])), shape=(len(ranks), ranks[rows].max() + 1))
