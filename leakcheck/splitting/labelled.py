"""The input's rows as they are stored, with their new split beside them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count

import numpy as np
import polars as pl

from leakcheck.data.formats.files import reading_errors
from leakcheck.data.formats.source import Source
from leakcheck.data.parts import common_spellings
from leakcheck.data.splits.names import DROPPED
from leakcheck.errors import InputError
from leakcheck.progress import announce
from leakcheck.splitting.plan import Plan
from leakcheck.splitting.sizes import NOWHERE

BATCH_BYTES = 2**24
SPLIT_COLUMNS, FOLD_COLUMNS = ("split", "new_split"), ("fold", "cv_fold", "kfold")  # names that an audit finds


class LabelledRows:
    """Leave out the columns of an old split: an audit would confuse them with the new one."""

    def __init__(self, sources: Sequence[Source], left_out: Collection[str], plan: Plan) -> None:
        self.sources, self.spellings, self.left_out = sources, common_spellings(sources), left_out
        types: dict[str, list[pl.DataType]] = {}
        for source, spelling in zip(sources, self.spellings, strict=True):
            for name, dtype in source.head.schema.items():
                types.setdefault(spelling[name], []).append(dtype)
        self._types = {name: _common(each) for name, each in types.items() if name not in left_out}
        self.column = _free_name(FOLD_COLUMNS if plan.has_folds else SPLIT_COLUMNS, self._types)
        is_numbers = not (plan.split_of_row == NOWHERE).any() and all(isinstance(each, int) for each in plan.labels)
        self._split_of_row = plan.split_of_row
        self.names = pl.Series(
            self.column, range(-1, len(plan.labels)) if is_numbers else [DROPPED, *map(str, plan.labels)]
        )

    def __len__(self) -> int:
        return len(self._split_of_row)

    def labels(self, start: int = 0, end: int | None = None) -> pl.Series:
        return self.names.gather(self._split_of_row[start:end].astype(np.int32) + 1)

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema(self._types | {self.column: self.names.dtype})

    def batches(self) -> Iterator[pl.DataFrame]:
        done = 0
        for source, spelling in zip(self.sources, self.spellings, strict=True):
            own = {common: pl.col(name) for name, common in spelling.items()}
            cells = [own.get(name, pl.lit(None)).cast(dtype).alias(name) for name, dtype in self._types.items()]
            row_bytes = int(source.head.estimated_size()) // max(source.head.height, 1) + 16 * len(self.schema)
            with reading_errors(source.name):
                for batch in source.batches(BATCH_BYTES // row_bytes + 1):
                    announce(f"Writing row {done:,} of {len(self):,}")
                    self.require_unchanged(done + batch.height <= len(self))
                    yield batch.select(*cells, self.labels(done, done + batch.height))
                    done += batch.height
        self.require_unchanged(done == len(self))

    def require_unchanged(self, has_same_rows: bool) -> None:
        if not has_same_rows:
            raise InputError("the data changed while it was being split. Run the command again.")


def _common(types: Sequence[pl.DataType]) -> pl.DataType:
    """A type that holds the values of all these without loss."""
    stated = {each for each in types if each != pl.Null} or {pl.Null()}
    if len(stated) == 1:
        return stated.pop()
    if all(each.is_float() for each in stated):
        return pl.Float64()
    if all(each.is_integer() and each not in (pl.UInt64, pl.Int128) for each in stated):
        return pl.Int64()
    if any(each.is_nested() for each in stated):
        return pl.concat([pl.DataFrame(schema={"": each}) for each in stated], how="vertical_relaxed").dtypes[0]
    return pl.String()


def _free_name(usual: Sequence[str], taken: Collection[str]) -> str:
    folded = {name.casefold() for name in taken}
    return next(name for name in chain(usual, (f"{usual[0]}_{number}" for number in count(2))) if name not in folded)
