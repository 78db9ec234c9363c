"""Edges, places, vectors and images: ordinary data, against data of the same size in which everything is linked.

usage: python -m benchmarks.links [edges|places|vectors|images ...]
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from PIL import Image

from benchmarks.timing import LEAKCHECK, cost_of

RANDOM = np.random.default_rng(0)
Cases = Iterator[tuple[str, list[object]]]  # the first case of each size is the ordinary one


def written(path: Path, **columns: object) -> Path:
    frame = pl.DataFrame(columns)
    frame = frame.with_columns(split=pl.Series(["train", "test"]).gather((RANDOM.random(frame.height) < 0.2) * 1))
    frame.write_parquet(path) if path.suffix == ".parquet" else frame.write_csv(path)
    return path


def edges(folder: Path) -> Cases:
    path, options = folder / "edges.csv", ["--select", "edge-overlap", "--link", "a,b"]
    a, b = RANDOM.integers(1_000_000, size=(2, 10_000_000))
    yield "10,000,000 edges", [written(path, a=a, b=b), *options]
    yield "10,000,000 edges, 50 relations", [written(path, a=a, b=b, r=(a + b) % 50), *options, "--relation", "r"]
    a, b = a[:1_000_000], b[:1_000_000]
    yield "1,000,000 edges", [written(path, a=a, b=b), *options]
    yield "1,000,000 edges, on one node", [written(path, a=a * 0, b=b), *options]
    yield "1,000,000 edges, all the same", [written(path, a=a % 2, b=1 - a % 2), *options]


def places(folder: Path) -> Cases:
    path, options = folder / "places.csv", ["--select", "spatial-neighbours", "--coords", "lat,lon", "--radius", "5km"]
    for count in (100_000, 1_000_000):
        for name, spread in (("", 30), (", within 100 m", 0.0003), (", all the same", 0)):
            lat, lon = 45 + RANDOM.uniform(-spread, spread, (2, count))
            yield f"{count:,} places{name}", [written(path, lat=lat, lon=lon), *options]


def vectors(folder: Path) -> Cases:
    options = ["--select", "similar-embeddings", "--embedding"]
    rows, array = written(folder / "rows.csv", row=np.arange(100_000)), folder / "vectors.npy"
    noise = RANDOM.standard_normal((100_000, 384), np.float32)
    for name, values in {
        "": noise,
        ", all the same": noise * 0 + 1,
        ", all near": 1 + noise / 20,
        ", 100 crowds": noise[np.arange(100_000) % 100] + noise / 20,
        ", strangers at cosine 0.8": 1 + noise / 2,
    }.items():
        np.save(array, values)
        yield f"100,000 vectors{name}", [rows, *options, array]
    yield "100,000 vectors, in Parquet", [written(folder / "vectors.parquet", v=noise), *options, "v"]
    texts = "[" + pl.Series(noise).arr.to_list().cast(pl.List(pl.String)).list.join(", ") + "]"
    yield "100,000 vectors, in CSV", [written(folder / "vectors.csv", v=texts), *options, "v"]


def images(folder: Path) -> Cases:
    def blotches(_: int) -> Image.Image:
        return Image.fromarray(RANDOM.integers(256, size=(12, 12, 3), dtype=np.uint8)).resize((256, 192))

    def saved(name: str, count: int, make: Callable[[int], Image.Image]) -> list[object]:
        for number in range(count):
            path = folder / name / ("train" if number % 5 else "test") / f"class{number % 7}" / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            make(number).save(path)
        return [folder / name, "--select", "duplicate-images"]

    one = blotches(0)
    scene = np.asarray(one.convert("L"))
    grain = RANDOM.normal(0, 6, (1000, 1000))

    def scan(number: int) -> Image.Image:
        top, left = divmod(3 * number, 700)
        return Image.fromarray((scene + grain[3 * top :, left:][:192, :256]).clip(0, 255).astype(np.uint8))

    yield "20,000 images", saved("ordinary", 20_000, blotches)
    yield "20,000 images, all the same", saved("same", 20_000, lambda _: one)
    yield "20,000 images, all look-alikes", saved("alike", 20_000, scan)
    yield "100,000 images", saved("many", 100_000, blotches)
    yield "100,000 images, all the same", saved("many-same", 100_000, lambda _: one)


def main(*names: str) -> None:
    for cases in (edges, places, vectors, images):
        if names and cases.__name__ not in names:
            continue
        ordinary: dict[str, float] = {}
        with TemporaryDirectory() as folder:
            for name, arguments in cases(Path(folder)):
                cost = cost_of([LEAKCHECK, "audit", *arguments])
                ratio = cost.cpu_seconds / ordinary.setdefault(name.partition(", ")[0], cost.cpu_seconds)
                print(
                    f"{name:44}{ratio:4.1f}x ordinary: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s", flush=True
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
