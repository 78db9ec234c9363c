import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import leakcheck
from tests.reading.helpers import read, refusal

PAIRS = {
    "mixed": (1, "a"),
    "huge": (2**200, 2**200 + 1),
    "decimal": (Decimal("1.5"), Decimal("1.25")),
    "fraction": (Fraction(1, 3), Fraction(2, 3)),
    "bytes": (b"\xff", b"\xfe"),
    "uuid": (uuid.UUID(int=1), uuid.UUID(int=2)),
    "lists": ([1], [1.5]),
    "words": (["a"], ["a", 1]),
    "dicts": ({"a": 1}, {"a": 1, "b": 2}),
    "sets": ({1}, {2}),
    "arrays": (np.zeros((2, 2)), np.ones((2, 2))),
    "times": (time(1), time(2)),
    "days": (date(2024, 1, 1), datetime(2024, 1, 1, 5)),
    "zones": (datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 2)),
    "spans": (timedelta(1), timedelta(2)),
    "surrogates": ("\ud800", "\ud801"),
}
PANDAS = {
    **{name: pd.Series([one, other, None], dtype=object) for name, (one, other) in PAIRS.items()},
    **{
        dtype: pd.Series([0, 1, None]).astype(dtype)
        for dtype in ("Int8", "UInt64", "Float32", "float16", "boolean", "string", "category", "Sparse[float]")
    },
    "period": pd.Series(["2024-01", "2024-02", None], dtype="period[M]"),
    "bins": pd.Series(pd.cut([1, 5, np.nan], [0, 2, 9])),
    "zoned": pd.Series(pd.to_datetime(["2024-01-01T00:00+05:30", "2024-01-02T00:00+05:30", None])),
    "seconds": pd.Series([1, 2, None], dtype="timedelta64[s]"),
    "complex": pd.Series([1j, 2j, None], dtype=complex),
    "arrow lists": pd.Series([[1], [2], None], dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
}
ARROW = {
    "dictionary": pa.array([1, 2, None]).dictionary_encode(),
    "decimal256": pa.array([1, 2, None], pa.decimal256(50, 2)),
    "map": pa.array([[("a", 1)], [("a", 2)], None], pa.map_(pa.string(), pa.int8())),
    "struct": pa.array([{"a": b"1"}, {"a": b"2"}, None]),
    "uuid": pa.array([b"a" * 16, b"b" * 16, None], pa.uuid()),
    "date64": pa.array([date(2024, 1, 1), date(2024, 1, 2), None], pa.date64()),
    "runs": pa.RunEndEncodedArray.from_arrays([1, 2, 3], [1, 2, None]),
}
POLARS = {
    **{str(dtype): pl.Series([1, 2, None]).cast(dtype) for dtype in (pl.Int128, pl.Decimal(9, 2), pl.Time, pl.Float16)},
    "enum": pl.Series(["a", "b", None], dtype=pl.Enum(["a", "b"])),
    "array": pl.Series([[1], [2], None], dtype=pl.Array(pl.Int8, 1)),
    "object": pl.Series([Fraction(1, 2), Fraction(1, 3), None], dtype=pl.Object),
    "categories in lists": pl.Series([["a"], ["b"], None], dtype=pl.List(pl.Categorical)),
}
NUMPY = {
    "masked": np.ma.array([1, 2, 3], mask=[0, 0, 1]),
    "bytes": np.array([b"a", b"\xff", b""]),
    "months": np.array(["2024-01", "2024-02", "NaT"], "M8[M]"),
    "long": np.array([1, 2, np.nan], np.longdouble),
    "big-endian": np.array([1, 2, np.nan], ">f4"),
    "strings": np.array(["a", "b", ""], np.dtypes.StringDType()),
}
TABLES = {
    **{f"pandas {name}": values.to_frame("x") for name, values in PANDAS.items()},
    **{f"arrow {name}": pa.table({"x": values}) for name, values in ARROW.items()},
    **{f"polars {name}": values.to_frame("x") for name, values in POLARS.items()},
    **{f"numpy {name}": values for name, values in NUMPY.items()},
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_odd_types_keep_equal_values_equal_and_others_apart(table):
    data = {"train": table, "test": table}
    values = read(data).frame.to_series().to_list()
    assert values[:3] == values[3:]
    assert None not in values[:2]
    assert values[0] != values[1]
    assert values[2] is None
    assert leakcheck.audit(data, group=0, select="groups").rows("group-overlap").shape[0] == 2


@pytest.mark.parametrize("thing", [7, object(), np.float64(1), [{"a": 1}, 2], pd.DataFrame(), np.zeros((3, 0))])
def test_what_is_no_table_is_refused(thing):
    assert "data" in refusal(thing)


def test_features_may_have_a_column_named_y():
    points, labels = pl.DataFrame({"x": range(60), "y": range(60, 120)}), np.arange(60) % 2
    table = read({"train": (points, labels), "test": (points, labels)})
    assert (table["y"][:60], table["(y)"][:60]) == (points["y"].to_list(), labels.tolist())


def test_labels_that_were_left_among_the_features_are_found():
    features = pl.DataFrame({"x": range(200), "y": np.arange(200) % 2})
    splits = {"train": (features[:150], features["y"][:150]), "test": (features[150:], features["y"][150:])}
    assert [finding.columns for finding in leakcheck.audit(splits, select="target-proxy").findings] == [("y",)]
