"""Ways in which a row is copied without staying equal. Each takes the table, the rows to copy and a generator."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.real_tables import measured_columns


def jittered(table, copies, random, size=0.01):
    for name in measured_columns(table):
        copies[name] = copies[name] + random.normal(0, size * table[name].std(), len(copies))
    return copies


def rounded(table, copies, random):
    """To the power of ten that lies between a hundredth and a tenth of each column's deviation."""
    for name in measured_columns(table):
        copies[name] = copies[name].round(1 - int(np.floor(np.log10(table[name].std()))))
    return copies


def as_float32(table, copies, random):
    return copies.astype(dict.fromkeys(measured_columns(table), "float32")).astype(
        dict.fromkeys(measured_columns(table), "float64")
    )


def recased(table, copies, random):
    for name in table.select_dtypes(exclude=["number", "bool"]):
        copies[name] = copies[name].map(lambda value: value.swapcase() if isinstance(value, str) else value)
    return copies


def edited(table, copies, random, blank=False, columns=None):
    """One cell of each copy takes another row's value, or is blanked."""
    names = measured_columns(table)[:columns]
    chosen = random.choice(names, len(copies))
    for name in names:
        others = np.nan if blank else random.choice(table[name].to_numpy(float), len(copies))
        copies[name] = np.where(chosen == name, others, copies[name])
    return copies


def interpolated(table, copies, random):
    """As SMOTE does, taking the copied rows for the rare class."""
    names = list(table.select_dtypes("number"))
    points = copies[names].to_numpy(float)
    filled = np.nan_to_num(points)
    nearest = np.argsort(((filled[:, None] - filled) ** 2).sum(axis=2), axis=1)[:, 1:6]
    towards = nearest[np.arange(len(points)), random.integers(nearest.shape[1], size=len(points))]
    copies[names] = points + random.random((len(points), 1)) * (points[towards] - points)
    return copies


DISGUISES = {
    "rounded": rounded,
    "float32": as_float32,
    "jittered 0.1%": partial(jittered, size=0.001),
    "jittered 1%": jittered,
    "jittered 3%": partial(jittered, size=0.03),
    "recased": recased,
    "cell changed": edited,
    "one column changed": partial(edited, columns=1),
    "cell blanked": partial(edited, blank=True),
    "interpolated": interpolated,
}


def with_copies(table, disguise, share=0.1, times=1, seed=0):
    """The table, then `times` disguised copies of a share of its rows."""
    random = np.random.default_rng(seed)
    originals = table.sample(frac=share, random_state=seed)
    return pd.concat([table, *(disguise(table, originals.copy(), random) for _ in range(times))], ignore_index=True)
