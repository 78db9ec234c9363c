import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from leakcheck.errors import InputError
from tests.links.support import links_of, partners
from tests.support import only, run

RULE = "spatial-neighbours"
CENTRES = st.sampled_from([(0, 0), (48, 11), (-16.8, 180), (89.95, 0), (-90, 30)])


def kilometres(one, other):
    """The haversine distance from each place to each other."""
    (lat, lon), (other_lat, other_lon) = np.radians(one).T[:, :, None], np.radians(other).T[:, None, :]
    half = np.sin((lat - other_lat) / 2) ** 2 + np.cos(lat) * np.cos(other_lat) * np.sin((lon - other_lon) / 2) ** 2
    return 2 * 6371.0088 * np.arcsin(np.sqrt(half))


def scattered(centre, seed, count=300):
    places = centre + np.random.default_rng(seed).normal(0, 0.1, (count, 2))
    return np.column_stack([places[:, 0].clip(-90, 90), (places[:, 1] + 180) % 360 - 180])


def tables(train, test):
    sides = {"train": train, "test": test}
    return {name: pl.DataFrame(np.array(rows, float), ["lat", "lon"], orient="row") for name, rows in sides.items()}


def audit(train, test, radius="5km", **options):
    return leakcheck.audit(tables(train, test), coords="lat,lon", radius=radius, select=RULE, **options)


@given(CENTRES, st.integers(0, 99), st.sampled_from([0.2, 1, 5]), st.sampled_from([None, "1KB"]))
def test_partners_are_the_nearest_by_haversine(centre, seed, radius, memory):
    train, test = np.split(scattered(centre, seed), [200])
    apart = kilometres(test, train)
    found = partners(audit(train, test, f"{radius}km", memory=memory), RULE)
    assert set(found) == set(np.flatnonzero(apart.min(axis=1) <= radius))
    assert all(apart[row, partner] <= apart[row].min() + 1e-9 for row, partner in found.items())


@given(CENTRES, st.integers(0, 99), st.sampled_from([0.3, 2, 8]))
def test_cells_are_joined_exactly_where_two_of_their_places_are_near(centre, seed, radius):
    places = scattered(centre, seed)
    links, _ = links_of(tables(places[:200], places[200:]), RULE, coords="lat,lon", radius=f"{radius}km")
    is_near = kilometres(places, places) <= radius
    assert is_near[links.nodes[:, None] == links.nodes].all()
    expected = {frozenset(pair) for pair in links.nodes[np.argwhere(is_near)] if pair[0] != pair[1]}
    assert set(map(frozenset, zip(links.edges.left, links.edges.right, strict=True))) == expected


def test_a_finding_gives_the_distance_and_a_map_that_spans_the_date_line():
    finding = only(audit([(0, 179.99)], [(0, -179.99), (1, 178)]), RULE)
    assert (finding.rows, finding.examples[0].remark) == (1, "2.22 km apart")
    assert finding.examples[0].similarity == pytest.approx(1 - 2.224 / 5, abs=1e-3)
    assert [series.x for series in finding.charts[0].series] == [[179.99], [178], [180.01]]


@pytest.mark.parametrize(("one", "other"), [((90, 0), (90, 120)), ((5, -180), (5, 180)), ((5, -10), (5, 350))])
def test_one_place_in_two_spellings_is_no_distance_apart(one, other):
    assert only(audit([one], [other], "0m"), RULE).rows == 1


@pytest.mark.parametrize(("radius", "rows"), [("1112m", 1), ("1111 metres", 0), ("0.7 Miles", 1), ("30000km", 2)])
def test_units(radius, rows):
    assert len(partners(audit([(0, 0)], [(0, 0.01), (0, 180)], radius), RULE)) == rows


@pytest.mark.parametrize("radius", ["5", 5, "-1km", "5 parsecs"])
def test_a_radius_needs_a_known_unit(radius):
    with pytest.raises(InputError, match="--radius takes a distance"):
        audit([(0, 0)], [(1, 1)], radius)


@pytest.mark.parametrize("value", ["120.5", "-999", "north", "inf"])
def test_a_bad_coordinate_is_named(write, value):
    write("d.csv", f"lat,lon,split\n1,2,train\n,3,train\n{value},4,test\n")
    result = run("audit", "d.csv", "--coords", "lat,lon", "--radius", "1km")
    assert result.exit_code == 2
    assert f"d.csv:4: '{value}' in column 'lat' is not a latitude" in result.stderr


def test_a_row_with_no_place_is_named():
    finding = only(audit([(0, 0)], [(9, 9), (np.nan, 0)]), RULE)
    assert (finding.severity, finding.examples[0].subject.place.row) == ("warning", 1)
