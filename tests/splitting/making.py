"""Data with every kind of constraint, and the checks that each split must pass."""

import numpy as np
import polars as pl

import leakcheck
from leakcheck.rules.registry import rule_named

MENDED = ("duplicates", "groups", "time", "graph", "splits")


def table(rows=600, groups=60, seed=0, classes=2, days=200):
    random = np.random.default_rng(seed)
    day = random.integers(days, size=rows)
    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "author": random.integers(groups, size=rows),
            "item": random.integers(max(rows // 3, 2), size=rows),
            "day": day,
            "end": day + random.integers(4, size=rows),
            "a": random.normal(size=rows),
            "b": random.normal(size=rows),
            "y": random.integers(classes, size=rows),
        }
    )


def communities(count=8, size=50, seed=0):
    """Nodes, and edges that are dense within communities and join them in a ring."""
    random = np.random.default_rng(seed)
    inside = random.integers(size, size=(count, 6 * size, 2)) + (np.arange(count) * size)[:, None, None]
    ring = [(number * size, (number + 1) % count * size + 1) for number in range(count)]
    edges = np.vstack([inside.reshape(-1, 2), ring])
    return table(count * size, seed=seed), pl.DataFrame(edges, schema=["left", "right"], orient="row")


def leaks(data, **roles):
    """The audit's link, time and assignment errors, and any tie in time."""
    report = leakcheck.audit(data, select=list(MENDED), **roles)
    return [
        finding.message
        for finding in report.findings
        if (finding.severity == "error" or finding.rule == "temporal-overlap")
        and rule_named(finding.rule).family in MENDED
    ]


def shares(frame, column="split"):
    kept = frame.filter(pl.col(column).cast(pl.String) != "dropped")
    return dict(kept[column].value_counts(normalize=True).rows())


def dropped(frame, column="split"):
    return (frame[column].cast(pl.String) == "dropped").sum()
