"""Features with their labels beside them, as in X_train.csv and y_train.csv."""

from collections.abc import Collection, Iterator

import polars as pl

from leakcheck.data.formats.source import HEAD_ROWS, Source
from leakcheck.data.values import as_text
from leakcheck.errors import InputError


class JoinedSource(Source):
    """Rows are paired by position. A column that both sides have, such as an index, must agree."""

    def __init__(self, main: Source, beside: pl.DataFrame, beside_name: str) -> None:
        self._main, self._beside, self._beside_name = main, beside, beside_name
        self.name, self.paths = main.name, main.paths
        self.decimal_mark, self.is_decimal_mark_given = main.decimal_mark, main.is_decimal_mark_given
        self.estimated_bytes, self.library = main.estimated_bytes, main.library
        self.head = self._join(main.head.head(HEAD_ROWS), 0)

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        start = 0
        for batch in self._main.batches(rows, [name for name in numbers if name not in self._beside]):
            yield self._join(batch, start)
            start += batch.height
        self.assumptions = list(dict.fromkeys([*self._main.assumptions, *self.assumptions]))
        if start != self._beside.height:
            raise self._mismatch("they differ in length")

    def _join(self, batch: pl.DataFrame, start: int) -> pl.DataFrame:
        beside = self._beside.slice(start, batch.height)
        if beside.height != batch.height:
            raise self._mismatch("they differ in length")
        common = [name for name in beside.columns if name in batch]
        for name in common:
            if not as_text(batch[name]).equals(as_text(beside[name])):
                raise self._mismatch(f"their columns named {name!r} differ")
        return batch.hstack(beside.drop(common))

    def _mismatch(self, cause: str) -> InputError:
        return InputError(f"cannot pair the rows of {self.name} and {self._beside_name}: {cause}")
