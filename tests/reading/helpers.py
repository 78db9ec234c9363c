"""Reads input as an audit does, and gives back what was understood."""

import io
import zipfile
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from leakcheck.data.formats.source import LINE
from leakcheck.data.opening import open_dataset
from leakcheck.data.splits.assignment import of_memberships
from leakcheck.errors import InputError
from leakcheck.settings import DataSettings


@dataclass
class Understood:
    frame: pl.DataFrame
    lines: list
    assumed: str

    def __getitem__(self, name):
        return self.frame[name].to_list()


def _all_train(loaded):
    return of_memberships("files", len(loaded.table), {"train": np.arange(len(loaded.table))}, False)


def read(data, **options):
    with open_dataset(data, DataSettings.of(options), assign=_all_train) as dataset:
        frame = dataset.table.fetch(np.arange(len(dataset)), [*dataset.kinds, LINE])
        return Understood(frame[list(dataset.kinds)], frame[LINE].to_list(), "\n".join(dataset.assumptions))


def refusal(data, **options):
    with pytest.raises(InputError) as caught:
        read(data, **options)
    return str(caught.value)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "dd/mm/yyyy", "strings_to_formulas": False}
    with xlsxwriter.Workbook(buffer, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()
