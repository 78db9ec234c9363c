"""Folds that test every row, as `cross_val_predict` needs, although the plan drops the rows on their boundaries."""

from leakcheck.arrays import Mask
from leakcheck.splitting.plan import Plan
from leakcheck.splitting.sizes import NOWHERE
from leakcheck.splitting.ties import reach

MOST_PURGED = 0.25  # of a fold's training rows
# The edges of these links connect each family of copies, but need not list every pair in it.
NEAR_COPY_RULES = ("near-duplicate-rows", "duplicate-text", "contained-text", "duplicate-images")


def folds_of_every_row(plan: Plan) -> list[tuple[Mask, Mask]] | None:
    """The training and test rows of each fold. A dropped row is tested with a fold that it touches.

    None if that would cost too many training rows, or if some of a row's partners may be unknown.
    """
    ties, folds = plan.constraints.binding, plan.split_of_row
    if any(tie.links.edges and tie.name.startswith(NEAR_COPY_RULES) for tie in ties):
        return None
    masks, is_waiting = [], folds == NOWHERE
    for fold in range(len(plan.names)):
        is_last = fold == len(plan.names) - 1
        joining = is_waiting & (reach(ties, folds == fold) | is_last)
        is_waiting = is_waiting & ~joining
        test, others = joining | (folds == fold), (folds != fold) & (folds != NOWHERE)
        train = ~test & ~reach(ties, test)
        if train.sum() < (1 - MOST_PURGED) * others.sum():
            return None
        masks.append((train, test))
    return masks
