"""Small tables with a known leak."""

import numpy as np
import polars as pl

import leakcheck


def patients(groups=40, rows_each=8, *, by_group=False, seed=0):
    """The label is a coin toss for each patient, whom the features identify: 1.0 as split, 0.5 leak-free."""
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(groups), rows_each)
    features = random.normal(size=(groups, 3))[patient] + random.normal(0, 0.02, (len(patient), 3))
    position = random.permutation(groups)[patient] / groups if by_group else random.random(len(patient))
    return pl.DataFrame(features, schema=["a", "b", "c"]).with_columns(
        patient=patient, y=random.permutation(groups)[patient] % 2, split=split_at(position)
    )


def independent(rows=400, columns="abcd", seed=0):
    """No leak. The label follows the first column, with noise."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, len(columns)))
    label = (features[:, 0] + random.normal(size=rows) > 0).astype(int)
    return pl.DataFrame(features, schema=list(columns)).with_columns(y=label, split=split_at(random.random(rows)))


def with_copies(table, count):
    return pl.concat([table, table.filter(split="train").head(count).with_columns(split=pl.lit("test"))])


def split_at(position):
    return np.where(position < 0.75, "train", "test")


def impact_of(table, **options):
    """With a quick model in the headline, and no other rule."""
    quick = {} if {"estimator", "predictions"} & set(options) else {"model": "knn"}
    return leakcheck.verify(table, **{"target": "y", "select": "inflated-score"} | quick | options).to_dict()["impact"]
