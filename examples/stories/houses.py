"""House sales are split at random across time, so the model knows each month's market from its other sales."""

import numpy as np
import polars as pl

from examples.story import Story, shuffled, split_by

SALES, DAYS = 1500, 1460


def make(random: np.random.Generator) -> dict[str, pl.DataFrame]:
    day = np.sort(random.integers(0, DAYS, SALES))
    # The rate says little about prices, but it tells a model which month a sale is from.
    rate = 2 + 3 * day / DAYS
    market = 0.25 * np.sin(2 * np.pi * day / 580)
    area, built = random.lognormal(4.6, 0.3, SALES), random.integers(1920, 2020, SALES)
    distance = random.gamma(3, 2, SALES)
    price = 3200 * area * np.exp(market + 0.002 * (built - 1970) - 0.03 * distance + random.normal(0, 0.06, SALES))
    table = pl.DataFrame(
        {
            "sold": np.datetime64("2020-01-01") + day,
            "area_m2": area.round(1),
            "built": built,
            "km_to_centre": distance.round(2),
            "interest_rate": rate.round(2),
            "price": price.round(-2).astype(int),
        }
    )
    return {"leaky.csv": split_by(table, shuffled(random, SALES)), "fixed.csv": split_by(table, day / DAYS)}


STORY = Story(
    name="houses",
    flags="--target price --time sold",
    rule="temporal-overlap",
    make=make,
)
