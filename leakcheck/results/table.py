"""Figures that a report lays out in rows and columns."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ResultTable:
    """The first column names each row, and the others hold formatted figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    shows_values: bool = False  # whether cell values stand in it
