"""Says which constraint leaves no split."""

from collections.abc import Sequence

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.errors import InputError
from leakcheck.splitting.constraints import Constraints
from leakcheck.splitting.sizes import sizes_of
from leakcheck.splitting.ties import units_of
from leakcheck.wording import agreeing, counted, listed


def require_room(given: Constraints, names: Sequence[str]) -> None:
    """Refuse at once where counting shows that some split must stay empty."""
    wanted = f"{len(names):,} splits"
    if given.rows < len(names):
        kind = "dated row" if given.timeline else "row"
        raise InputError(f"cannot make {wanted} of {counted(given.rows, kind)}. Ask for fewer splits.")
    if given.timeline and (times := len(np.unique(given.timeline.times))) < len(names):
        raise InputError(
            f"cannot make {wanted} in time order: --time has {counted(times, 'distinct value')}, "
            "and one time is never cut in two. Ask for fewer splits, or give a finer time."
        )


def require_no_empty_split(given: Constraints, names: Sequence[str], split_of_row: Ints) -> None:
    empty = [name for name, size in zip(names, sizes_of(split_of_row, len(names)), strict=True) if not size]
    if empty:
        raise InputError(
            f"found no split without a leak that leaves rows in {listed(empty, 3)}: {_obstacle(given, len(names))}"
        )


def _obstacle(given: Constraints, splits: int) -> str:
    for tie in given.binding:
        if (count := int(units_of([tie], given.rows).max()) + 1) < splits:
            return (
                f"{tie.name} joins the rows into {counted(count, 'group')}, and {splits:,} splits need {splits:,}. "
                "Ask for fewer splits. If the same entities are to be forecast, give --series and --time instead."
            )
    obstacles = list(dict.fromkeys(tie.name for tie in given.binding))
    if timeline := given.timeline:
        applies = {"--time": True, "--gap": timeline.gap > 0, "--label-end": timeline.label_ends is not None}
        obstacles += [flag for flag, is_set in applies.items() if is_set]
    verb = agreeing(len(obstacles), "is", "are")
    return f"{listed(obstacles)} {verb} in the way. Ask for fewer splits, or loosen a constraint."
