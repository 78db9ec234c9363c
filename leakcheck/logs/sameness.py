"""Evidence that validation and test are the same data."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePath

import numpy as np

from leakcheck.logs.metrics import Measure
from leakcheck.logs.scores import beside, is_same, moments
from leakcheck.logs.trials import Trial
from leakcheck.logs.words import split_in, vocabulary, words
from leakcheck.wording import counted

LEAST_PAIRS = 3
LEAST_VALUES = 5  # different values, when every measure agrees
LEAST_VALUES_ALONE = 8  # ... and when only this measure does
CONTINUOUS = vocabulary("rmse rmsle mae mape r2 perplexity pearson")
SPREAD = 0.05  # how far apart, relatively, two honest losses typically are
MOST_CHANCE = 0.01
FLOAT32_DIGITS = 7
DATA_SUFFIXES = vocabulary(".csv .tsv .json .jsonl .parquet .txt .npy .npz .pt .pkl .h5 .arrow .tfrecord .gz")

ScorePairs = dict[Measure, list[tuple[float, float]]]  # validation's and test's


@dataclass(frozen=True)
class Sameness:
    trials: Sequence[Trial]
    evidence: str  # a clause
    is_certain: bool = True


def sameness(trials: Sequence[Trial]) -> Sameness | None:
    """The runs in which the two splits are one, by the strongest evidence that there is."""
    scored = [trial for trial in trials if trial.test and trial.validation]
    found = [
        *_declared(trials),
        *_equal_curves(scored),
        *_equal_across_runs(scored),
        *_equal_losses(scored),
    ]
    if not found:
        return None
    certain = [each for each in found if each.is_certain] or found
    affected = list(dict.fromkeys(trial for each in certain for trial in each.trials))
    return Sameness(affected, certain[0].evidence, certain[0].is_certain)


def _declared(trials: Sequence[Trial]) -> Iterator[Sameness]:
    digests = {data.digest for trial in trials for data in trial.run.datasets if split_in(words(data.role)) == "test"}
    for trial in trials:
        # Autologging calls whatever it scores "eval", which says nothing about validation.
        roles = {data.role for data in trial.run.datasets if data.digest in digests} - {"eval", "evaluation"}
        if any(split_in(words(role)) == "validation" for role in roles):
            yield Sameness([trial], "their datasets have the same digest")
        files: dict[str | None, dict[str, str]] = defaultdict(dict)
        for key, value in trial.params.items():
            if isinstance(value, str) and (split := split_in(words(key))) and PurePath(value).suffix in DATA_SUFFIXES:
                files[split][value] = key
        for file in files["validation"].keys() & files["test"].keys() - files["train"].keys():
            yield Sameness([trial], f"{files['validation'][file]} and {files['test'][file]} name the same file")


def _equal_curves(trials: Sequence[Trial]) -> Iterator[Sameness]:
    for trial in trials:
        if trial.evaluations < LEAST_PAIRS:
            continue
        pairs: ScorePairs = {}
        for measure, test in trial.test.items():
            if measure in trial.validation:
                validation = beside(trial.validation[measure], test)
                at = dict(zip(reversed(moments(test)), reversed(test.values), strict=True))
                pairs[measure] = [(validation[moment], value) for moment, value in at.items() if moment in validation]
        if telling := _always_equal(pairs):
            yield Sameness([trial], f"{_names(trial, telling)} are equal at all {len(pairs[telling]):,} steps")


def _equal_across_runs(trials: Sequence[Trial]) -> Iterator[Sameness]:
    pairs: ScorePairs = defaultdict(list)
    for trial in trials:
        for measure, test in trial.test.items():
            if measure in trial.validation:
                pairs[measure].append((trial.validation[measure].values[-1], test.values[-1]))
    if telling := _always_equal(pairs):
        equal = [trial for trial in trials if telling in trial.test and telling in trial.validation]
        yield Sameness(equal, f"{_names(equal[0], telling)} are equal in all {counted(len(equal), 'run')}")


def _always_equal(pairs: ScorePairs) -> Measure | None:
    """A measure that agrees too often, and at too many different values, for chance."""
    variety = {
        measure: len({value for value, _ in both})
        for measure, both in pairs.items()
        if len(both) >= LEAST_PAIRS and all(is_same(*pair) for pair in both)
    }
    if not variety:
        return None
    telling = max(variety, key=variety.__getitem__)
    do_all_agree = len(variety) == sum(len(both) >= LEAST_PAIRS for both in pairs.values())
    # Precision, recall and F1 all follow from the same few counts, so only one of them is evidence.
    values = max(
        variety[telling],
        sum(count for measure, count in variety.items() if not measure.is_share)
        + max((count for measure, count in variety.items() if measure.is_share), default=0),
    )
    return telling if (do_all_agree and values >= LEAST_VALUES) or variety[telling] >= LEAST_VALUES_ALONE else None


def _equal_losses(trials: Sequence[Trial]) -> Iterator[Sameness]:
    """A run's last test loss is, digit for digit, one of its validation losses."""
    hits: dict[Trial, tuple[Measure, int]] = {}
    comparisons = 0
    for trial in trials:
        for measure, test in trial.test.items():
            if measure not in trial.validation or not (measure.is_loss or measure.name in CONTINUOUS):
                continue
            values, last = trial.validation[measure].values, test.values[-1]
            comparisons += len(values)
            nearest = min(values, key=lambda value: abs(value - last))
            if is_same(nearest, last) and _other_measures_agree(trial):
                hits[trial] = (measure, min(_digits(last), _digits(nearest), 17 if nearest == last else FLOAT32_DIGITS))
    chance = {trial: comparisons * 10.0 ** (1 - digits) / SPREAD for trial, (_, digits) in hits.items()}
    if telling := [trial for trial in hits if chance[trial] < MOST_CHANCE * len(hits) and hits[trial][1] > 3]:
        measure, digits = hits[telling[0]]
        # A constant baseline scores alike on two stratified splits, so one run among many proves less.
        is_certain = 2 * len(telling) > len(trials)
        yield Sameness(telling, f"{_names(telling[0], measure)} agree to {digits} digits", is_certain)


def _other_measures_agree(trial: Trial) -> bool:
    return all(
        any(is_same(value, test.values[-1]) for value in trial.validation[measure].values)
        for measure, test in trial.test.items()
        if measure in trial.validation
    )


def _digits(value: float) -> int:
    """How many digits of a loss depend on the data. None do in log(classes), the loss of a uniform guess."""
    classes = math.exp(min(abs(value), 20))
    if abs(value) < 10 and math.isclose(classes, round(classes), rel_tol=1e-6):
        return 0
    ratio = Fraction(value).limit_denominator(10_000)
    if math.isclose(ratio, value, rel_tol=1e-14):
        return len(str(abs(ratio.numerator)))
    single = np.float32(value) if abs(value) < 1e38 else np.float32(0)
    is_single = float(single) == value
    mantissa = np.format_float_scientific(single if is_single else value).partition("e")[0]
    return min(sum(map(str.isdigit, mantissa)), FLOAT32_DIGITS if is_single else 15)


def _names(trial: Trial, measure: Measure) -> str:
    return f"{trial.validation[measure].metric} and {trial.test[measure].metric}"
