"""Shows a pair of texts where it matters: at their first difference, or where one stands in the other."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from leakcheck.data.dataset import Dataset, shown
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.texts.fields import columns_of, fetch_texts, text_fields
from leakcheck.evidence.texts.pairs import Pairs
from leakcheck.results.finding import Example, Excerpt

LEAD_IN = 40  # characters
LOCATING_WORDS = 6

Focus = Callable[[str, str], tuple[int, int]]


def at_difference(text: str, partner: str) -> tuple[int, int]:
    pairs = enumerate(zip_longest(text.lower(), partner.lower()))
    first = next((position for position, (ours, theirs) in pairs if ours != theirs), 0)
    return first, first


def at_quotation(text: str, partner: str) -> tuple[int, int]:
    """The first words of the text that the partner has too."""
    words = list(re.finditer(r"\w+", text))
    for first in range(0, len(words), LOCATING_WORDS):
        pattern = r"\W+".join(word[0] for word in words[first : first + LOCATING_WORDS])
        if found := re.search(pattern, partner, re.IGNORECASE):
            return words[first].start(), found.start()
    return 0, 0


def examples(data: Dataset, comparison: Comparison, pairs: Pairs, focus: Focus) -> tuple[Example, ...]:
    texts = [" ".join(text.split()) for text in fetch_texts(data, np.concatenate([pairs.left, pairs.right]))]
    found = []
    for number, (text, partner) in enumerate(zip(texts[: len(pairs)], texts[len(pairs) :], strict=True)):
        here, there = focus(text, partner)
        subject = _excerpt(data, int(pairs.left[number]), comparison.held_out.name, text, here)
        match = _excerpt(data, int(pairs.right[number]), comparison.train.name, partner, there)
        found.append(Example(subject, match, round(float(pairs.similarity[number]), 4)))
    return tuple(found)


def matched_columns(data: Dataset, pairs: Pairs) -> list[str]:
    numbers = np.unique(np.concatenate([pairs.left, pairs.right]) // len(data))
    return list(columns_of([text_fields(data)[number] for number in numbers]))


def _excerpt(data: Dataset, cell: int, split: str, text: str, focus: int) -> Excerpt:
    field, row = divmod(cell, len(data))
    (excerpt,) = data.excerpts([row], [], split)
    if focus > LEAD_IN:
        text = "…" + text[text.find(" ", focus - LEAD_IN, focus) + 1 or focus - LEAD_IN :]
    return replace(excerpt, cells={text_fields(data)[field].column: shown(text)})
