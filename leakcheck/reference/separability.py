"""How well a classifier tells held-out rows from training rows, on linked sets that it was not fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.splits.assignment import Comparison
from leakcheck.randomness import scramble, spread_sample
from leakcheck.reference.concordance import concordance, ordered_pairs
from leakcheck.reference.encoding import Columns, Encoding, columns_of
from leakcheck.reference.inputs import model_inputs, prose_columns
from leakcheck.reference.interval import spread_of
from leakcheck.reference.study import Study
from leakcheck.reference.units import clusterings, effective_count, shared_out

MOST_ROWS_A_SIDE, FEWEST_ROWS_A_SIDE, FOLDS = 3_000, 20, 3
MOST_TRIED_COLUMNS, MOST_NAMED_COLUMNS, LEAST_PART = 60, 3, 0.15


@dataclass(frozen=True)
class Separation:
    auc: float
    rows: int
    is_shown: bool  # whether the AUC is high enough, and significantly above one half
    columns: Sequence[str] = ()  # those that the classifier leans on


def separation(study: Study, comparison: Comparison, least_auc: float, alpha: float) -> Separation | None:
    """None where there are too few rows or units. Columns are named only where the AUC is significantly high."""
    data, sides = study.data, (comparison.train.rows, comparison.held_out.rows)
    if min(map(len, sides)) < FEWEST_ROWS_A_SIDE:
        return None
    rows = np.concatenate([each[spread_sample(len(each), MOST_ROWS_A_SIDE, study.seed)] for each in sides])
    is_held, ways = comparison.held_out.mask[rows], clusterings(data, study.ties, rows)
    folds = _folds(min(ways, key=effective_count), is_held, study.seed)
    if any(len(np.unique(is_held[folds != fold])) < 2 for fold in range(FOLDS)):
        return None
    frame = model_inputs(data, rows)
    prose = prose_columns(data)
    scores = _scores(frame, prose, is_held, folds, study.seed)

    def auc(kept: Mask) -> float:
        return concordance(ordered_pairs(scores[kept], is_held[kept], folds[kept]))

    overall = auc(np.ones(len(rows), bool))
    if np.isnan(overall):
        return None
    if overall < least_auc or overall - spread_of(auc, ways, alpha).margin <= 0.5:
        return Separation(overall, len(rows), False)
    return Separation(overall, len(rows), True, _telling_columns(frame, prose, is_held, folds, study.seed))


def _folds(units: Ints, is_held: Mask, seed: int) -> Ints:
    """Units that are mostly held out are dealt apart from the others, so that every fold gets both."""
    is_mostly_held = (2 * np.bincount(units, is_held) > np.bincount(units))[units]
    folds = np.zeros(len(units), np.intp)
    for chosen in (is_mostly_held, ~is_mostly_held):
        folds[chosen] = shared_out(units[chosen], FOLDS, seed)
    return folds


def _scores(frame: pl.DataFrame, prose: Sequence[str], is_held: Mask, folds: Ints, seed: int) -> Floats:
    columns, scores = columns_of(frame, prose), np.zeros(len(frame))
    for fold in np.unique(folds):
        matrix, fitted = _fit(columns, np.flatnonzero(folds != fold), is_held, seed)
        scores[folds == fold] = fitted.decision_function(matrix[folds == fold])
    return scores


def _fit(columns: Columns, train: Ints, is_held: Mask, seed: int) -> tuple[Floats, Any]:
    matrix = Encoding(columns, train, is_held[train], has_classes=True).for_trees
    model = HistGradientBoostingClassifier(
        max_iter=25, learning_rate=0.3, max_leaf_nodes=16, max_bins=63, early_stopping=False, random_state=seed
    )
    return matrix, model.fit(matrix[train], is_held[train])


def _telling_columns(frame: pl.DataFrame, prose: Sequence[str], is_held: Mask, folds: Ints, seed: int) -> list[str]:
    """Those whose shuffling, in rows that the classifier was not fitted on, costs it most."""
    if frame.width > MOST_TRIED_COLUMNS:
        return []
    train, asked = np.flatnonzero(folds != 0), np.flatnonzero(folds == 0)
    shuffled = asked[np.argsort(scramble(asked, seed))]
    variants = [frame[asked].with_columns(frame[name][shuffled]) for name in frame.columns]
    matrix, fitted = _fit(columns_of(pl.concat([frame, *variants]), prose), train, is_held, seed)
    blocks = [matrix[asked], *np.split(matrix[len(frame) :], len(variants))]
    whole, *without = (concordance(ordered_pairs(fitted.decision_function(each), is_held[asked])) for each in blocks)
    losses = whole - np.array(without)
    order = np.argsort(-losses, kind="stable")[:MOST_NAMED_COLUMNS]
    return [frame.columns[each] for each in order if losses[each] >= LEAST_PART * (whole - 0.5)]
