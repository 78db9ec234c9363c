"""The options of `leakcheck split`. This module imports no data library."""

from dataclasses import dataclass
from typing import Any

from leakcheck.data.splits.names import TEST, TRAIN, VALIDATION, fold_name
from leakcheck.errors import InputError
from leakcheck.settings import DataSettings, flag, option

USUAL_SHARE = 0.15
MOST_FOLDS = 100


@dataclass(frozen=True, kw_only=True)
class SplitSettings(DataSettings):
    test: Any = option("SHARE", f"The test share of the kept rows. [default: {USUAL_SHARE}; with --folds, 0]")
    validation: Any = option("SHARE", f"The validation share of the kept rows. [default: {USUAL_SHARE}]")
    folds: Any = option("K", "Write K folds instead; with --time, each follows the one before.")
    seed: int = option("N", "The same seed gives the same split.", 0)
    repair: bool = option("", "Keep the test set as it is, and drop the rows that leak into it.", False)
    force: bool = option("", "Overwrite the output if it exists.", False)

    def shares(self) -> dict[str, float]:
        """The splits that are asked for, in order. With --repair there are none."""
        if self.repair:
            self._refuse("repair", "test", "validation", "folds")
            return {}
        if self.folds is None:
            held_out = {VALIDATION: self._share("validation", USUAL_SHARE), TEST: self._share("test", USUAL_SHARE)}
            rest = {TRAIN: 1.0}
        else:
            self._refuse("folds", "validation")
            held_out, rest = {TEST: self._share("test", 0)}, equal_folds(self._fold_count())
        left = round(1 - sum(held_out.values()), 12)
        if left <= 0:
            raise InputError(f"--test and --validation add up to {1 - left:g}, which leaves no training rows")
        if left == 1 and self.folds is None:
            raise InputError("--test and --validation are both 0, so there is nothing to split off")
        shares = {name: share * left for name, share in rest.items()} | held_out
        return {name: share for name, share in shares.items() if share}

    def _refuse(self, given: str, *others: str) -> None:
        for other in others:
            if getattr(self, other) is not None:
                raise InputError(f"{flag(given)} does not go with {flag(other)}. Leave one out.")

    def _share(self, name: str, default: float) -> float:
        text = str(default if getattr(self, name) is None else getattr(self, name)).strip()
        try:
            share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            share = -1
        if not 0 <= share < 1:
            raise InputError(f"{flag(name)} takes a share below 1, such as 0.2 or 20%, not {text!r}")
        return share

    def _fold_count(self) -> int:
        if not str(self.folds).isdecimal() or not 2 <= int(self.folds) <= MOST_FOLDS:
            raise InputError(f"--folds takes a whole number from 2 to {MOST_FOLDS}, not {self.folds!r}")
        return int(self.folds)


def equal_folds(folds: int) -> dict[str, float]:
    return {fold_name(number): 1 / folds for number in range(folds)}
