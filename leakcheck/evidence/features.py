"""Which columns a model sees, and what sort of values they hold."""

from collections.abc import Sequence

import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.errors import InputError, NotChecked
from leakcheck.evidence.identifiers import identifiers, without_roles
from leakcheck.evidence.sample import fitting_sample, sample
from leakcheck.evidence.sharing import shared
from leakcheck.wording import listed

MOST_CLASSES = 20
PROSE_WORDS, PROSE_DISTINCT = 3, 50


@shared
def features(data: Dataset) -> Sequence[str]:
    aside = {name for identifier in identifiers(data) for name in identifier.key.columns}
    expected = {
        *data.shared_columns,
        *data.columns.named_by("target", "label_end", "text", "exclude"),
        *data.assignment.columns,
    }
    if unshared := [name for name in data.kinds if name not in expected]:
        data.assume(f"Not in every file, and so not compared: {listed(unshared)}.")
    if not (names := [name for name in without_roles(data) if name not in aside]):
        raise NotChecked("the splits share no feature column")
    return names


def features_of_kind(data: Dataset, *kinds: Kind) -> list[str]:
    return [name for name in features(data) if data.kinds[name] in kinds]


@shared
def is_prose(data: Dataset, name: str) -> bool:
    """Whether a column is free text, as against a set of categories."""
    if data.kinds[name] is not Kind.TEXT:
        return False
    values = sample(data)[name].drop_nulls()
    distinct = values.unique()
    if len(distinct) < min(PROSE_DISTINCT, len(values) / 2) or distinct.is_empty():
        return False
    brief = distinct.filter(distinct.str.len_bytes() < 40)
    return 2 * (brief.str.count_matches(" ", literal=True) + 1 < PROSE_WORDS).sum() <= len(distinct)


def target_of(data: Dataset) -> str:
    if data.columns.target is None:
        raise NotChecked("no --target given")
    if data.kinds[data.columns.target] is Kind.VECTOR:
        raise NotChecked("the target is a list, not one value")
    return data.columns.target


@shared
def is_classification(data: Dataset) -> bool:
    """Words are classes, and so are a few whole numbers that recur."""
    target = target_of(data)
    is_number = data.kinds[target] is not Kind.TEXT
    if data.settings.task == "regression" and not is_number:
        raise InputError(f"--task regression needs numbers, and {target!r} holds other values")
    if data.settings.task:
        return data.settings.task == "classification"
    if not is_number:
        if is_prose(data, target) and 2 * sample(data)[target].n_unique() > len(sample(data)):
            raise NotChecked("the target is free text")
        return True
    values = fitting_sample(data)[target].to_physical().cast(pl.Float64)
    distinct = values.n_unique()
    return distinct <= 2 or (values.round().equals(values) and distinct <= min(MOST_CLASSES, len(values) / 2))
