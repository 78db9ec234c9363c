"""How often the interval of `verify` covers a known inflation, how often it cries wolf, and how long it takes.

usage: python -m benchmarks.verify coverage [RUNS [WORLD ...]]
       python -m benchmarks.verify time [ROWS ...]
"""

import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import leakcheck
from leakcheck.reference.models import MODELS, Shape

TEST_SHARE, ORACLE_RUNS, UNSEEN_GROUPS = 0.2, 150, 500


@dataclass(frozen=True)
class World:
    groups: int
    rows_each: int
    group_effect: float  # on the target; with none, groups overlap but carry no signal
    has_classes: bool = True
    row_noise: float = 0.25  # with none, a group's rows are copies, and are not declared
    columns: int = 4
    role: str = "group"  # what the column that numbers the groups is declared as

    def draw(self, random: np.random.Generator, groups: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        group = np.repeat(np.arange(groups), self.rows_each)
        features = random.normal(size=(groups, self.columns))[group]
        features += self.row_noise * random.normal(size=features.shape)
        if self.row_noise:
            features[:, 0] = random.normal(size=len(group))
        noise = 2 * self.row_noise * random.normal(size=len(group))
        outcome = features[:, 0] + self.group_effect * random.normal(size=groups)[group] + noise
        return group, features, (outcome > 0) * 1 if self.has_classes else outcome

    def table(self, seed: int) -> pl.DataFrame:
        random = np.random.default_rng(seed)
        group, features, target = self.draw(random, self.groups)
        split = np.where(random.permutation(len(group)) < TEST_SHARE * len(group), "test", "train")
        table = pl.DataFrame(features).with_columns(y=target, split=split)
        return table.with_columns(group=group) if self.row_noise else table

    def inflation(self) -> float:
        """By brute force: the mean score on held-out rows of known groups, less that on groups never seen."""
        random, gaps = np.random.default_rng(10**6), []
        for _ in range(ORACLE_RUNS if self.group_effect else 0):
            group, features, target = self.draw(random, self.groups)
            is_test = random.permutation(len(group)) < TEST_SHARE * len(group)
            is_kept = group >= TEST_SHARE * self.groups
            known = self._fit(features[~is_test], target[~is_test]).score(features[is_test], target[is_test])
            unseen = self._fit(features[is_kept], target[is_kept]).score(*self.draw(random, UNSEEN_GROUPS)[1:])
            gaps.append(known - unseen)
        return float(np.mean(gaps or [0.0]))

    def _fit(self, features: np.ndarray, target: np.ndarray):
        return MODELS["boosting"].make(Shape(2 * self.has_classes, len(target), 0)).fit(features, target)


WORLDS = {
    "groups": World(60, 10, 2.0),
    "few-groups": World(15, 40, 2.0),
    "regression": World(40, 15, 1.0, has_classes=False),
    "copies": World(300, 2, 1.0, row_noise=0.0),
    "no-signal": World(60, 10, 0.0),
    "no-signal-regression": World(20, 30, 0.0, has_classes=False),
    "no-drift": World(600, 1, 0.0, role="time"),
}


def coverage(runs: int, names: list[str]) -> None:
    for name in names or WORLDS:
        world = WORLDS[name]
        truth, covered, fired, estimates = world.inflation(), 0, 0, []
        for seed in range(runs):
            roles = {world.role: "group"} if world.row_noise else {}
            report = leakcheck.verify(world.table(seed), target="y", select="inflated-score", **roles)
            impact = report.to_dict()["impact"]
            covered += impact["interval"][0] <= truth <= impact["interval"][1]
            fired += bool(report.findings)
            estimates.append((impact["inflation"], (impact["interval"][1] - impact["interval"][0]) / 2))
        (mean, margin), spread = np.mean(estimates, axis=0), np.std(estimates, axis=0)[0]
        print(
            f"{name}: inflation {truth:.3f}, estimated {mean:.3f} (sd {spread:.3f}, margin {margin:.3f}); "
            f"covered in {covered} of {runs}; inflated-score in {fired}",
            flush=True,
        )


def timing(sizes: list[int]) -> None:
    for rows in sizes or (10_000, 1_000_000):
        with TemporaryDirectory() as folder:
            path = Path(folder, "data.csv")
            World(rows // 20, 20, 2.0, columns=18).table(0).write_csv(path, float_precision=4)
            before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
            command = [sys.executable, "-m", "leakcheck", "verify", str(path), "--target", "y", "--group", "group"]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode > 1:
                raise SystemExit(done.stderr)
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            print(f"{rows:,} rows: {time.perf_counter() - start:.1f} s, {cpu:.1f} s of CPU", flush=True)
            print(f"  {done.stdout.splitlines()[1]}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["time"]:
        timing([int(each) for each in sys.argv[2:]])
    else:
        coverage(int(sys.argv[2]) if sys.argv[2:] else 100, sys.argv[3:])
