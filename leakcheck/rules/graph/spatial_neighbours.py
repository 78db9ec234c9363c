from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.places.globe import degrees, radius_of, show_distance
from leakcheck.evidence.places.nearest import located, nearest_within
from leakcheck.randomness import spread_sample
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.finding import Finding, Matches, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT, about_rows
from leakcheck.rules.unchecked import require_some_checked, unchecked_rows

MAPPED_PLACES, MAPPED_PAIRS = 200, 100
FILL_COORDINATES = "Fill in the coordinates, or drop these rows."


@rule("graph")
def spatial_neighbours(data: Dataset) -> Iterator[Finding]:
    """Held-out places within `--radius` of a training place.

    ## Why it matters
    Near places are alike, so a model can copy the label from next door. The score then says little about a region
    that the model has not seen.

    ## Example
    Soil samples are taken every 50 m in a few fields, and split at random. Each test sample lies among training ones.

    ## How to fix it
    Hold out whole areas, and drop the rows in a buffer around them. Set the radius to the distance at which the
    targets of two places stop being alike.

    ## Method
    Every held-out row is matched with its nearest training place, by great-circle distance on a sphere of radius
    6,371.0088 km. The search is exact, at the poles and across the date line too. Similarity falls from 1 at the same
    place to 0 at the radius.

    Coordinates are decimal degrees, and longitudes may run from -180 or up to 360. Any other value stops the audit,
    with its line. Rows with a blank coordinate get a warning. The radius takes `m`, `km`, `cm`, `mi`, `ft` or `nmi`.
    """
    radius, places, columns = radius_of(data), degrees(data), data.columns.coords
    is_blank = np.isnan(places[:, 0] + places[:, 1])
    require_some_checked(data, is_blank, "both coordinates", FILL_COORDINATES, columns)
    for comparison in data.comparisons:
        if not (matches := nearest_within(places, radius, comparison)):
            continue
        assert matches.similarity is not None
        metres = (1 - matches.similarity) * radius
        median = float(np.median(metres))
        finding = about_rows(
            data,
            comparison,
            matches,
            Severity.ERROR,
            f"lies|lie within {show_distance(radius)} of a {comparison.train.name} place. "
            f"The median distance is {show_distance(median)}.",
            f"Hold out whole areas, with a buffer around them. {RESPLIT}",
            columns=columns,
            shown=data.columns.named_by("coords", "target"),
            charts=[_map(places, comparison, matches)],
            radius_metres=radius,
            median_metres=round(median, 2),
        )
        apart = zip(finding.examples, metres, strict=False)
        yield replace(
            finding, examples=tuple(replace(each, remark=f"{show_distance(gap)} apart") for each, gap in apart)
        )
    yield from unchecked_rows(data, is_blank, "has|have no place, and cannot be checked.", FILL_COORDINATES, columns)


def _map(places: Floats, comparison: Comparison, matches: Matches) -> Chart:
    assert matches.partners is not None
    train, held_out = comparison.names
    pairs = matches[spread_sample(len(matches), MAPPED_PAIRS)]
    clear = np.setdiff1d(comparison.held_out.rows, matches.rows, assume_unique=True)
    layers = {
        train: np.union1d(_some(places, comparison.train.rows), np.asarray(pairs.partners)),
        f"{held_out}, clear": _some(places, clear),
        f"{held_out}, near {train}": pairs.rows,
    }
    start = _western_edge(places[np.concatenate(list(layers.values())), 1])

    def xy(rows: Ints) -> tuple[list[float], list[float]]:
        return ((places[rows, 1] - start) % 360 + start).round(6).tolist(), places[rows, 0].tolist()

    return Chart(
        f"Where {train} and {held_out} lie",
        Axis("longitude"),
        Axis("latitude"),
        [Series(name, "points", *xy(rows)) for name, rows in layers.items() if len(rows)],
        segments=[
            ends
            for ends in zip(*xy(pairs.rows), *xy(np.asarray(pairs.partners)), strict=True)
            if abs(ends[0] - ends[2]) < 180  # the others leave the map at one side and come back at the other
        ],
    )


def _some(places: Floats, rows: Ints) -> Ints:
    return located(places, rows[spread_sample(len(rows), MAPPED_PLACES)])


def _western_edge(longitudes: Floats) -> int:
    """Places around the date line are drawn from 0 to 360, so that they stay together."""
    return 0 if np.ptp(longitudes % 360) + 1 < np.ptp((longitudes + 180) % 360) else -180
