"""Marks where a row differs from its partner."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from leakcheck.results.finding import Excerpt


class Span(NamedTuple):
    text: str
    differs: bool


def marked_cells(excerpt: Excerpt, other: Excerpt | None) -> dict[str, list[Span]]:
    """Each cell as spans of text. A column that the other row lacks has no differences."""
    others = other.cells if other else {}
    return {name: _spans(value, others.get(name, value)) for name, value in excerpt.cells.items()}


def _spans(text: str, other: str) -> list[Span]:
    if text == other:
        return [Span(text, False)]
    # Words, numbers and dates are compared whole; scripts without spaces, by character.
    ours, theirs = (
        re.findall(r"\d{4}-\d\d-\d\d|[0-9A-Za-z\u00c0-\u052f]+(?:\.\d+)?|.", each, re.DOTALL) for each in (text, other)
    )
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    spans = [Span("".join(ours[start:end]), kind != "equal") for kind, start, end, _, _ in steps if end > start]
    return spans or [Span("", True)]
