"""Bounds the time spent on watching, by passing over further turns of a loop."""

from collections import Counter
from time import perf_counter

ALWAYS_WATCHED = 2  # calls from each site
SHORT_LOOP = 30  # a site's first calls get SHORT_LOOP_SECONDS more, which no long loop can use up
SHORT_LOOP_SECONDS = 0.15
FREE_SECONDS = 0.1
SHARE_OF_RUN = 0.01
STRETCH_SECONDS = 0.02  # watching resumes for a stretch, so that a fit and its score are seen together


class Budget:
    def __init__(self) -> None:
        self.spent = 0.0
        self._start = perf_counter()
        self._calls: Counter[object] = Counter()
        self._refused: set[object] = set()
        self._rest_ends = 0.0

    def still_refuses(self, site: object) -> bool:
        return site in self._refused and perf_counter() < self._rest_ends

    def allows(self, site: object) -> bool:
        calls = self._calls[site] = self._calls[site] + 1
        now = perf_counter()
        credit = FREE_SECONDS + SHARE_OF_RUN * (now - self._start) - self.spent
        if calls <= SHORT_LOOP:
            return calls <= ALWAYS_WATCHED or credit + SHORT_LOOP_SECONDS > 0
        if credit < 0:
            self._rest_ends = now + (STRETCH_SECONDS - credit) / SHARE_OF_RUN
        if now < self._rest_ends:
            self._refused.add(site)
        return now >= self._rest_ends
