"""Train comes from a general practice and test from a care home, so the score describes other patients."""

import numpy as np
import polars as pl

from examples.story import Story, shuffled, split_by

PATIENTS = 1500


def make(random: np.random.Generator) -> dict[str, pl.DataFrame]:
    position = np.arange(PATIENTS) / PATIENTS
    is_care_home = position >= 0.8
    age = np.where(is_care_home, random.normal(80, 6, PATIENTS), random.normal(48, 13, PATIENTS)).clip(18, 99)
    pressure = random.normal(105 + 0.45 * age, 12)
    bmi, glucose = random.normal(26, 4, PATIENTS), random.lognormal(1.7, 0.2, PATIENTS)
    risk = 0.04 * (age - 55) + 0.03 * (pressure - 130) + 0.1 * (bmi - 26) + 0.5 * (glucose - 5.6)
    table = pl.DataFrame(
        {
            "age": age.astype(int),
            "systolic": pressure.astype(int),
            "bmi": bmi.round(1),
            "glucose": glucose.round(2),
            "readmitted": (random.logistic(size=PATIENTS) < risk).astype(int),
        }
    )
    order = random.permutation(PATIENTS)
    return {
        "leaky.csv": split_by(table, position)[order],
        "fixed.csv": split_by(table[order], shuffled(random, PATIENTS)),
    }


STORY = Story(
    name="population",
    flags="--target readmitted",
    rule="feature-shift",
    make=make,
)
