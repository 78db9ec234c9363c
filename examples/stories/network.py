"""Members of a social network are split at random. Nearly all have friends in train, who behave as they do."""

import numpy as np
import polars as pl

from examples.story import Story, shuffled, split_by

CIRCLES, MEMBERS_EACH, FRIENDS_EACH = 100, 12, 3


def make(random: np.random.Generator) -> dict[str, pl.DataFrame]:
    circle = np.repeat(np.arange(CIRCLES), MEMBERS_EACH)
    names = np.array([f"m{each:04}" for each in random.permutation(len(circle))])
    leaning = random.integers(0, 2, CIRCLES)
    tastes = random.normal(0, 1, (CIRCLES, 4)) + np.outer(leaning, [0.6, -0.6, 0, 0])
    hours = (2 * np.exp(0.4 * (tastes[circle] + random.normal(0, 0.2, (len(circle), 4))))).round(2)
    table = pl.DataFrame(hours, schema=["news_hours", "games_hours", "music_hours", "sport_hours"])
    subscribes = leaning[circle] ^ (random.random(len(circle)) < 0.05)
    table = table.select(pl.Series("member", names), pl.all(), subscribes=subscribes)

    member = np.repeat(np.arange(len(circle)), FRIENDS_EACH)
    friend = circle[member] * MEMBERS_EACH + (member + random.integers(1, MEMBERS_EACH, len(member))) % MEMBERS_EACH
    return {
        "leaky.csv": split_by(table, shuffled(random, len(circle))).sort("member"),
        "fixed.csv": split_by(table, shuffled(random, CIRCLES)[circle]).sort("member"),
        "friends.csv": pl.DataFrame({"member": names[member], "friend": names[friend]}).unique().sort(pl.all()),
    }


STORY = Story(
    name="network",
    flags="--target subscribes --id member --edges examples/network/friends.csv",
    rule="graph-neighbours",
    make=make,
)
