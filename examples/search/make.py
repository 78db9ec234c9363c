"""Search the same twenty models twice: choosing by validation, and choosing by test.

usage: python -m examples.search.make
"""

import csv
from itertools import product
from pathlib import Path

from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

HERE = Path(__file__).parent
COLUMNS = ["run", "depth", "leaf", "train_acc", "val_acc", "test_acc"]
SPLITS = {"train": slice(0, 600), "val": slice(600, 900), "test": slice(900, 1200)}


def search() -> list[dict[str, object]]:
    X, y = make_classification(1200, n_features=12, n_informative=6, class_sep=1.3, random_state=3)
    runs = []
    for number, (depth, leaf) in enumerate(product((3, 5, 7, 9, 12), (1, 3, 6, 12))):
        tree = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=leaf, random_state=0)
        tree.fit(X[SPLITS["train"]], y[SPLITS["train"]])
        scores = {f"{name}_acc": round(tree.score(X[rows], y[rows]), 4) for name, rows in SPLITS.items()}
        runs.append({"run": f"tree-{number:02}", "depth": depth, "leaf": leaf} | scores)
    return runs


def write(name: str, runs: list[dict[str, object]], kept: dict[str, object]) -> None:
    with (HERE / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows([*runs, kept | {"run": "final", "val_acc": ""}])


def main() -> None:
    runs = search()
    write("honest.csv", [run | {"test_acc": ""} for run in runs], max(runs, key=lambda run: run["val_acc"]))
    write("tuned-on-test.csv", runs, max(runs, key=lambda run: run["test_acc"]))


if __name__ == "__main__":
    main()
