import bz2
import gzip
import io
import json
import lzma
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from leakcheck.data.formats import json_blocks
from leakcheck.data.formats.files import reading_errors
from leakcheck.errors import InputError
from tests.reading.helpers import read, refusal, workbook, zipped

FRAME = pl.DataFrame({"name": ["a", 'b "]}', "c\\"], "x": [1.5, None, 3.0]})
PACKERS = {
    "": bytes,
    ".gz": gzip.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}


def written(write_to):
    buffer = io.BytesIO()
    write_to(buffer)
    return buffer.getvalue()


CONTENTS = {
    "d.csv": written(FRAME.write_csv),
    "d.jsonl": written(FRAME.write_ndjson),
    "d.json": json.dumps(FRAME.to_dicts(), indent=1).encode(),
    "d.parquet": written(FRAME.write_parquet),
    "d.feather": written(FRAME.write_ipc),
    "d.arrow": written(FRAME.write_ipc_stream),
    "d.xlsx": workbook(only=[FRAME.columns, *FRAME.rows()]),
    "d.npy": written(lambda to: np.save(to, np.array(FRAME.fill_null(np.nan).rows(), [("name", "U9"), ("x", "f8")]))),
}


@pytest.mark.parametrize("packing", [*PACKERS, ".zip"])
@pytest.mark.parametrize("name", CONTENTS)
def test_each_format_in_each_packing(write, name, packing):
    content = zipped({name: CONTENTS[name]}) if packing == ".zip" else PACKERS[packing](CONTENTS[name])
    assert read(write(name + packing, content)).frame.equals(FRAME)


@pytest.mark.parametrize("packing", [".gz", ".zst", ".bz2", ".xz"])
def test_a_compressed_file_that_is_cut_off_is_refused(write, packing):
    content = PACKERS[packing](b"x\n" + b"".join(b"%d\n" % row**3 for row in range(30_000)))
    assert "cannot read" in refusal(write("d.csv" + packing, content[:-100]))


def test_an_archive_of_several_tables_is_read_as_a_folder(write):
    members = {"d/train.csv": "x\n1\n", "d/test.csv": "x\n2\n", "d/sample.csv": "y\n0\n", "__MACOSX/._test.csv": "?"}
    table = read(write("d.zip", zipped(members)))
    assert sorted(table["x"]) == [1, 2]
    assert "d.zip/d/sample.csv" in table.assumed
    assert "no table" in refusal(write("e.zip", zipped({"a.png": "", "b.png": ""})))


def test_archives_in_a_folder_are_read_unless_unpacked_beside_them(write):
    write("d/train.csv", "x\n1\n")
    write("d/train.zip", zipped({"train.csv": "x\n1\n"}))
    write("d/train_images.zip", zipped({"a.png": ""}))
    write("d/test.zip", zipped({"d.csv": "x\n2\n"}))
    table = read("d")
    assert sorted(table["x"]) == [1, 2]
    assert "unpacked: d/train.zip" in table.assumed


def test_a_folder_of_compressed_shards_says_each_thing_once(write):
    for shard in range(12):
        write(f"d/train-{shard}.csv.gz", gzip.compress(f"Title\nx,y\n{shard},1\n{shard},2\n".encode()))
    table = read("d")
    assert table["x"] == sorted([*range(12)] * 2)
    assert table.assumed.count("above the table") == 1


def test_a_sheet_with_a_title_a_total_and_mixed_cells(write):
    rows = [[], [None, "Leaves"], [], [None, "day", "x", "code"], [None, date(2024, 1, 2), 0.1234567890123, 7]]
    rows += [[None, datetime(2024, 1, 3, 4), 1e-12, "B"], [None, "Total", 0.12]]
    table = read(write("d.xlsx", workbook(empty=[], notes=[["Read me"]], leaves=rows)))
    assert table.frame.rows() == [(datetime(2024, 1, 2), 0.1234567890123, "7"), (datetime(2024, 1, 3, 4), 1e-12, "B")]
    assert table.lines == [5, 6]
    assert all(words in table.assumed for words in ("'leaves'", "above the table", "from line 7"))


@pytest.mark.parametrize(
    ("cells", "decimal", "numbers", "is_stated"),
    [
        (["1.931", 2.5], None, [1.931, 2.5], False),
        (["1,931", 2], None, [1931, 2], True),
        (["1,931", 2.5], None, [1931, 2.5], True),
        (["1,931", "0,5", 2.5], None, [1.931, 0.5, 2.5], False),
        ([1.931, "0,5"], None, [1.931, 0.5], False),
        (["1,931", 2.5], "point", [1931, 2.5], False),
        (["1,931", "1.931", 1.931], "comma", [1.931, 1931, 1.931], False),
    ],
)
def test_numbers_that_a_sheet_holds_as_text(write, cells, decimal, numbers, is_stated):
    table = read(write("d.xlsx", workbook(only=[["x", "z"], *([cell, 1.125] for cell in cells)])), decimal=decimal)
    assert (table["x"], set(table["z"])) == (numbers, {1.125})
    assert ("--decimal" in table.assumed) == is_stated


def test_an_opendocument_sheet(write):
    def cell(value):
        kind = f'"float" office:value="{value}"' if isinstance(value, float) else '"string"'
        filled = f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"
        return "<table:table-cell/>" if value is None else filled

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [FRAME.columns, *FRAME.rows()]
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:spreadsheet><table:table table:name="only">{rows}</table:table></office:spreadsheet>',
    }
    assert read(write("d.ods", zipped(members))).frame.equals(FRAME)


@pytest.mark.parametrize("suffix", [".xlsx", ".xlsb", ".xls", ".ods"])
def test_text_that_is_named_as_a_workbook_is_refused(write, suffix):
    assert f"no {suffix} workbook. Save it again" in refusal(write(f"d{suffix}", CONTENTS["d.csv"]))


def test_choosing_a_sheet_logs_nothing(write, caplog):
    assert read(write("d.xlsx", workbook(empty=[], data=[["Title"], ["a", "b"], [1, 2], [3, 4]])))["a"] == [1, 3]
    assert not caplog.records


def test_a_panic_in_polars_is_put_plainly():
    with pytest.raises(InputError, match=r"d\.parquet: it seems to be damaged"), reading_errors("d.parquet"):
        raise pl.exceptions.PanicException("called `Option::unwrap()` on a `None` value")


def test_several_sheets_need_a_choice(write):
    write("d.xlsx", workbook(first=[["x"], [1]], second=[["x"], [2]]))
    assert "--sheet" in refusal("d.xlsx")
    assert read("d.xlsx", sheet="Second")["x"] == [2]
    assert "'second'" in refusal("d.xlsx", sheet="secnd")


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_json_as_pandas_writes_it(write, orient):
    assert read(write("d.json", FRAME.to_pandas().to_json(orient=orient))).frame[FRAME.columns].equals(FRAME)


@pytest.mark.parametrize("block", [7, 2**20])
@pytest.mark.parametrize("as_array", [False, True])
def test_json_keys_and_types_that_change_late(write, monkeypatch, block, as_array):
    monkeypatch.setattr(json_blocks, "BLOCK_BYTES", block)
    records = [
        {"a": 1, "b": 1, "id": 2**63 + 1, "v": []},
        {"a": float("nan"), "b": "x", "id": 2**63, "v": [1]},
        {"a": 2.5, "b": True, "id": 1, "v": [0.5], "late": "é"},
    ]
    lines = list(map(json.dumps, records))
    table = read(write("d.json", "[" + ",\n\n".join(lines) + "]" if as_array else "\n\n".join(lines)))
    assert table.frame.to_dict(as_series=False) == {
        "a": [1, None, 2.5],
        "b": ["1", "x", "true"],
        "id": [str(2**63 + 1), str(2**63), "1"],
        "v": [[], [1], [0.5]],
        "late": [None, None, "é"],
    }
    assert table.lines == [1, 3, 5]


@pytest.mark.parametrize("ending", ['{"a": 2', '{"a": }\n{"a": 3}', "oops\n", '{"a": "x}\n{"a": 3}\n', '7\n{"a": 3}'])
def test_a_damaged_json_line_is_named(write, ending):
    assert "d.jsonl:2" in refusal(write("d.jsonl", '{"a": 1}\n' + ending))


@pytest.mark.parametrize("content", ['[{"a": 1}, {"a": 2}', '[{"a": 1}, 2]', '[{"a": 1}] [{"a": 2}]'])
def test_a_damaged_json_array_is_refused(write, content):
    assert "d.json is cut off or damaged" in refusal(write("d.json", content))


def test_pickles_are_never_loaded(write):
    assert "pickled" in refusal(write("d.npy", written(lambda to: np.save(to, np.array([{}])))))


@pytest.mark.parametrize("order", "CF")
def test_an_array_of_images_has_a_column_for_each_pixel(write, order):
    images = np.arange(12, dtype=">i2").reshape(3, 2, 2).copy(order)
    assert read(write("d.npy", written(lambda to: np.save(to, images)))).frame.row(1) == (4, 5, 6, 7)


def test_columns_may_have_any_name():
    frame = pd.DataFrame([range(7)], columns=["a", "a", "", "*", "^a.*$", "__row__", ("x", 1)])
    assert read(frame).frame.row(0) == tuple(range(7))
    assert read(pl.DataFrame({"*": [1], "^a$": [2], "a": [3]})).frame.row(0) == (1, 2, 3)
