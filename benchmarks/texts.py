"""A whole audit of texts of 30 to 120 words, against a MinHash pipeline on rensa, and on texts that are much alike.

usage: python -m benchmarks.texts [TEXTS]      (needs rensa, and the peers' scripts in LEAKCHECK_PEERS)
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.timing import LEAKCHECK, PEERS, in_turn

VOCABULARY = 50_000
COPIED = 0.02
BATCH = 100_000


def prose(count: int, seed: int = 0) -> list[str]:
    """Made-up words, as unequal in frequency as real ones."""
    spelling, random = np.random.default_rng(0), np.random.default_rng(seed)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    lengths = np.maximum(np.log(np.arange(VOCABULARY) + 8) * spelling.uniform(0.5, 1.2, VOCABULARY), 1).astype(int)
    vocabulary = pl.Series(["".join(spelling.choice(letters, length)) for length in lengths])
    owners = np.repeat(np.arange(count), random.integers(30, 121, count))
    ranks = (VOCABULARY ** random.random(len(owners))).astype(int) - 1
    words = pl.DataFrame({"text": owners, "word": vocabulary.gather(ranks)})
    return words.group_by("text", maintain_order=True).agg(pl.col("word").str.join(" "))["word"].to_list()


def edited(text: str, random: np.random.Generator, edits: int) -> str:
    words = text.split()
    for position in random.integers(0, len(words), edits):
        words[position] = f"edit{random.integers(10**6)}"
    return " ".join(words)


def ordinary(count: int, random: np.random.Generator, seed: int = 0) -> list[str]:
    texts = prose(count, seed)
    for copy, source in random.integers(0, count, (int(COPIED * count), 2)):
        texts[copy] = edited(texts[source], random, random.integers(4))
    return texts


def identical(count: int, random: np.random.Generator) -> list[str]:
    return [_passage(75)] * count


def nearly_identical(count: int, random: np.random.Generator) -> list[str]:
    passage = _passage(75)
    return [edited(passage, random, 1) for _ in range(count)]


def five_templates(count: int, random: np.random.Generator) -> list[str]:
    templates = [_passage(50, seed) for seed in range(1, 6)]
    return [f"{templates[random.integers(5)]} {' '.join(text.split()[:20])}" for text in prose(count)]


def _passage(words: int, seed: int = 1) -> str:
    return " ".join(" ".join(prose(4, seed)).split()[:words])


def write(path: Path, make: Callable[[int, np.random.Generator], list[str]], count: int) -> None:
    _with_split(make(count, np.random.default_rng(1))).write_csv(path)


def write_many(path: Path, count: int) -> None:
    """Ordinary texts, more than fit in memory."""
    with path.open("wb") as file:
        for first in range(0, count, BATCH):
            _with_split(ordinary(min(BATCH, count - first), np.random.default_rng(first), first)).write_csv(
                file, include_header=not first
            )


def _with_split(texts: list[str]) -> pl.DataFrame:
    return pl.DataFrame({"text": texts, "split": np.where(np.arange(len(texts)) % 5 == 4, "test", "train")})


def main(count: int = 200_000) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "texts.csv")
        audit = [LEAKCHECK, "audit", path, "--text", "text"]
        write(path, ordinary, count)
        same_check = [*audit, "--select", "duplicate-text"]
        ours, alone, theirs = in_turn(audit, same_check, [sys.executable, PEERS / "with_rensa.py", path])
        print(f"{count:,} texts\n{'with rensa':17} {theirs}")
        for name, cost in (("the same check", alone), ("whole audit", ours)):
            print(f"{name:17} {cost}, {theirs.seconds / cost.seconds:.2f}x", flush=True)
        for make in (identical, nearly_identical, five_templates):
            write(path, make, count)
            (cost,) = in_turn(audit, turns=1)
            print(f"{make.__name__:17} {cost}, {cost.seconds / ours.seconds:.1f} times the ordinary", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
