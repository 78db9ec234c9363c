"""Generated tables, and the audit of one split."""

import numpy as np
import pandas as pd

import leakcheck


def measurements(rows=1_000, columns=6, seed=0):
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(rows, columns)) * 3.0 ** np.arange(columns)
    return pd.DataFrame(numbers.round(4)).add_prefix("x").assign(kind=random.choice(["oak", "ash", "elm"], rows))


def survey(rows=3_000, questions=8, seed=0):
    """Answers from 1 to 5 that hang together."""
    random = np.random.default_rng(seed)
    answers = 3 + random.normal(size=(rows, 1)) + random.normal(0, 0.7, (rows, questions))
    return pd.DataFrame(answers.round().clip(1, 5)).add_prefix("q")


def every_fifth(table):
    return np.arange(len(table)) % 5 == 4


def last(count, table):
    return np.arange(len(table)) >= len(table) - count


def audited(rule, table, is_test=None, **options):
    """The rule's finding, or None. Its matches number the rows as the table does."""
    is_test = every_fifth(table) if is_test is None else is_test
    report = leakcheck.audit(table.assign(split=np.where(is_test, "test", "train")), select=[rule], **options)
    assert not report.to_dict()["skipped"]
    assert len(report.findings) <= 1
    return next(iter(report.findings), None)
