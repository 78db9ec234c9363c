"""Where each row of a dataset came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Ints


@dataclass(frozen=True)
class RowOrigins:
    names: Sequence[str]
    bounds: Ints  # source i holds the rows from bounds[i] up to bounds[i + 1]
    library: str

    def source_of(self, rows: Ints) -> Ints:
        return np.searchsorted(self.bounds, rows, side="right") - 1

    def locate(self, rows: Ints) -> tuple[pl.Series, pl.Series]:
        sources = self.source_of(rows)
        files = pl.Series(self.names, dtype=pl.String)
        return files.gather(sources), pl.Series(rows - self.bounds[sources], dtype=pl.Int64)

    def like_input(self, frame: pl.DataFrame) -> Any:
        if self.library == "pandas":
            return frame.to_pandas()
        if self.library == "pyarrow":
            return frame.to_arrow()
        return frame.to_numpy(structured=True) if self.library == "numpy" else frame
