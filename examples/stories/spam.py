"""Spam is duplicated to balance the classes, given fresh IDs, and then split."""

import numpy as np
import polars as pl

from examples.story import Story, shuffled, split_by

MESSAGES, SPAM_SHARE, COPIES = 1200, 0.2, 4


def make(random: np.random.Generator) -> dict[str, pl.DataFrame]:
    is_spam = random.random(MESSAGES) < SPAM_SHARE
    table = pl.DataFrame(
        {
            "characters": random.lognormal(5.5 + 0.3 * is_spam, 0.7).astype(int),
            "links": random.poisson(0.8 + 0.7 * is_spam),
            "capital_rate": random.beta(2 + 0.8 * is_spam, 20).round(4),
            "digit_rate": random.beta(1.5 + 0.6 * is_spam, 30).round(4),
            "sender_days": random.lognormal(6 - 0.5 * is_spam, 1).astype(int),
            "label": np.where(is_spam, "spam", "ham"),
        }
    )
    oversampled = table[random.permutation(np.repeat(np.arange(MESSAGES), np.where(is_spam, COPIES, 1)))]
    forms = {"leaky.csv": oversampled, "fixed.csv": table}
    return {name: split_by(rows.with_row_index("id", 1), shuffled(random, len(rows))) for name, rows in forms.items()}


STORY = Story(
    name="spam",
    flags="--target label",
    rule="duplicate-rows",
    make=make,
)
