"""The numbers behind a picture. Rules say what to show, and the HTML report draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# A time is in microseconds since 1970 UTC, a category is a string, and a hidden axis only places things.
AxisKind = Literal["number", "percent", "time", "category", "hidden"]


@dataclass(frozen=True)
class Axis:
    label: str
    kind: AxisKind = "number"


@dataclass(frozen=True)
class Series:
    """At most a few hundred points: the report must stay small."""

    name: str
    mark: Literal["bars", "line", "points"]
    x: Sequence[float] | Sequence[str]
    y: Sequence[float]
    intervals: Sequence[tuple[float, float]] = ()  # around each y


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    shaded: tuple[float, float, str] | None = None  # a stretch of x, and what it is
    segments: Sequence[tuple[float, float, float, float]] = ()  # x and y of both ends, such as an edge's
    shows_values: bool = True  # whether cell values can be read off it
