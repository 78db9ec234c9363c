"""Links of nearness, whose pairs can be too many to list."""

from collections.abc import Callable
from dataclasses import dataclass, field

from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.link import Links
from leakcheck.results.finding import Matches


@dataclass(frozen=True, eq=False)
class SearchedLinks(Links):
    """The nodes and edges cover every near pair, and some that are not, so what crosses a split is searched for."""

    search: Callable[[Comparison], Matches] = field(kw_only=True)

    def crossing(self, comparison: Comparison) -> Matches:
        return self.search(comparison)
