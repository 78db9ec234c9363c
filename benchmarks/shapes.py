"""Every command, with every rule, on tables of unusual shapes.

usage: python -m benchmarks.shapes [NAME ...]
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from PIL import Image

from benchmarks.tables import ROLES, rows_of
from benchmarks.texts import prose
from benchmarks.timing import LEAKCHECK, cost_of

ROWS = 1_000_000
RANDOM = np.random.default_rng(0)
TARGET = ["--target", "y"]
Arguments = list[object]  # the data first


def saved(folder: Path, table: pl.DataFrame, name: str = "data.csv") -> Path:
    """With a random split, and random labels if it has none."""
    split = pl.Series(["train", "test"]).gather((RANDOM.random(len(table)) < 0.2) * 1)
    labels = table["y"] if "y" in table else RANDOM.integers(0, 2, len(table))
    table = table.with_columns(split=split, y=labels)
    table.write_csv(folder / name) if name.endswith(".csv") else table.write_parquet(folder / name)
    return folder / name


def wide(folder: Path) -> Arguments:
    """5,000 rows of 5,000 columns"""
    return [saved(folder, pl.DataFrame(RANDOM.normal(size=(5_000, 5_000)).round(3))), *TARGET]


def strings(folder: Path) -> Arguments:
    """500,000 rows of 20 columns of names"""
    kinds = np.geomspace(3, 300_000, 20).astype(int)
    codes = pl.DataFrame({f"s{each}": RANDOM.integers(0, each, ROWS // 2) for each in kinds})
    return [saved(folder, codes.select(("Name of " + pl.all().cast(pl.String)).name.keep())), *TARGET]


def documents(folder: Path) -> Arguments:
    """2,000 documents of 7,500 words"""
    texts = prose(200_000)
    joined = [" ".join(texts[start : start + 100]) for start in range(0, len(texts), 100)]
    return [saved(folder, pl.DataFrame({"text": joined})), *TARGET]


def folds(folder: Path) -> Arguments:
    """1,000,000 rows in 10 folds"""
    rows_of(0, ROWS, ROWS // 20).with_columns(fold=RANDOM.integers(0, 10, ROWS)).write_csv(folder / "data.csv")
    return [folder / "data.csv", *ROLES]


def shards(folder: Path) -> Arguments:
    """1,000,000 rows in 1,000 Parquet shards"""
    for shard in range(1_000):
        path = folder / "data" / ("train" if shard < 800 else "test") / f"{shard}.parquet"
        rows_of(shard * 1_000, 1_000, ROWS // 20).write_parquet(path, mkdir=True)
    return [folder / "data", *ROLES[:4], *TARGET]


def giant(folder: Path) -> Arguments:
    """1,000,000 rows, half of them in one group"""
    author = pl.when(pl.col("id") % 2 == 0).then(pl.lit("admin")).otherwise("author")
    return [saved(folder, rows_of(0, ROWS, ROWS // 20).with_columns(author=author)), *ROLES[:4], *TARGET]


def graph(folder: Path) -> Arguments:
    """1,000,000 nodes and 10,000,000 edges"""
    left = RANDOM.integers(0, ROWS, 10 * ROWS)
    right = (left + RANDOM.geometric(0.001, len(left))) % ROWS
    pl.DataFrame({"source": left, "target": right}).write_csv(folder / "edges.csv")
    nodes = saved(folder, rows_of(0, ROWS, 1)["id", "x0", "x1", "x2", "x3"])
    return [nodes, "--id", "id", "--edges", folder / "edges.csv", *TARGET]


def embeddings(folder: Path) -> Arguments:
    """100,000 vectors of 384 numbers"""
    vectors = pl.DataFrame({"vector": RANDOM.standard_normal((100_000, 384), np.float32)})
    return [saved(folder, vectors, "data.parquet"), "--embedding", "vector", *TARGET]


def images(folder: Path) -> Arguments:
    """20,000 images"""
    names = [f"{number}.jpg" for number in range(20_000)]
    for name in names:
        Image.fromarray(RANDOM.integers(256, size=(12, 12, 3), dtype=np.uint8)).resize((256, 192)).save(folder / name)
    return [saved(folder, pl.DataFrame({"path": names})), "--image", "path", *TARGET]


SHAPES: list[Callable[[Path], Arguments]] = [wide, strings, documents, folds, shards, giant, graph, embeddings, images]


def commands(folder: Path, arguments: Arguments) -> dict[str, Arguments]:
    return {
        "audit": ["audit", *arguments],
        "with --html and --rows": [
            "audit",
            *arguments,
            "--html",
            folder / "report.html",
            "--rows",
            folder / "rows.csv",
        ],
        "split": ["split", *arguments, "-o", folder / "split.parquet", "--force"],
        "verify": ["verify", *arguments],
    }


if __name__ == "__main__":
    for shape in (each for each in SHAPES if each.__name__ in sys.argv[1:] or not sys.argv[1:]):
        print(shape.__doc__)
        with TemporaryDirectory() as scratch:
            for name, command in commands(Path(scratch), shape(Path(scratch))).items():
                print(f"  {name:24}{cost_of([LEAKCHECK, *command])}", flush=True)
