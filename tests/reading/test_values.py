from datetime import datetime, timedelta

import polars as pl
import pytest

import leakcheck
from tests.reading.helpers import read, refusal

MANY = [f"{row}.25" for row in range(20_000)]


def column(cells, separator=",", beside="k"):
    return f"x{separator}other\n" + "".join(f'"{cell}"{separator}{beside}\n' for cell in cells)


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *[
            (cell, 1234.5)
            for cell in ("1,234.5", "1.234,5", "1 234,5", "1'234.5", "$1,234.50", "1.234,50 €", "1,2345E3")
        ],
        *[(cell, -5) for cell in ("\u22125", "(5)", "5-", "-$5", "($5.00)")],
        ("12,34,567", 1234567),
        ("1.234.567", 1234567),
        ("\uff11\uff12", 12),
        ("7%", 0.07),
        *[(cell, None) for cell in ("", " NA", "n/a", "?", "-", "NULL", "None", "#DIV/0!", "NaN")],
    ],
)
def test_spellings_of_a_number(write, cell, number):
    assert read(write("d.csv", column([cell, "3"])))["x"] == [number, 3]


@pytest.mark.parametrize(
    ("cells", "separator", "beside", "number", "is_stated"),
    [
        (["1,234", "5"], ",", "k", 1234, True),
        (["1,234", "5"], ";", "k", 1.234, True),
        (["1,234", "5"], "\t", "k", 1234, True),
        (["1,234", "0,5"], ",", "k", 1.234, False),
        (["1,234", "1,000,000"], ";", "k", 1234, False),
        (["1,234", "2,345"], "\t", "0,5", 1.234, True),
        (["1,234", "2,345"], ";", "0.5", 1234, True),
        (["1.234", "2.345"], ";", "0,5", 1234, True),
        (["1.234", "999"], ";", "k", 1234, True),
        (["1.234", "0.5"], ";", "0,5", 1.234, False),
        (["1.234", "999"], ",", '"0,5"', 1.234, False),
        (["1,234", *["5"] * 20_000, "0,5"], "\t", "k", 1.234, False),
        (["1.234", *["5"] * 20_000, "0.5"], ";", "k", 1.234, False),
    ],
)
def test_a_mark_before_three_digits(write, cells, separator, beside, number, is_stated):
    table = read(write("d.csv", column(cells, separator, beside)), memory="1KB")
    assert table["x"][0] == number
    assert ("--decimal" in table.assumed) == is_stated
    assert "234" not in table.assumed


def test_a_blind_guess_is_refused_where_files_could_disagree(write):
    files = [write("train.tsv", column(["1,234"], "\t")), write("test.csv", column(["1234"]))]
    assert "--decimal" in refusal(files)
    assert read(files, decimal="point")["x"] == [1234, 1234]
    assert read(files, decimal="comma")["x"] == [1.234, 1234]


def test_each_file_keeps_its_own_marks(write):
    files = [write("train.csv", column(["1,234", "2.5"])), write("test.csv", column(["1.234", "2,5"], ";"))]
    assert read(files)["x"] == [1234, 2.5, 1234, 2.5]


@pytest.mark.parametrize("cells", [["oops", *MANY], [*MANY, "oops"]])
def test_a_stray_word_among_measurements_is_blank_and_stated(write, cells):
    table = read(write("d.csv", column(cells)))
    assert table["x"] == [None if cell == "oops" else float(cell) for cell in cells]
    assert "1 cell with no number" in table.assumed
    assert "oops" not in table.assumed


@pytest.mark.parametrize("before", [["2"], [*MANY, *["low"] * 500]])
def test_numbers_among_words_match_however_they_are_spelled(write, before):
    table = read([write("train.csv", column([*before, "oops", "1.50"])), write("test.csv", column(["1.5", "007"]))])
    assert table["x"][-4:] == ["oops", "1.5", "1.5", "007"]


def test_long_ids_that_come_late_lose_no_digit(write):
    cells = [*map(str, range(20_000)), "9007199254740993", "9007199254740992"]
    assert read(write("d.csv", column(cells)))["x"] == cells


def test_single_precision_matches_double(write):
    frames = {"train": pl.DataFrame({"x": pl.Series([0.1], dtype=pl.Float32)}), "test": pl.DataFrame({"x": [0.1]})}
    table = read(frames)
    assert table.frame["x"].n_unique() == 1
    assert "precision" in table.assumed


def test_a_date_is_the_same_group_as_its_spelling(write):
    frames = {"train": pl.DataFrame({"day": [datetime(2024, 1, 2)]}), "test": write("d.csv", "day\n2024-01-02\n")}
    assert read(frames, group="day")["day"] == ["2024-01-02"] * 2


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2024-01-31",
            "2024/1/31",
            "31/01/2024",
            "1/31/24",
            "31.01.2024",
            "31-Jan-24",
            "31JAN2024",
            "31 January 2024",
        ),
        *("Jan 31, 2024", "Jan. 31st, 2024", "2024年1月31日", "2024-01-31T02:00:00+02:00", "1/31/2024 12:00 AM"),
        *("Wed, 31 Jan 2024 00:00:00 GMT", "Wed Jan 31 00:00:00 +0000 2024", "20240131T000000Z"),
    ],
)
def test_spellings_of_a_date(write, cell):
    table = read(write("d.csv", column(["2024-02-01", cell])), time="x")
    assert table["x"] == [datetime(2024, 2, 1), datetime(2024, 1, 31)]


def test_quarters(write):
    assert read(write("d.csv", column(["2024Q1", "Q4 2024"])))["x"] == [datetime(2024, 1, 1), datetime(2024, 10, 1)]


def test_day_and_month_are_asked_for_only_where_the_reading_matters(write):
    write("monthly.csv", column(["01/02/2024", "01/03/2024"]))
    assert "read day first" in read("monthly.csv", time="x").assumed
    assert "--time-format" in refusal("monthly.csv", time="x", gap="7d")
    write("d.csv", column(["01/06/2024", "03/01/2024"]))
    assert "--time-format" in refusal("d.csv", time="x")
    assert read("d.csv", time="x", time_format="%m/%d/%Y")["x"][0] == datetime(2024, 1, 6)


def test_a_late_value_or_another_column_settles_the_month(write):
    late = read(write("d.csv", column([*["01/06/2024"] * 9000, "01/13/2024"])), time="x")
    beside = read(write("e.csv", column(["01/06/2024"], beside="12/31/2024")), time="x")
    assert late["x"][0] == beside["x"][0] == datetime(2024, 1, 6)
    assert not late.assumed + beside.assumed


DAYS = [datetime(2024, 1, 1) + timedelta(day) for day in range(300)]


@pytest.mark.parametrize("at", [0, 250])
@pytest.mark.parametrize(
    ("spelling", "stray"),
    [("%F", "oops"), ("%F", "0000-00-00"), ("%d/%m/%Y", "30/02/2024"), ("%m/%d/%Y", "oops"), ("%a, %d %b %Y", "17")],
)
def test_a_stray_among_dates_is_blank_and_stated(write, spelling, stray, at):
    cells = [f"{day:{spelling}}" for day in DAYS]
    table = read(write("d.csv", column([*cells[:at], stray, *cells[at:]])))
    assert table["x"] == [*DAYS[:at], None, *DAYS[at:]]
    assert table.assumed == "Taken as blank: 1 cell with no date among the dates in x."


def test_a_late_date_with_the_month_first_is_no_stray(write):
    cells = ["oops", *["01/06/2024"] * 300]
    assert "read day first" in read(write("d.csv", column(cells))).assumed
    assert read(write("e.csv", column(cells, beside="12/31/2024")))["x"][1] == datetime(2024, 1, 6)
    late = read(write("f.csv", column([*cells, "01/13/2024"])))
    assert late["x"][-2:] == [datetime(2024, 1, 6), datetime(2024, 1, 13)]


@pytest.mark.parametrize("at", [0, 250])
def test_dates_among_many_words_are_text_and_stated(write, at):
    cells = [f"{day:%F}" for day in DAYS]
    cells[at:at] = ["never"] * 20
    table = read(write("d.csv", column(cells)))
    assert table["x"] == cells
    assert "not checked as dates" in table.assumed


def test_a_stray_hides_no_future_feature(write):
    rows = "".join(f"{day:%F},{day + timedelta(3):%F}\n" for day in DAYS[:30])
    write("d.csv", f"ordered,refunded\n2023-12-31,pending\n{rows}")
    assert leakcheck.audit("d.csv", time="ordered", select="future-feature").findings


@pytest.mark.parametrize("code", ["INV-{}", "{}-44-55", "Room {}"])
def test_codes_are_not_taken_for_dates(write, code):
    cells = [code.format(number) for number in range(2000, 2030)]
    table = read(write("d.csv", column(cells)))
    assert (table["x"], table.assumed) == (cells, "")
