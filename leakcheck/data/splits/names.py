"""The names that splits go by."""

import re
from pathlib import Path

TRAIN, VALIDATION, TEST, DROPPED = "train", "validation", "test", "dropped"
ALL_FOLDS = "folds"
SPELLINGS = {
    **dict.fromkeys(("train", "training", "trn"), TRAIN),
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev", "development", "eval", "evaluation"), VALIDATION),
    **dict.fromkeys(("test", "testing", "tst", "holdout", "heldout"), TEST),
    **dict.fromkeys(("dropped", "drop", "excluded", "unused"), DROPPED),
}
NAME = re.compile(rf"({'|'.join(SPELLINGS)})(?:[ _-]?(?:set|data|split))?(\d+|[ _-]\w+)?")


def standard_name(label: str) -> str | None:
    """'Training' is train and 'dev' is validation; 'test2' and 'test_hard' are further tests."""
    match = NAME.fullmatch(re.sub(r"^(hold|held)[ _-]out", r"\1out", label.strip().casefold()))
    if not match:
        return None
    name = SPELLINGS[match[1]]
    return name if name in (TRAIN, DROPPED) else name + (match[2] or "")


def given_name(label: str) -> str:
    """A name that the user chose. One that we do not know is a further held-out split."""
    return standard_name(label) or label


def fold_name(number: int) -> str:
    return f"fold-{number}"


def is_fold(name: str) -> bool:
    return name == ALL_FOLDS or name.startswith("fold-")


def is_test(name: str | None) -> bool:
    """Whether the split must take no part in fitting or choosing."""
    return name is not None and name != TRAIN and not name.startswith(VALIDATION) and not is_fold(name)


def split_order(name: str) -> tuple[int, int, str]:
    return (name != TRAIN) + is_test(name), len(name), name


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*", name)]


def split_of_path(path: Path, folder: Path | None = None) -> str | None:
    """The split that a file's name gives away, or the folders that it is in below `folder`."""
    folders = path.relative_to(folder).parts[:-1] if folder else ()
    if in_folder := next(filter(None, map(_split_of_folder, folders)), None):
        return in_folder
    # Padded numbers, as in test001, count shards and not further tests.
    words = (re.sub(r"^data|(?<=[a-z])0\d*$", "", word) for word in words_of(path.name))
    named = set(filter(None, map(standard_name, words))) - {DROPPED}
    if len(named) == 1:
        return named.pop()
    return _split_of_folder(path.parent.name) if path.parent.name.casefold() in SPELLINGS else None


def _split_of_folder(name: str) -> str | None:
    return standard_name(name.rpartition("=")[2])
