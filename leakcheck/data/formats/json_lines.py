"""JSON Lines."""

from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from leakcheck.data.formats.frames import FrameSource
from leakcheck.data.formats.source import LINE


class JsonLinesSource(FrameSource):
    def __init__(self, path: Path) -> None:
        # A key may first appear, or change its type, on the last line.
        schema = pl.scan_ndjson(path, infer_schema_length=None).collect_schema()
        super().__init__(str(path), pl.scan_ndjson(path, schema=schema), path)

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        with self.paths[0].open("rb") as file:
            lines = (number for number, line in enumerate(file, 1) if not line.isspace())
            for batch in super().batches(rows):
                yield batch.with_columns(pl.Series(LINE, np.fromiter(lines, np.uint32, batch.height)))
