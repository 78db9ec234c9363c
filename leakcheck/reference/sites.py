"""How much of a model's skill is left when only rows of one site are compared."""

from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask, mask_of
from leakcheck.data.splits.names import TRAIN
from leakcheck.evidence.labels import levels_of
from leakcheck.randomness import spread_sample
from leakcheck.reference.concordance import concordance, ordered_pairs
from leakcheck.reference.interval import spread_of
from leakcheck.reference.predictions import Predictions
from leakcheck.reference.study import Study
from leakcheck.reference.target import Target
from leakcheck.reference.units import clusterings
from leakcheck.splitting.ties import Tie

MOST_ROWS, MOST_CONTRASTS, FEWEST_PAIRS, FEWEST_SITE_ROWS = 10_000, 5, 50, 10
QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class SiteSkill:
    overall: float  # ROC AUC
    within: float  # over pairs from one site; NaN where the site all but settles the target
    drop_low: float  # the lower end of the interval of the difference


def site_skill(study: Study, predictions: Predictions, name: str, alpha: float) -> SiteSkill | None:
    """None unless several of the held-out rows' sites are in train, since only those can be recognised."""
    data, levels = study.data, levels_of(study.data, name)
    is_known = np.zeros(len(predictions), bool)
    for each in (each for each in data.comparisons if each.train.name == TRAIN):
        in_train = np.append(levels.counts(each.train) > 0, False)
        is_known |= each.held_out.mask[predictions.rows] & in_train[levels.of_row[predictions.rows]]
    known = np.flatnonzero(is_known)
    chosen = predictions[mask_of(known[spread_sample(len(known), MOST_ROWS)], len(predictions))]
    sites = levels.of_row[chosen.rows]
    if len(np.unique(sites)) < 2:
        return None
    contrasts, everything = _contrasts(study.target, chosen), np.ones(len(chosen), bool)

    def pairs(kept: Mask, strata: Ints | None) -> Floats:
        within = None if strata is None else strata[kept]
        return sum((ordered_pairs(scores[kept], is_high[kept], within) for scores, is_high in contrasts), np.zeros(2))

    is_settled = pairs(everything, sites)[1] < FEWEST_PAIRS

    def drop(kept: Mask) -> float:
        return concordance(pairs(kept, None)) - (0.5 if is_settled else concordance(pairs(kept, sites)))

    if is_settled and np.bincount(sites)[sites].mean() < FEWEST_SITE_ROWS:
        return None
    overall, whole_drop = concordance(pairs(everything, None)), drop(everything)
    margin = spread_of(drop, clusterings(data, _inside_sites(study, name), chosen.rows), alpha).margin
    return SiteSkill(overall, np.nan if is_settled else overall - whole_drop, whole_drop - margin)


def _inside_sites(study: Study, name: str) -> list[Tie]:
    """The question is about these very sites, so they are not resampled, even where they are groups too."""
    return [tie for tie in study.ties if tie.links.columns != (name,)]


def _contrasts(target: Target, predictions: Predictions) -> list[tuple[Floats, Mask]]:
    """Two-class questions: each common class against the rest, or above each quartile against below."""
    truth = target.of(predictions.rows)
    if not target.class_count:
        return [(predictions.values, truth > cut) for cut in np.quantile(truth, QUARTILES)]
    commonest = np.argsort(-np.bincount(truth), kind="stable")[: 1 if target.class_count == 2 else MOST_CONTRASTS]
    probabilities = predictions.probabilities
    return [
        ((predictions.values == each) * 1.0 if probabilities is None else probabilities[:, each], truth == each)
        for each in commonest
    ]
