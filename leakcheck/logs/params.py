"""What a run's parameters say: its configuration, its seed or fold, its data, and whether it was kept."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from leakcheck.logs.ledger import Run
from leakcheck.logs.values import number
from leakcheck.logs.words import SPLITS, TEST, vocabulary, words

REPEATS = vocabulary("seed rng fold repeat repetition rep replicate replica rerun")
REPEAT_NAMES = {("random", "state"), ("split",), ("split", "id"), ("split", "index"), ("split", "idx"), ("kfold",)}
BOOKKEEPING = vocabulary(
    "run trial job uuid pid host hostname user author device gpu cuda workers jobs verbose timestamp date datetime "
    "created started finished elapsed duration runtime seconds sec secs wall commit git sha wandb mlflow port"
)
OUTPUTS = vocabulary(
    "output out save log logs logging checkpoint ckpt cache work result results artifact exp experiment"
)
LOCATIONS = vocabulary("dir directory folder path file uri url name id root")
DATA = vocabulary("dataset data benchmark task corpus")
DATA_DETAILS = vocabulary("name set file path id version start end year")
NOTES = vocabulary("note notes comment comments remark remarks status stage tag tags event decision description alias")
FIRMLY_KEPT = vocabulary(
    "final selected select chosen winner champion production prod submitted submission refit retrain retrained "
    "deployed shipped kept keep picked reported registered"
)
KEPT = FIRMLY_KEPT | {"best"}
OBJECTIVES = vocabulary("monitor objective best select selection optimize optimise stopping stop")
SIZES = vocabulary("n num size samples rows examples")
DENIALS = vocabulary("not no non never semi pre before far candidate")
FLAG_FILLER = vocabulary("is was model run config checkpoint ckpt trial as for")
POSITIONS = vocabulary("epoch step iteration iter round checkpoint ckpt")
AFFIRMATIONS = vocabulary("true yes y x 1 1.0 * ✓ ✔") | KEPT
BLANKS = vocabulary("none null nan") | {""}
REPEAT_IN_NAME = re.compile(r"(?i)(?<![a-z])(?:seed|fold|rep|repeat|replicate)[-_= ]?\d+|(?<=[-_])s\d+$")

UNLOGGED = ""  # the key under which a name stands for the settings

Pairs = tuple[tuple[str, str], ...]


class Kind(Enum):
    SETTING = auto()  # part of the configuration
    REPEAT = auto()  # a seed or a fold
    DATA = auto()  # names the data, and so the test set
    NOTE = auto()
    FLAG = auto()  # such as is_final
    KEPT_STEP = auto()  # such as best_epoch
    KEPT_SETTING = auto()  # such as best_lr
    BOOKKEEPING = auto()


@lru_cache(maxsize=1 << 16)
def kind_of(key: str) -> Kind:
    parts = words(key)
    present = set(parts)
    last = words(key.rpartition(".")[2])
    if present & KEPT and present <= KEPT | FLAG_FILLER:
        return Kind.FLAG
    if present & (KEPT - {"final"}) and present & POSITIONS and present <= KEPT | POSITIONS | {"global", "test"}:
        return Kind.KEPT_STEP
    if parts[:1] == ("best",):
        return Kind.KEPT_SETTING
    if (
        (present & REPEATS and not present & {"n", "num", "penalty"})
        or last in REPEAT_NAMES
        or parts[-2:] == ("random", "state")
    ):
        return Kind.REPEAT
    if present and (present <= NOTES or key == "mlflow.note.content"):
        return Kind.NOTE
    if present & (DATA | TEST) and present <= DATA | TEST | DATA_DETAILS:
        return Kind.DATA
    is_location = present <= LOCATIONS | OUTPUTS or (present & OUTPUTS and present & LOCATIONS)
    is_size_of_split = present & SPLITS and present <= SPLITS | SIZES  # it differs between folds
    if is_location or is_size_of_split or present & BOOKKEEPING or parts[-1] == "time" or key.startswith("_"):
        return Kind.BOOKKEEPING
    return Kind.SETTING


@lru_cache(maxsize=1 << 16)
def _spelling(text: str) -> str:
    try:
        return f"{float(text):.12g}"
    except ValueError:
        return "" if text.strip().lower() in BLANKS else text.strip()


def spelled(value: Any) -> str:
    """One spelling for 0.01, "0.010" and "1e-2", and "" for a value that is missing."""
    return _spelling(str(value))


def of_kind(params: Mapping[str, Any], kind: Kind) -> Pairs:
    return tuple(
        sorted((key, text) for key, value in params.items() if kind_of(key) is kind and (text := spelled(value)))
    )


def configuration(run: Run, params: Mapping[str, Any]) -> Pairs:
    """The settings, without seeds and bookkeeping. Where none were logged, the run's name has to stand for them."""
    settings = of_kind(params, Kind.SETTING)
    if settings or of_kind(params, Kind.REPEAT):
        return settings
    return ((UNLOGGED, REPEAT_IN_NAME.sub("", run.name)),)


def firmness(text: Any) -> int:
    """How firmly a name or a note says that this one was kept: 2 for "final", 1 for "best", else 0."""
    present = set(words(str(text)))
    return 0 if present & DENIALS else 2 if present & FIRMLY_KEPT else int("best" in present)


def mark(labels: Mapping[str, Any]) -> int:
    """The firmest claim, among tags or columns, to have been kept."""
    claims = [0]
    for key, value in labels.items():
        kind = kind_of(key)
        if kind is Kind.NOTE:
            claims.append(firmness(value))
        elif kind is Kind.FLAG and str(value).strip().lower() in AFFIRMATIONS:
            claims.append(firmness(key))
    return max(claims)


@lru_cache(maxsize=1 << 16)
def names_objective(key: str) -> bool:
    return not OBJECTIVES.isdisjoint(words(key))


def count_of(params: Mapping[str, Any], things: frozenset[str]) -> float | None:
    """The value of a parameter such as n_folds or test_size."""
    for key, value in params.items():
        present = set(words(key))
        if present & things and present <= things | SIZES | {"k"}:
            return number(value)
    return None
