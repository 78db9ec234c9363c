"""Bounds the time spent on watching, by passing over further turns of a loop."""

from collections import Counter
from collections.abc import Hashable
from time import perf_counter

ALWAYS_WATCHED = 10  # calls from each line
FREE_SECONDS = 0.2
SHARE_OF_RUN = 0.02
STRETCH_SECONDS = 0.02  # watching resumes for a stretch, so that a fit and its score are seen together


class Budget:
    def __init__(self) -> None:
        self.spent = 0.0
        self._start = perf_counter()
        self._calls: Counter[Hashable] = Counter()
        self._is_resting = False

    def allows(self, site: Hashable) -> bool:
        self._calls[site] += 1
        if self._calls[site] <= ALWAYS_WATCHED:
            return True
        credit = FREE_SECONDS + SHARE_OF_RUN * (perf_counter() - self._start) - self.spent
        self._is_resting = credit < (STRETCH_SECONDS if self._is_resting else 0)
        return not self._is_resting
