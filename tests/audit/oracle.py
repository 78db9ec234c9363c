"""What the overlap rules should find, by comparing every row with every other. Rows are dicts."""

from itertools import combinations

ORDER = ["train", "validation", "test"]


def comparisons(rows):
    sides = {name: [row for row in rows if row["split"] == name] for name in ORDER}
    return [
        (first, second, sides[first], sides[second])
        for first, second in combinations(ORDER, 2)
        if sides[first] and sides[second]
    ]


def equal_rows(train, held_out, features):
    def is_equal(one, other):
        return all(one[name] == other[name] for name in features) and any(one[name] is not None for name in features)

    return [row for row in held_out if any(is_equal(row, other) for other in train)]


def shared_group(train, held_out):
    return [
        row
        for row in held_out
        if row["author"] is not None and any(row["author"] == other["author"] for other in train)
    ]


def late_rows(train, held_out):
    return [
        row
        for row in train
        if row["day"] is not None and any(other["day"] is not None and row["day"] >= other["day"] for other in held_out)
    ]


def embargoed_rows(train, held_out, gap):
    start = min(row["day"] for row in held_out if row["day"] is not None)
    return [row for row in train if row["day"] is not None and start - gap < row["day"] < start]


def neighboured_rows(train, held_out, edges, hops):
    reached = {row["name"] for row in train}
    for _ in range(hops):
        reached |= {b for one, other in edges for a, b in ((one, other), (other, one)) if a in reached}
    return [row for row in held_out if row["name"] in reached]
