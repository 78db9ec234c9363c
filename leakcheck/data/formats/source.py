"""What every reader provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from leakcheck.wording import counted

LINE = "__line__"  # the line on which a row starts, in batches of formats that have lines
HEAD_ROWS = 200
RESERVED_NAMES = (LINE, "__row__", "__key__")


class Source(ABC):
    """One file or frame. `head` holds its first rows, and so names its columns."""

    name: str
    head: pl.DataFrame
    estimated_bytes: int  # once in memory
    paths: Sequence[Path] = ()
    assumptions: Sequence[str] = ()  # complete once every row has been read
    decimal_mark: str | None = "."  # the one that is usual in this kind of file, if there is one
    is_decimal_mark_given = False
    library = "polars"  # the kind of frame that results are given back as

    @property
    def columns(self) -> list[str]:
        return self.head.columns

    @property
    def row_bytes(self) -> int:
        """About what a row takes in memory."""
        return max(int(self.head.estimated_size()) // max(self.head.height, 1), 8 * self.head.width, 1)

    @abstractmethod
    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        """The data rows, at most `rows` at a time, with their values as they are stored.

        A text format may parse the columns in `numbers` as it reads, which is faster, for as long as that is lossless.
        """

    def pieces(self, size: int) -> Sequence["Source"]:
        """Stretches of at most about this many bytes that can be read apart, if the format allows that."""
        return [self]

    def whole(self) -> pl.DataFrame:
        """All rows at once, for small side files."""
        batches = [batch.drop(LINE, strict=False) for batch in self.batches(2**20)]
        return pl.concat(batches, how="vertical_relaxed") if batches else self.head

    def assume(self, *remarks: str) -> None:
        self.assumptions = list(dict.fromkeys([*self.assumptions, *(f"{self.name}: {each}" for each in remarks)]))

    def assume_footer(self, lines: Sequence[int]) -> None:
        if lines:
            self.assume(f"skipped {counted(len(lines), 'row')} of totals or notes at the end, from line {lines[0]}.")


def layout_of(frame: pl.DataFrame) -> tuple[list[str], list[pl.DataType]]:
    return frame.columns, frame.dtypes


def column_names(written: Iterable[object]) -> list[str]:
    """Trimmed and distinct names. One that is blank is named by its position."""
    names: dict[str, None] = {}
    for position, each in enumerate(written, 1):
        name = ("" if each is None else str(each).encode(errors="replace").decode().strip()) or f"column_{position}"
        # Polars would take these names for patterns.
        name = f"({name})" if name == "*" or (name.startswith("^") and name.endswith("$")) else name
        while name in names or name in RESERVED_NAMES:
            name += f"_{position}"
        names[name] = None
    return list(names)
