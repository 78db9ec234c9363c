"""Deals keyed entries into buckets that can be resolved apart."""

import polars as pl

from leakcheck.execution.executor import KEY

MOST_BUCKETS = 1024
BUCKET = "__bucket__"


def bucket_count(key_bytes: int, chunk_bytes: int) -> int:
    return min(key_bytes // chunk_bytes + 2, MOST_BUCKETS)


def dealt(keyed: pl.DataFrame, buckets: int) -> list[pl.DataFrame]:
    """The entries of each bucket, in their order."""
    numbered = keyed.with_columns((pl.col(KEY).hash() % buckets).alias(BUCKET))
    pieces = numbered.partition_by(BUCKET, as_dict=True, include_key=False)
    empty = keyed.clear()
    return [pieces.get((number,), empty) for number in range(buckets)]
