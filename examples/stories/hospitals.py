"""Some hospitals see far more pneumonia, and each has its own scanner. The model learns the hospital."""

import numpy as np
import polars as pl

from examples.story import Story, shuffled, split_by

HOSPITALS, SCANS_EACH = 40, 40


def make(random: np.random.Generator) -> dict[str, pl.DataFrame]:
    # Every other hospital is a chest clinic. Its scanner says nothing of that, but does tell it from the others.
    prevalence = np.where(np.arange(HOSPITALS) % 2, 0.85, 0.15)
    scanner = random.normal(0, 1, (HOSPITALS, 3))
    hospital = random.permutation(np.repeat(np.arange(HOSPITALS), SCANS_EACH))
    has_pneumonia = random.random(len(hospital)) < prevalence[hospital]
    artefacts = scanner[hospital] + random.normal(0, 0.12, (len(hospital), 3))
    table = pl.DataFrame(
        {
            "hospital": [f"H{each:02}" for each in hospital],
            "brightness": (120 + 12 * artefacts[:, 0]).round(1),
            "contrast": (45 + 6 * artefacts[:, 1]).round(1),
            "border_px": (30 + 5 * artefacts[:, 2]).round(1),
            "lung_opacity": random.normal(0.3 + 0.06 * has_pneumonia, 0.08).round(3),
            "pneumonia": has_pneumonia.astype(int),
        }
    )
    return {
        "leaky.csv": split_by(table, shuffled(random, len(hospital))),
        "fixed.csv": split_by(table, hospital / HOSPITALS),
    }


STORY = Story(
    name="hospitals",
    flags="--target pneumonia --group hospital --subgroup hospital",
    rule="site-shortcut",
    make=make,
    command="verify",
)
