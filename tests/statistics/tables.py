"""Seeded tables for the statistical rules."""

import numpy as np
import polars as pl

import leakcheck


def noise(rows=1_000, columns=3, seed=100):
    random = np.random.default_rng(seed)
    return pl.DataFrame({f"x{number}": random.normal(size=rows) for number in range(columns)})


def entities(count=100, rows=1_000, effect=1.0, seed=0):
    """Uneven entities, numbered in `who`, each with its own level of x0, x1 and x2."""
    random = np.random.default_rng(seed)
    who = random.integers(count, size=rows)
    table = noise(rows, seed=seed + 100)
    return table.with_columns(*(each + effect * random.normal(size=count)[who] for each in table), who=who)


def visits(count=30, times=8, seed=0):
    """Every entity on every visit. The visit matters far more than the entity."""
    random = np.random.default_rng(seed)
    who, visit = np.divmod(np.arange(count * times), times)
    return pl.DataFrame(
        {"who": who, "v": visit, "x": 5 * visit + random.normal(size=count)[who] + random.normal(size=len(who)) / 2}
    )


def at_random(table, seed=200):
    return held_out(table, np.random.default_rng(seed).random(len(table)) < 0.2)


def held_out(table, is_test):
    return table.with_columns(
        split=pl.when(is_test if isinstance(is_test, pl.Expr) else pl.Series(is_test))
        .then(pl.lit("test"))
        .otherwise(pl.lit("train"))
    )


def in_test(table, **changes):
    """With these columns replaced in the test rows."""
    is_test = pl.col("split") == "test"
    return table.with_columns(pl.when(is_test).then(new).otherwise(name).alias(name) for name, new in changes.items())


def found(rules, data, **options):
    report = leakcheck.audit(data, select=rules, **options)
    assert not [each for each in report.judgements.skipped if each.crashed]
    return report.findings


def columns_found(rules, data, **options):
    return [column for finding in found(rules, data, **options) for column in finding.columns]
