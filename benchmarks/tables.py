"""The generated table of 20 columns on which audits are timed."""

from pathlib import Path

import numpy as np
import polars as pl

ROLES = ["--id", "id", "--group", "author", "--time", "date", "--target", "y"]
SHARD_ROWS = 500_000


def rows_of(start: int, count: int, authors: int) -> pl.DataFrame:
    """An ID, an author, a date, twelve measurements, four categories and a label."""
    random = np.random.default_rng(start)

    def words(prefix: str, kinds: int) -> pl.Series:
        return prefix + pl.Series(random.integers(0, kinds, count)).cast(pl.String)

    return pl.DataFrame(
        {
            "id": np.arange(start, start + count),
            "author": words("user", authors),
            "date": np.datetime64("2020-01-01") + random.integers(0, 1000, count),
            **{f"x{number}": random.normal(size=count).round(4) for number in range(12)},
            **{f"c{number}": words("kind", 5 * number + 5) for number in range(4)},
            "y": random.integers(0, 2, count),
        }
    )


def write_splits(folder: Path, rows: int, form: str = "csv") -> list[Path]:
    """Train and test, 80 to 20, as two CSV files or two folders of Parquet shards. 1% of test is copied from train."""
    paths = []
    for name, start, end in (("train", 0, rows * 4 // 5), ("test", rows * 4 // 5, rows)):
        paths.append(path := folder / (f"{name}.csv" if form == "csv" else name))
        for first in range(start, end, SHARD_ROWS):
            shard = rows_of(first, min(SHARD_ROWS, end - first), rows // 20)
            if name == "test" and first == start:
                copies = rows_of(0, min(SHARD_ROWS, start), rows // 20).head(rows // 500)
                shard = pl.concat([copies, shard.slice(len(copies))]).with_columns(id=shard["id"])
            if form == "csv":
                with path.open("wb" if first == start else "ab") as file:
                    shard.write_csv(file, include_header=first == start)
            else:
                shard.write_parquet(path / f"part-{first}.parquet", mkdir=True)
    return paths
