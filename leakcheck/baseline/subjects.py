"""What identifies the instances of a finding in a dataset, a log and a watched run."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from leakcheck.baseline.fingerprints import Fingerprints, of_rows, of_texts
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.identifiers import identifiers
from leakcheck.paths import moved
from leakcheck.results.finding import Example, Finding, Matches
from leakcheck.results.outcome import Origins
from leakcheck.rules.findings import examples_of

IS_WANTED = "__wanted__"


@dataclass(frozen=True)
class Subject(ABC):
    arguments: Sequence[str]  # the paths that were checked, as they were given

    def name(self, folder: Path) -> str:
        """The same from whichever folder leakcheck is run."""
        return " ".join(sorted(moved(each, Path(), folder) for each in self.arguments))

    def columns_to_hash(self, finding: Finding) -> tuple[str, ...]:
        return ()

    def lacks(self, hashed: Sequence[str]) -> list[str]:
        return list(hashed)

    @abstractmethod
    def fingerprints(self, finding: Finding, hashed: Sequence[str], folder: Path) -> Fingerprints | None:
        """One for each of the finding's rows, or one for the whole of it. None if only its kind identifies it."""

    def examples(self, finding: Finding, matches: Matches) -> tuple[Example, ...]:
        """Examples for some of the finding's rows."""
        return finding.examples


@dataclass(frozen=True)
class DataRows(Subject):
    """A row is known by its cells, wherever it stands."""

    data: Dataset

    def columns_to_hash(self, finding: Finding) -> tuple[str, ...]:
        """Not those that change while the row stays the same: counters, labels and the split.

        What the finding is about always counts.
        """
        data = self.data
        counters = [each.key for each in identifiers(data) if each.restarts or not each.is_certain]
        passing = {*data.assignment.columns, *data.columns.named_by("target", "exclude")}
        passing.update(name for key in counters for name in key.columns)
        passing.difference_update(finding.columns, data.columns.named_by("group", "time"))
        names = {*data.shared_columns, *(name for name in finding.columns if name in data.kinds)}
        return tuple(sorted(names - passing or names))

    def lacks(self, hashed: Sequence[str]) -> list[str]:
        return [name for name in hashed if name not in self.data.kinds]

    def fingerprints(self, finding: Finding, hashed: Sequence[str], folder: Path) -> Fingerprints | None:
        if not finding.matches:
            return None
        is_wanted = np.zeros(len(self.data), bool)
        is_wanted[finding.matches.rows] = True
        by_chunk = self.data.table.summarise(hashed, partial(_of_wanted, hashed), {IS_WANTED: is_wanted})
        return np.concatenate(list(by_chunk))[np.searchsorted(np.flatnonzero(is_wanted), finding.matches.rows)]

    def examples(self, finding: Finding, matches: Matches) -> tuple[Example, ...]:
        shown = finding.examples[0].subject.cells if finding.examples else finding.columns
        return examples_of(self.data, matches, [name for name in shown if name in self.data.kinds])


def _of_wanted(columns: Sequence[str], chunk: pl.DataFrame) -> Fingerprints:
    return of_rows(chunk.filter(IS_WANTED), columns)


@dataclass(frozen=True)
class LogEvaluations(Subject):
    """Logs only grow, so an evaluation is known by its place."""

    origins: Origins

    def fingerprints(self, finding: Finding, hashed: Sequence[str], folder: Path) -> Fingerprints | None:
        if not finding.matches:
            return None
        files, rows = self.origins.locate(finding.matches.rows)
        names = {file: moved(file, Path(), folder) for file in files.unique()}
        return of_texts(f"{names[file]}\n{row}" for file, row in zip(files, rows, strict=True))


@dataclass(frozen=True)
class Fits(Subject):
    """A fit is known by its estimator and its line of code, wherever in the file that line moves."""

    def fingerprints(self, finding: Finding, hashed: Sequence[str], folder: Path) -> Fingerprints | None:
        if not finding.examples:
            return None
        fitted = finding.examples[0].subject
        file = moved(fitted.place.file, Path(), folder)
        return of_texts(["\n".join([file, finding.details.get("estimator", ""), *fitted.cells.values()])])
