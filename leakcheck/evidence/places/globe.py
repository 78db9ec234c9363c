"""Places as points on the unit sphere, where straight lines rank as great circles do, even at the poles."""

import math
import re

import numpy as np
import polars as pl

from leakcheck.arrays import Floats
from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import NUMBER, Kind
from leakcheck.data.values import stated
from leakcheck.errors import InputError, NotChecked
from leakcheck.evidence.sharing import shared

EARTH_RADIUS = 6_371_008.8  # the mean, in metres
ROUNDING = 1e-13  # under a micrometre; keeps a place at exactly the radius within it
METRES = {"m": 1.0, "km": 1000.0, "cm": 0.01, "mi": 1609.344, "ft": 0.3048, "nmi": 1852.0}
UNIT_NAMES = {"metre": "m", "meter": "m", "kilometre": "km", "kilometer": "km", "mile": "mi", "feet": "ft"}
RANGES = {"latitude": (-90, 90), "longitude": (-180, 360)}


def radius_of(data: Dataset) -> float:
    """In metres."""
    if not data.columns.coords:
        raise NotChecked("no --coords given")
    given = data.settings.radius
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([a-z]+?)s?", str(given).strip().lower())
    unit = UNIT_NAMES.get(match[2], match[2]) if match else ""
    if not match or unit not in METRES:
        raise InputError(f"--radius takes a distance with its unit, such as 5km, 200m or 3mi, not {given!r}")
    return float(match[1]) * METRES[unit]


def chord_of(metres: float) -> float:
    return 2 * math.sin(min(metres / EARTH_RADIUS, math.pi) / 2) + ROUNDING


def metres_of(chords: Floats) -> Floats:
    return np.asarray(2 * EARTH_RADIUS * np.arcsin(np.minimum(chords / 2, 1)))


def show_distance(metres: float) -> str:
    number, unit = (metres / 1000, "km") if metres >= 1000 else (metres, "m")
    return f"{number:,.2f}".rstrip("0").removesuffix(".") + f" {unit}"


@shared
def degrees(data: Dataset) -> Floats:
    """Each row's latitude and longitude. NaN where one is blank."""
    return np.column_stack([_angles(data, name, what) for name, what in zip(data.columns.coords, RANGES, strict=True)])


def points_at(places: Floats) -> Floats:
    latitude, longitude = np.radians(places).T
    from_axis = np.cos(latitude)
    return np.column_stack([from_axis * np.cos(longitude), from_axis * np.sin(longitude), np.sin(latitude)])


def _angles(data: Dataset, name: str, what: str) -> Floats:
    if data.kinds[name] is Kind.NUMBER:
        angles = data.table.gather([name], pl.col(name)).to_numpy()
    else:
        angles = data.table.array([name], lambda chunk: _numbers_or_infinity(chunk[name]))
    least, most = RANGES[what]
    if len(bad := np.flatnonzero((angles < least) | (angles > most))):
        (excerpt,) = data.excerpts(bad[:1], [name])
        raise InputError(
            f"{excerpt.place}: {excerpt.cells[name]!r} in column {name!r} is not a {what} from {least} to {most}. "
            "Mend or blank it. --coords takes decimal degrees, the latitude first."
        )
    return angles


def _numbers_or_infinity(raw: pl.Series) -> Floats:
    return NUMBER.read(raw)[0].fill_null(math.inf).set(stated(raw).is_null(), None).to_numpy()
