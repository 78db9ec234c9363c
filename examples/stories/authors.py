"""Messages are split at random to predict the author's age. The model recognises each author's habits."""

import numpy as np
import polars as pl

from examples.story import Story, shuffled, split_by

AUTHORS, MESSAGES_EACH, DAYS = 150, 10, 730


def make(random: np.random.Generator) -> dict[str, pl.DataFrame]:
    age = random.integers(16, 71, AUTHORS)
    habits = random.normal(0, 1, (AUTHORS, 4)) + np.outer((age - 43) / 16, [0.5, -0.5, 0.2, 0])
    joined = shuffled(random, AUTHORS)
    # Each author writes for a few days, and the three waves of authors lie a month apart.
    first_day = (joined * DAYS).astype(int) + 30 * (joined >= 0.6) + 30 * (joined >= 0.8)
    author = np.repeat(np.arange(AUTHORS), MESSAGES_EACH)
    style = habits[author] + random.normal(0, 0.2, (len(author), 4))
    table = pl.DataFrame(
        {
            "author": [f"user{each:03}" for each in author],
            "date": np.datetime64("2023-01-01") + first_day[author] + random.integers(0, 20, len(author)),
            "word_length": (4.5 + 0.4 * style[:, 0]).round(2),
            "emoji_rate": (0.05 * np.exp(0.6 * style[:, 1])).round(4),
            "capital_rate": (0.04 * np.exp(0.4 * style[:, 2])).round(4),
            "words": (25 * np.exp(0.4 * style[:, 3])).astype(int),
            "age": age[author],
        }
    )
    forms = {"leaky.csv": shuffled(random, len(author)), "fixed.csv": joined[author]}
    return {name: split_by(table, position).sort("date", maintain_order=True) for name, position in forms.items()}


STORY = Story(
    name="authors",
    flags="--target age --group author --time date",
    rule="group-overlap",
    make=make,
)
