"""Decides whether scored rows were fitted on, or merely equal rows that were."""

import math

import numpy as np

from leakcheck.arrays import Mask
from leakcheck.bags import Bag
from leakcheck.guarding.lineage import Fit, Rows
from leakcheck.row_hashes import Table

SIZEABLE_SHARE = 0.2
NEARLY_ALL = 0.9
SURPRISE = math.log(1e6)  # the log of the odds against a coincidence that make it none
RARE_TWINS = 0.05
SHORTEST_RUN = 3
GLANCE = 200  # rows that are looked at before all of them are
FINE_VALUES = 20  # a column with this many distinct values seldom repeats one by chance


def fitted_upstream(fit: Fit, scored: Rows, trained: Rows | None) -> Mask | None:
    """The scored rows that a transformer was fitted on and the model was not. In folds, there is no `trained`."""
    trace = scored.traces[fit]
    in_training = trained.traces.get(fit) if trained else None
    if scored.is_apart_from(fit.rows) or not (trace.altered.any() or (in_training and in_training.altered.any())):
        return None
    if trained and in_training and in_training.lags and len(fit.rows) - len(trained) < in_training.lags + len(scored):
        return None  # the first held-out windows look back into the training period, as they should
    is_descendant = fit.rows.identity in scored.within
    if is_descendant and (trained is None or scored.is_apart_from(trained)):
        return np.ones(len(scored), bool)
    is_certain = is_descendant or not fit.applied_elsewhere
    fitted = fit.rows.bag.holds(Bag(trace.keys), Bag(in_training.keys) if in_training else None)
    candidates = len(scored)
    if trained and not in_training:
        if trace.ambiguity is not None and (fit.selects or not is_certain):
            return None
        unseen = ~trained.bag.has(scored.keys)
        fitted, candidates = fitted & unseen, int(unseen.sum())
    count = int(fitted.sum())
    if not count or count < SIZEABLE_SHARE * candidates:
        return None
    chance = max(fit.rows.bag.twin_share, trace.ambiguity or 0)
    fills_the_rest = trained is not None and count == len(scored) == len(fit.rows) - len(trained)
    is_whole = count >= NEARLY_ALL * candidates and (is_certain or chance < RARE_TWINS)
    return fitted if fills_the_rest or is_whole or _is_beyond_chance(count, candidates, chance) else None


def fitted_by_model(scored: Rows, trained: Rows) -> Mask | None:
    """The scored rows that the model itself was trained on."""
    if scored.is_apart_from(trained):
        return None
    if trained.identity in scored.within:
        return np.ones(len(scored), bool)
    shared = trained.bag.has(scored.keys)
    count = int(np.count_nonzero(shared))
    if not count:
        return None
    if len(scored) == len(trained) and np.count_nonzero(scored.keys == trained.keys) > count / 2:
        return None  # the training set with a column changed, to see what the model makes of it
    chance = trained.bag.twin_share
    is_whole = count == len(scored) >= SHORTEST_RUN and chance < RARE_TWINS
    is_leak = is_whole or _is_beyond_chance(count, len(scored), chance) or is_run(scored, trained, count)
    return shared if is_leak else None


def is_run(scored: Rows, trained: Rows, count: int) -> bool:
    """Whether the scored rows open with the last `count` training rows, in order, as overlapping slices do."""
    run = scored.keys[:count]
    if not np.array_equal(trained.keys[-count:], run):
        return False
    before = trained.keys[-2 * count : -count]
    if len(before) and np.array_equal(before, run[-len(before) :]):
        return False  # rows that come round again, like the days of the week
    # However few values the rows take, chance does not repeat a long sequence of them.
    distinct = SHORTEST_RUN if trained.bag.twin_share < RARE_TWINS else FINE_VALUES / 2
    return len(np.unique(run)) >= distinct or bool(np.count_nonzero(run[1:] != run[:-1]) >= 2 * SURPRISE)


def copied(scored: Rows, trained: Rows, table: Table) -> Mask | None:
    """Scored rows that equal training rows, where there are many and their values are too fine for coincidence."""
    if not scored.is_apart_from(trained):
        return None
    if np.count_nonzero(trained.bag.has(scored.keys[:GLANCE])) < max(
        SIZEABLE_SHARE * min(len(scored), GLANCE), SHORTEST_RUN
    ):
        return None
    _, firsts = np.unique(scored.keys[:GLANCE], return_index=True)
    columns = np.sort(table.cells(firsts), axis=0)
    is_fine = np.count_nonzero(columns[1:] != columns[:-1], axis=0) >= max(NEARLY_ALL * len(firsts), FINE_VALUES)
    return trained.bag.has(scored.keys) if np.count_nonzero(is_fine) > 1 else None


def covers(scored: Rows, trained: Rows) -> bool:
    """Whether the scored rows take in the whole training set."""
    if scored.identity in trained.within:
        return True
    if scored.is_apart_from(trained) or not scored.bag.has(trained.keys[:SHORTEST_RUN]).all():
        return False
    return len(scored) >= len(trained) and bool(scored.bag.holds(trained.bag).all())


def _is_beyond_chance(count: int, total: int, chance: float) -> bool:
    """A Chernoff bound. Rows drift, so the odds of a coincidence are taken to be four times the estimate."""
    chance = max(chance, 1 / (total + 100))
    chance = 4 * chance / (1 + 3 * chance)
    share = count / total
    if share <= chance:
        return False
    rest = (1 - share) * math.log((1 - share) / (1 - chance)) if share < 1 else 0
    return total * (share * math.log(share / chance) + rest) > SURPRISE
