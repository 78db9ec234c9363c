"""What a metric's name says: which split it scores, by which measure, and whether it only repeats a score."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from leakcheck.logs import words as known
from leakcheck.logs.words import is_named, split_in, vocabulary, words

NEVER_SCORES = vocabulary(
    "std stdev stddev sd sem stderr var ci gap diff delta pvalue runtime seconds sec secs duration weight threshold "
    "fn function type name support"
)
QUANTITIES = vocabulary(
    "size n num number count len length samples rows examples time second ms steps step epoch epochs iter iteration "
    "rank ratio fraction frac pct percent prop share split batch batches bs id idx index seed lr every freq frequency "
    "interval passed failed memory mem latency throughput speed fps flops start end date year days path file dir only"
)
BEST = vocabulary("best max min peak highest lowest")
REPEATED = BEST | vocabulary("final hparam hparams hp last selected")
FILLER = vocabulary("metric metrics set data epoch epochs summary results performance vs iterations step at")
LOADER = re.compile(r"/dataloader_idx_(\d+)")
SEARCH_SCORE = re.compile(r"(?:mean|split\d+)_test_(.+)")  # scikit-learn's cv_results_
BOOSTER_SCORE = re.compile(r"test-.+-mean")  # xgboost.cv and catboost.cv


class Measure(NamedTuple):
    name: str
    sign: int  # 1 when higher is better, -1 when lower is, 0 when the name does not say
    is_share: bool = False
    is_loss: bool = False

    @property
    def precedence(self) -> tuple[bool, bool, bool, int, str]:
        """Sorts first the measure that people would quote."""
        return (not self.sign, not self.is_share, self.is_loss, len(self.name), self.name)


class Meaning(NamedTuple):
    split: str | None
    measure: Measure
    subset: str = ""  # which of several test sets
    copy: str = ""  # "best" or "final", when it repeats one of the run's scores


def is_score(name: str) -> bool:
    """Whether a name reads as a score. `test_size` and `test_runtime` do not."""
    parts = words(LOADER.sub("", name))
    present = set(parts)
    if present & NEVER_SCORES or name.startswith(("rank_", "system/")) or {"score", "time"} <= present:
        return False
    if present & known.MEASURES:
        # Lightning's `_step` values are single batches, and `best_acc_epoch` is an epoch.
        is_position = bool(present & BEST and present & {"epoch", "step"})
        return not is_position and not LOADER.sub("", name).endswith("_step")
    return split_in(parts) is not None and not present & (QUANTITIES | {"te", "tr", "va", "fold"}) and parts != ("cv",)


def meanings(
    metrics: Collection[str], test: Sequence[str], validation: Sequence[str], directions: Mapping[str, int]
) -> dict[str, Meaning]:
    """The scores among one experiment's metrics. A name is read in the light of the others."""
    given = {name: "test" for name in metrics if is_named(name, test)}
    given |= {name: "validation" for name in metrics if is_named(name, validation)}
    # Naming `lb_acc` settles `lb_loss` too.
    by_context = {_context(name): split for name, split in given.items() if _context(name)}
    found = {}
    for name in metrics:
        if split := given.get(name) or (is_score(name) and by_context.get(_context(name))):
            found[name] = _as_given(name, split)
        elif is_score(name) or name in directions:
            meaning = _read(name)
            found[name] = meaning._replace(split="validation") if _is_cross_validation(name, metrics) else meaning
    for name, sign in directions.items():
        if sign and name in found and found[name].measure.sign != sign:
            measure = found[name].measure
            same = {other: meaning for other, meaning in found.items() if meaning.measure == measure}
            found |= {other: each._replace(measure=measure._replace(sign=sign)) for other, each in same.items()}
    return _with_training(_with_subsets(found))


def _measure(parts: Sequence[str]) -> Measure:
    present = set(parts)
    sign = -1 if present & known.ERRORS and "neg" not in present else int(bool(present & known.MEASURES))
    kept = [word for word in parts if word not in ("score", "roc", "mean", "avg")]
    is_share = sign > 0 and bool(present & known.SHARES) and "neg" not in present
    return Measure(" ".join(kept) or "score", sign, is_share, bool(present & known.LOSSES) or "squared" in present)


def _context(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if word not in known.MEASURES | known.MODIFIERS)


def _as_given(name: str, split: str) -> Meaning:
    parts = [word for word in words(name) if word in known.MEASURES | known.MODIFIERS]
    if not parts and split_in(words(name)):
        return _read(name)._replace(split=split, subset="", copy="")
    return Meaning(split, _measure(parts))


@lru_cache(maxsize=1 << 16)
def _read(name: str) -> Meaning:
    parts = words(LOADER.sub("", name))
    split = split_in(parts)
    copy = "best" if BEST.intersection(parts) else "final" if REPEATED.intersection(parts) else ""
    if split == "test" and copy and {"val", "valid", "validation", "dev"}.intersection(parts):
        copy = "final"  # test_acc_at_best_val
    subset, rest = [], []
    at_split = max((at for at, word in enumerate(parts) if word in known.SPLITS), default=0)
    at_measure = next((at for at, word in enumerate(parts) if word in known.MEASURES), None)
    for at, word in enumerate(parts):
        if word in known.SPLITS | REPEATED | FILLER or word in ("cv", "oof"):
            continue
        # Other words describe the measure when they follow it, as in test_f1_cat, and else may name the data.
        is_about_data = at_measure is not None and (at < at_measure or at_measure < at_split < at)
        is_number_of_set = word.isdigit() and at == at_split + 1
        if is_number_of_set or (is_about_data and word not in known.MEASURES | known.MODIFIERS):
            subset.append(word)
        else:
            rest.append(word)
    if {"holdout", "heldout"}.intersection(parts):
        subset.append("holdout")
    if loader := LOADER.search(name):
        subset.append(f"loader {loader[1]}")
    return Meaning(split, _measure(rest), " ".join(subset), copy)


def _is_cross_validation(name: str, metrics: Collection[str]) -> bool:
    """Libraries call the held-out fold 'test'."""
    if search := SEARCH_SCORE.fullmatch(name):
        siblings = (f"rank_test_{search[1]}", f"split0_test_{search[1]}", "mean_fit_time")
        return search[1] == "score" or any(sibling in metrics for sibling in siblings)
    is_from_cross_validate = name.startswith("test_") and "fit_time" in metrics and "score_time" in metrics
    return is_from_cross_validate or bool(BOOSTER_SCORE.fullmatch(name))


def _with_subsets(found: dict[str, Meaning]) -> dict[str, Meaning]:
    """Keep a word as a test set's name only where another test set is scored by the same measure."""
    subsets_of = defaultdict(set)
    for meaning in found.values():
        if meaning.split == "test" and not meaning.copy:
            subsets_of[meaning.measure].add(meaning.subset)
    loaders = {subset for subsets in subsets_of.values() for subset in subsets if subset.startswith("loader")}
    # test_kl_loss and test_recon_loss are parts of one loss.
    real = {
        subset
        for measure, subsets in subsets_of.items()
        for subset in subsets
        if len(subsets) > 1 and (not measure.is_loss or subset.isdigit() or subset in {"holdout", *loaders})
    }
    if len(loaders) == 1:
        real -= loaders  # the second validation loader during training, and the only one in trainer.test()
    settled = {}
    for name, meaning in found.items():
        if meaning.subset and meaning.subset not in real:
            rivals = [each for each in found.values() if (each.split, each.measure) == meaning[:2] and not each.copy]
            is_needed = len(rivals) > 1 and meaning.subset not in loaders
            measure = meaning.measure._replace(name=f"{meaning.subset} {meaning.measure.name}")
            meaning = meaning._replace(subset="", measure=measure if is_needed else meaning.measure)
        settled[name] = meaning
    return settled


def _with_training(found: dict[str, Meaning]) -> dict[str, Meaning]:
    """Beside `val_accuracy`, a bare `accuracy` is the training score."""
    validated = {meaning.measure for meaning in found.values() if meaning.split == "validation"}
    return {
        name: meaning._replace(split="train")
        if meaning.split is None and not meaning.copy and not _context(name) and meaning.measure in validated
        else meaning
        for name, meaning in found.items()
    }
