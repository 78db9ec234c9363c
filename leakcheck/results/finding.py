"""One thing that a rule found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from leakcheck.arrays import Floats, Ints
from leakcheck.results.chart import Chart


class Severity(StrEnum):
    ERROR = "error"  # a demonstrated leak
    WARNING = "warning"  # needs a person's judgement
    NOTE = "note"  # context

    @property
    def rank(self) -> int:
        """0 for the gravest."""
        return list(Severity).index(self)


@dataclass(frozen=True)
class Place:
    """A spot in a file, a frame or a log."""

    file: str
    line: int | None = None  # from 1, where the file has lines
    row: int | None = None  # from 0, among the data rows

    def __str__(self) -> str:
        if self.line is not None:
            return f"{self.file}:{self.line}"
        return self.file if self.row is None else f"{self.file}[{self.row}]"


@dataclass(frozen=True)
class Excerpt:
    """What stands at a place. `label` says what it is there: a split's name, or 'fitted'."""

    place: Place
    label: str = ""
    cells: Mapping[str, str] = field(default_factory=dict)
    thumbnail: bytes | None = None  # a small JPEG, where the row is an image


@dataclass(frozen=True)
class Example:
    """An instance of a finding, with the partner that it matches, if any."""

    subject: Excerpt
    partner: Excerpt | None = None
    similarity: float | None = None
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Matches:
    """Every row that a finding counts, by position in the dataset, with a partner each where there is one."""

    split: str
    rows: Ints
    partner_split: str | None = None
    partners: Ints | None = None
    similarity: Floats | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Any) -> "Matches":
        partners, similarity = (None if array is None else array[chosen] for array in (self.partners, self.similarity))
        return Matches(self.split, self.rows[chosen], self.partner_split, partners, similarity)


@dataclass(frozen=True)
class Finding:
    """Cell values go in `examples` and `charts` only, so that every other field is safe to publish.

    The one exception is a name that the report lists in its `private_names`, such as that of a logged run.
    """

    severity: Severity
    message: str
    fix: str
    splits: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    rows: int | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    examples: tuple[Example, ...] = field(default=(), repr=False)
    charts: tuple[Chart, ...] = field(default=(), repr=False)
    matches: Matches | None = field(default=None, repr=False, compare=False)
    rule: str = ""  # filled in by the engine
