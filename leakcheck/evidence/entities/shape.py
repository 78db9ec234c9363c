"""How a candidate divides the rows. That, and its name, decide how much agreement makes it an entity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.data.keys import Key
from leakcheck.evidence.entities.candidates import FEWEST_ENTITIES
from leakcheck.evidence.entities.names import is_named_as_entity, is_named_as_entity_id, is_named_as_place

SEVERAL, MANY = 9, 20  # entities; below these, a column is likelier a category
SLIGHT, CLEAR, STRONG = 0.05, 0.2, 0.5  # intraclass correlations
SOME_ROWS, MOST_ROWS = 0.15, 0.65  # shares of the rows that have company
REGULAR_DISPERSION = 0.3  # sizes that fall by chance have a variance as large as their mean
FEW_VISITS = 5
EVEN_SPREAD = 0.2  # Kolmogorov-Smirnov distance from the uniform distribution


@dataclass(frozen=True)
class Bar:
    """So many columns, and such a share of them, must reach this intraclass correlation."""

    correlation: float
    columns: int = 1
    share: float = 0.0


@dataclass(frozen=True, eq=False)
class Shape:
    key: Key
    sizes: Ints  # of each value, in rows
    values: pl.Series

    @classmethod
    def of(cls, key: Key, entities: Ints, values: pl.Series) -> "Shape":
        sizes = np.bincount(entities)
        return cls(key, sizes[sizes > 0], values)

    @property
    def is_named(self) -> bool:
        """By the column's name, or by being the start of an ID."""
        return is_named_as_entity(self.key) or self.key.pattern is not None

    @cached_property
    def could_be_quantity(self) -> bool:
        """Whether adjacent values may be alike for being adjacent, as ages are, and periods such as `2001 Q1`."""
        if self.key.pattern or is_named_as_entity_id(self.key):
            return False
        if self.values.dtype == pl.String:
            return not self.is_named and bool(self.values.str.contains(r"^\W*\d+\b").all())
        return not (self.is_regular and len(self.sizes) >= FEW_VISITS * MANY and self.sizes.max() <= FEW_VISITS)

    @property
    def could_be_second(self) -> bool:
        """Beside an entity, a number that each has once is a time step, and a value that few share is a trait."""
        is_time_step = self.could_be_quantity and self.is_regular
        return self.is_named or (self.repeated_share >= MOST_ROWS and not is_time_step)

    @property
    def effective_count(self) -> float:
        """The number of equally large entities in which two rows would meet as often."""
        return float(self.sizes.sum() ** 2 / max(self.sizes @ self.sizes, 1))

    @property
    def repeated_share(self) -> float:
        return float(self.sizes[self.sizes > 1].sum() / self.sizes.sum())

    @property
    def is_regular(self) -> bool:
        """Whether all have about as many rows, as when each is measured on the same occasions."""
        return self.repeated_share > 0.9 and bool(self.sizes.var() < REGULAR_DISPERSION * self.sizes.mean())

    @property
    def is_spread_evenly(self) -> bool:
        """As serial and random numbers are, and measurements are not."""
        numbers = self.values.drop_nulls().unique().sort().to_numpy()
        spread = (numbers - numbers[0]) / np.ptp(numbers)
        return bool(np.abs(spread - np.linspace(0, 1, len(numbers))).max() < EVEN_SPREAD)

    def bar(self, is_panel: bool) -> Bar | None:
        """None if no agreement would do. In a panel, every entity runs through the same values of another column."""
        count, is_text = self.effective_count, self.values.dtype == pl.String
        if round(count) < FEWEST_ENTITIES or self.sizes.max() == 1:
            return None
        if is_named_as_entity(self.key):
            return Bar(SLIGHT if is_text or count >= MANY else CLEAR)
        if self.is_regular and (count >= MANY or (is_panel and count >= SEVERAL)):
            return Bar(CLEAR / 2)
        if self.repeated_share < (SOME_ROWS if is_text else MOST_ROWS) or count < SEVERAL:
            return None
        if self.key.pattern:
            return Bar(CLEAR)
        if count < MANY or is_named_as_place(self.key):
            return Bar(CLEAR, 3, 0.6)
        return Bar(CLEAR) if is_text or self.is_spread_evenly else Bar(STRONG, 2, 0.2)
