"""What a watched run showed, as plain data that can leave the process."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

LEAK_SHIFT = 32  # a reported row is its leak's number, shifted by this, plus its position in the scored data


class Line(NamedTuple):
    file: str
    number: int

    @property
    def short_file(self) -> str:
        path, here = Path(self.file), Path.cwd()
        return str(path.relative_to(here)) if path.is_relative_to(here) else self.file

    def __str__(self) -> str:
        return f"{self.short_file}:{self.number}"


class Kind(Enum):
    """How scored rows reached a fit."""

    BEFORE_SPLIT = auto()
    BEFORE_FOLDS = auto()
    BEFORE_SEARCH = auto()
    REFITTED = auto()
    RESAMPLED = auto()
    TRAINED = auto()
    COPIED = auto()


class Doubt(Enum):
    """Why a leak may do no harm."""

    ONLY_CATEGORIES = auto()
    SCORE_UNSEEN = auto()
    TESTED_APART = auto()
    WHOLE_DATA = auto()
    FEW_ROWS = auto()
    COPIES = auto()


class Gap(Enum):
    """What could not be seen."""

    WORKERS = auto()
    UNREADABLE = auto()
    UNSEEN_FIT = auto()
    LOST_OUTPUT = auto()
    REPEATS = auto()
    FAULT = auto()


@dataclass
class Leak:
    kind: Kind
    estimator: str
    fitted: Line
    scored: Line
    positions: Any  # of the fitted rows among the scored ones
    scored_rows: int
    doubt: Doubt | None = None


@dataclass
class Observations:
    fits: int = 0
    scorings: int = 0
    leaks: list[Leak] = field(default_factory=list)
    gaps: dict[Gap, dict[Line, str]] = field(default_factory=dict)  # each line, with what it concerns

    @property
    def is_partly_blind(self) -> bool:
        return bool(self.gaps.keys() & {Gap.WORKERS, Gap.UNREADABLE, Gap.UNSEEN_FIT})

    def miss(self, gap: Gap, line: Line, subject: str = "") -> None:
        self.gaps.setdefault(gap, {}).setdefault(line, subject)
