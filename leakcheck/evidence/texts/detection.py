"""Tells free text from the categories, names, addresses and titles that recur by nature."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.evidence.identifiers import identifiers
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts import chats
from leakcheck.evidence.texts.words import word_counts
from leakcheck.randomness import spread_sample

TEXT_NAMES = re.compile(
    "(text|sentence|prompt|question|query|utterance|document|doc|passage|paragraph|context|content|body|article"
    "|abstract|review|tweet|post|message|conversation|dialogue|instruction|problem|premise|hypothesis|essay)s?"
)
LABEL_NAMES = re.compile(
    "(name|title|address|addr|street|location|place|venue|category|type|label|genre|tag|author|affiliation"
    "|company|institution|organi[sz]ation|agent|url|path|file|id)(e?s)?"
)
MOST_VALUES, FEWEST_VALUES, MOST_BYTES = 1000, 100, 2**20
JUDGED_VALUES, JUDGED_CHARACTERS = 200, 400
PHRASE_WORDS, SENTENCE_WORDS, PARAGRAPH_WORDS = 3, 7, 20
MOST_CAPITALISED = 0.45  # the share of words; names, titles and addresses have more
DISTINCT_IF_NAMED, DISTINCT_OTHERWISE = 0.2, 0.7


def detect_texts(data: Dataset) -> Sequence[str]:
    candidates = [name for name in _unclaimed(data) if data.kinds[name] is Kind.TEXT and _is_wordy(data, name)]
    is_all_there_is = bool(candidates) and not other_features(data, candidates)
    sure = [name for name in candidates if _is_free_text(data, name, is_the_input=False)]
    if not is_all_there_is or (sure and set(candidates) <= set(data.shared_columns)):
        return sure
    return [name for name in candidates if name in sure or _is_free_text(data, name, is_the_input=True)]


def other_features(data: Dataset, texts: Sequence[str]) -> list[str]:
    aside = {*texts, *(name for identifier in identifiers(data) for name in identifier.key.columns)}
    return [name for name in _unclaimed(data) if name in data.shared_columns and name not in aside]


@shared
def some_values(data: Dataset, name: str) -> pl.Series:
    """Distinct values from all over a column, even one that few rows fill."""
    values = sample(data)[name].drop_nulls()
    if len(values) < FEWEST_VALUES and len(sample(data)) < len(data):
        rows = np.flatnonzero(data.table.gather([name], pl.col(name).is_not_null()).to_numpy())
        values = data.table.fetch(rows[spread_sample(len(rows), MOST_VALUES)], [name])[name]
    values = values.unique(maintain_order=True)
    affordable = MOST_BYTES * len(values) // max(int(values.str.len_bytes().sum()), 1)
    return values.gather(spread_sample(len(values), min(max(affordable, FEWEST_VALUES), MOST_VALUES)))


@shared
def distinct_share(data: Dataset, name: str) -> float:
    """Over all rows, since a sample of a large table seldom holds a value twice."""
    hashes = data.table.gather([name], pl.col(name).drop_nulls().hash())
    return hashes.n_unique() / max(len(hashes), 1)


def holds_lists(values: pl.Series) -> bool:
    return 2 * values.str.contains(chats.LIST_START).sum() > len(values)


def _unclaimed(data: Dataset) -> list[str]:
    claimed = {*data.assignment.columns, *(name for names in data.columns.by_flag().values() for name in names)}
    return [name for name in data.kinds if name not in claimed]


def _is_wordy(data: Dataset, name: str) -> bool:
    values = sample(data)[name].drop_nulls()
    could_be = values.str.contains(" ", literal=True) | values.str.contains(r"[^ -~]|^\[")
    if 4 * could_be.sum() < len(values):
        return False
    return _typical_words(_judged(data, name)) >= PHRASE_WORDS


@shared
def _judged(data: Dataset, name: str) -> pl.Series:
    values = some_values(data, name)
    values = values.gather(spread_sample(len(values), JUDGED_VALUES))
    if holds_lists(values):
        values = chats.Transcript().of(values)
    return values.str.head(JUDGED_CHARACTERS)


def _typical_words(values: pl.Series) -> float:
    return float(np.median(word_counts(values))) if len(values) else 0


def _is_free_text(data: Dataset, name: str, is_the_input: bool) -> bool:
    """Less is asked of a column whose name says that it is text, or that is all that a model gets."""
    values, noun = _judged(data, name), _last_word(name)
    length = _typical_words(values)
    if is_the_input:
        return bool(TEXT_NAMES.fullmatch(noun)) or length >= SENTENCE_WORDS or not _is_capitalised(values)
    if TEXT_NAMES.fullmatch(noun) and (length >= SENTENCE_WORDS or not _is_capitalised(values)):
        return distinct_share(data, name) >= DISTINCT_IF_NAMED
    is_sentences = length >= SENTENCE_WORDS and not LABEL_NAMES.fullmatch(noun) and not _is_capitalised(values)
    return (is_sentences or length >= PARAGRAPH_WORDS) and distinct_share(data, name) >= DISTINCT_OTHERWISE


def _last_word(name: str) -> str:
    """`reviewText` is a text, and `review_title` a title."""
    return str(["", *re.findall("[A-Z]?[a-z]+|[A-Z]+", name)][-1].lower())


def _is_capitalised(values: pl.Series) -> bool:
    capitalised = values.str.count_matches(r"(^|\s)[\p{Lu}\d]").sum()
    begins_with_number = values.str.contains(r"^\d+\w?,? ").sum()
    return bool(capitalised > MOST_CAPITALISED * word_counts(values).sum() or 2 * begins_with_number > len(values))
