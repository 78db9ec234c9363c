"""Refuses times that cannot be read, or that might be put in the wrong order."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.dates import DateDoubt
from leakcheck.data.schema import TIME_READING, Kind
from leakcheck.errors import InputError
from leakcheck.execution.table import ROW

YEARS = (1900, 2100)


def require_readable_times(data: Dataset, ambiguous_dates: Mapping[str, DateDoubt]) -> None:
    if data.clock is None:
        return
    for name in data.columns.named_by("time", "label_end"):
        if name in ambiguous_dates and _reading_matters(data, name, ambiguous_dates[name]):
            raise InputError(
                f"cannot tell the day from the month in column {name!r}, as in {ambiguous_dates[name].example!r}. "
                "Give --time-format, such as %d/%m/%Y or %m/%d/%Y."
            )
    for name in filter(None, (data.clock.columns[0], data.columns.label_end)):
        if data.kinds[name] not in (Kind.DATE, Kind.NUMBER):
            raise _unreadable(data, [name], _first_misfit(data, name))
    if data.settings.time_format and not data.clock.is_calendar:
        raise _unreadable(data, data.clock.columns, _first_misfit(data, data.clock.columns[0]))
    if not data.clock.is_calendar:
        _refuse_dates_that_sort_wrongly(data, data.clock.columns[0])
    is_lost = pl.col(data.clock.columns[0]).is_not_null() & data.clock.value.is_null()
    is_lost &= pl.all_horizontal(pl.col(data.clock.columns).is_not_null())
    if (lost := data.table.gather(data.clock.columns, pl.col(ROW).filter(is_lost).head(1))).len():
        raise _unreadable(data, data.clock.columns, lost[0])
    if (label_end := data.columns.label_end) and (data.kinds[label_end] is Kind.DATE) != data.clock.is_calendar:
        raise InputError(f"--label-end {label_end} and --time must both be dates, or both be numbers")
    if data.settings.gap is not None:
        data.clock.span(data.settings.gap)


def _refuse_dates_that_sort_wrongly(data: Dataset, name: str) -> None:
    """As numbers, 31012024 comes after 01022024, and 2024.9 after 2024.11."""
    number = pl.col(name)
    day_first = (
        (number % 10_000).is_between(*YEARS)
        & (number // 1e6).is_between(1, 31)
        & (number // 1e4 % 100).is_between(1, 31)
    )
    hundredths = (number % 1 * 100).round()
    is_late_month = hundredths.is_in([11.0, 12.0])
    year_and_month = number.is_between(*YEARS) & (is_late_month | ((hundredths % 10 == 0) & (hundredths > 0)))

    def holds(condition: pl.Expr) -> pl.Series:
        return data.table.gather([name], condition)

    if holds(day_first.all()).all():
        spellings = "%d%m%Y or %m%d%Y"
    elif (
        holds(year_and_month.all()).all() and holds(is_late_month.any()).any() and holds((hundredths > 12).any()).any()
    ):
        spellings = "%Y.%m"
    else:
        return
    raise InputError(
        f"column {name!r} seems to hold dates that do not sort as numbers. Give --time-format {spellings}."
    )


def _reading_matters(data: Dataset, name: str, doubt: DateDoubt) -> bool:
    """It does not where only the order of the days counts, and both readings give the same."""
    if data.settings.gap is not None or list(data.kinds.values()).count(Kind.DATE) > 1:
        return True
    days = data.table.gather([name], pl.col(name).dt.date().drop_nulls().unique()).unique().sort()
    rivals = [doubt.rivals.get(day, day) for day in days]
    return any(earlier >= later for earlier, later in pairwise(rivals))


def _first_misfit(data: Dataset, name: str) -> int:
    """The row at which the reading that got furthest had to stop."""
    end = len(data)

    def stops(chunk: pl.DataFrame) -> list[int]:
        misfits = (reading.read(chunk[name])[1] for reading in TIME_READING[:3])
        return [chunk[ROW][each[0]] if len(each) else end for each in misfits]

    furthest = int(np.min(list(data.table.summarise([name], stops)), axis=0).max())
    return furthest if furthest < end else 0


def _unreadable(data: Dataset, columns: Sequence[str], row: int) -> InputError:
    (excerpt,) = data.excerpts([row], columns)
    value = " ".join(excerpt.cells.values())
    return InputError(
        f"{excerpt.place}: cannot read {value!r} in column {'+'.join(columns)!r} as a time. "
        "Mend or blank it, or give --time-format, such as %d/%m/%Y."
    )
