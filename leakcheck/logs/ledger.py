"""The one table that every reader fills: runs, and the values that each logged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from leakcheck.wording import shortened

LONGEST_NAME = 60
LARGEST_SCORE = 1e300  # MLflow stores infinity as the largest float


class Row(NamedTuple):
    position: int  # from 0, among the file's records
    line: int | None


@dataclass(slots=True)
class Curve:
    """One metric of one run, in the order in which it was logged."""

    metric: str
    values: list[float] = field(default_factory=list)
    steps: list[float | None] = field(default_factory=list)
    times: list[float | None] = field(default_factory=list)  # seconds since 1970
    rows: list[Row | None] = field(default_factory=list)

    def __add__(self, later: "Curve") -> "Curve":
        return Curve(
            self.metric,
            self.values + later.values,
            self.steps + later.steps,
            self.times + later.times,
            self.rows + later.rows,
        )

    def part(self, positions: Sequence[int]) -> "Curve":
        columns: Any = (self.values, self.steps, self.times, self.rows)
        return Curve(self.metric, *([column[position] for position in positions] for column in columns))


class Data(NamedTuple):
    """A dataset that a run declared."""

    role: str  # free text, such as "testing"
    name: str
    digest: str
    rows: int | None


@dataclass(slots=True, eq=False)
class Run:
    id: str  # unique in the ledger; the parts of a run that tried several configurations share it
    name: str
    experiment: str
    file: str
    parent: str | None = None  # an id
    started: float | None = None
    deleted: bool = False
    running: bool = False
    is_tabular: bool = False  # its parameters and metrics were told apart by their names
    params: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, Any] = field(default_factory=dict)  # tags and notes
    curves: dict[str, Curve] = field(default_factory=dict)
    datasets: list[Data] = field(default_factory=list)
    objectives: dict[str, int] = field(default_factory=dict)  # optimised metrics: 1 up, -1 down, 0 not recorded

    @property
    def short_name(self) -> str:
        return shortened(self.name, LONGEST_NAME)

    @property
    def quoted_name(self) -> str:
        """The form in which messages name a run, so that redaction can find it."""
        return repr(self.short_name)

    def log(
        self,
        metric: str,
        value: float | None,
        step: float | None = None,
        time: float | None = None,
        row: Row | None = None,
    ) -> None:
        """Record a value. NaN and infinity are no scores."""
        if value is None or not -LARGEST_SCORE < value < LARGEST_SCORE:
            return
        curve = self.curves.get(metric)
        if curve is None:
            self.curves[metric] = Curve(metric, [value], [step], [time], [row])
            return
        curve.values.append(value)
        curve.steps.append(step)
        curve.times.append(time)
        curve.rows.append(row)


@dataclass
class Ledger:
    named: Sequence[str] = ()  # the metrics that the user named, which no reader may take for anything else
    runs: list[Run] = field(default_factory=list)
    by_id: dict[str, Run] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    damaged: dict[str, None] = field(default_factory=dict)  # files that were read only in part
    remarks: dict[str, None] = field(default_factory=dict)

    def add(self, run: Run) -> Run:
        self.runs.append(run)
        self.by_id.setdefault(run.id, run)
        return run

    def resume(self, run: Run) -> Run:
        """The run that already has this id, or else this one."""
        return self.by_id.get(run.id) or self.add(run)

    def cut_short(self, path: Path) -> None:
        self.damaged[str(path)] = None

    def remark(self, text: str) -> None:
        self.remarks[text] = None
