"""What the values of a split column mean."""

import re
from collections.abc import Sequence

from leakcheck.data.splits.names import DROPPED, TEST, TRAIN, standard_name, words_of

MOST_LABELS = 200
SPLIT_WORDS = {"split", "splits", "partition", "subset", "set"}
FOLD_COLUMN = re.compile(r"(k|cv|skf|stratified|group)*fold(s|id|idx|index|no|num|number)?")
YES, NO = ("1", "true", "yes", "y", "t"), ("0", "false", "no", "n", "f")
Label = str | int | None


def meanings(column: str, values: Sequence[str | None]) -> list[Label]:
    """A split's name or a fold's number for each distinct value, or None where it has no meaning."""
    if flagged := _flagged_split(column, values):
        otherwise = TEST if flagged == TRAIN else TRAIN
        return [None if value is None else flagged if value.lower() in YES else otherwise for value in values]
    return [None if value is None else _meaning(value) for value in values]


def records_split(column: str, values: Sequence[str | None]) -> bool:
    """Whether a column that nobody named is the split, by its distinct values or its name."""
    stated = [value for value in values if value is not None]
    words = words_of(column)
    if not stated or len(stated) > MOST_LABELS:
        return False
    if words[:1] in (["is"], ["in"]) and words[1:] != ["valid"] and _flagged_split(column, values):
        return True
    labels = [_meaning(value) for value in stated]
    if words == ["split"]:
        return any(label is not None for label in labels)
    if FOLD_COLUMN.fullmatch("".join(words)):
        return None not in labels
    names = {label for label in labels if isinstance(label, str)}
    if SPLIT_WORDS & set(words):
        return bool(names - {DROPPED})
    # Transport has trains too, and medicine has tests: it takes both, and little else.
    return TRAIN in names and len(names - {DROPPED}) > 1 and 2 * labels.count(None) < len(names)


def _meaning(value: str) -> Label:
    fold = re.fullmatch(r"(?:fold[ _-]?)?(\d{1,9})|(-1)", value.lower())
    return int(fold[1] or fold[2]) if fold else standard_name(value)


def _flagged_split(column: str, values: Sequence[str | None]) -> str | None:
    """The split that a yes-or-no column such as `is_test` marks."""
    named = set(filter(None, map(standard_name, words_of(column)))) - {DROPPED}
    is_flag = all(value is None or value.lower() in YES + NO for value in values)
    return named.pop() if is_flag and len(named) == 1 and "fold" not in column.lower() else None
