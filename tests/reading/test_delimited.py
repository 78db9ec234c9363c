import csv
import io

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from leakcheck.data.formats import delimited
from leakcheck.data.formats.files import open_file
from leakcheck.data.formats.source import LINE
from leakcheck.settings import Reading
from tests.reading.helpers import read, refusal

HEADER, BODY = "name,width,count\n", "Zoë,7.5,3\nBjörn,9.25,4\nChloé,1.5,5\nRené,2.0,6\n"
CLEAN = HEADER + BODY
ROWS = [("Zoë", 7.5, 3), ("Björn", 9.25, 4), ("Chloé", 1.5, 5), ("René", 2, 6)]
LONG = "name,note,count\n" + "".join(f"n{row},plain,{row}\n" for row in range(9000))
FORMS = {
    "semicolons": (CLEAN.replace(",", ";").replace(".", ","), ""),
    "tabs": (CLEAN.replace(",", "\t").replace(".", ","), ""),
    "bars": (CLEAN.replace(",", "|"), ""),
    "padded": (CLEAN.replace(",", " , "), ""),
    "padded quotes": (CLEAN.replace(",", ", ").replace("7.5", '"7.5" '), ""),
    "windows": (CLEAN.replace("\n", "\r\n"), ""),
    "old mac": (CLEAN.replace("\n", "\r"), ""),
    "mixed line ends": (CLEAN.replace("\n", "\r", 2), ""),
    "no last line end": (CLEAN.strip(), ""),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), ""),
    "utf-16": (CLEAN.encode("utf-16"), "read as utf-16"),
    "utf-32": (CLEAN.encode("utf-32"), "read as utf-32"),
    "cp1252": (CLEAN.encode("cp1252"), "read as cp1252"),
    "title": ("Leaves, 2024\n\n" + CLEAN, "1 line above"),
    "export details": ("Report:,Leaves,\nDate:,2024-01-01,\n,,\n" + CLEAN, "2 lines above"),
    "comments": ("# made by hand\n#\n" + CLEAN, "2 lines above"),
    "excel's hint": ("sep=;\n" + CLEAN.replace(",", ";"), "1 line above"),
    "fence": (f"```csv\n{CLEAN}```\n", "from line 7"),
    "units": (HEADER + ",cm,pieces\n" + BODY, "below the header"),
    "one unit": (HEADER + ",cm,\n" + BODY, "below the header"),
    "group names": ("Leaf,Size,Size\n" + CLEAN, "1 line above"),
    "empty rows": (HEADER + "\n,,\n" + BODY + "  \n,,\n\n", ""),
    "total": (CLEAN + "Total,20.25,18\n", "from line 6"),
    "total with a gap": (CLEAN + "\nGrand Total:,,18\n", "from line 7"),
    "footnotes": (CLEAN + "\nSource: the survey\nAll rights reserved", "2 rows of totals or notes"),
    "last separator": (CLEAN.replace("\n", ",\n"), ""),
    "last separator in rows": (HEADER + BODY.replace("\n", ",\n"), ""),
    "files end to end": (CLEAN.replace("Chloé", HEADER + "Chloé"), "repeated"),
}


@pytest.mark.parametrize(("content", "stated"), FORMS.values(), ids=FORMS)
def test_each_form_gives_the_clean_table_and_says_what_was_skipped(write, content, stated):
    table = read(write("d.csv", content))
    assert table.frame.columns == ["name", "width", "count"]
    assert table.frame.rows() == ROWS
    assert stated in table.assumed if stated else not table.assumed
    assert not any(name in table.assumed for name, *_ in ROWS)


@pytest.mark.parametrize(
    "content",
    [
        "word,label\ncat,1\ndog,1\nsum,1\n",
        "region,x\nTotal,1\nNorth,2\nTotal,30\n",
        "id,x\na,1\nb,2\nc,\n",
        "text,label\nso good,1\nso bad,0\nnot yet labelled,\n",
        "a,b,c,d,e\n1,,,,\n2,,,,\n3,,,,\n",
        "country,2019,2020\nChad,1,2\nPeru,3,4\nFiji,5,6\n",
        "1990,2000\n1,2\n3,4\n5,6\n",
        "x\n1,5\n2\n-3,25\n",
        "0,1,label\n1.5,2,a\n3,4,a\n5,6,b\n",
    ],
)
def test_rows_that_only_resemble_trimmings_are_kept(write, content):
    table = read(write("d.csv", content))
    assert table.lines == [2, 3, 4]
    assert not table.assumed


def test_row_names_from_r(write):
    assert read(write("d.txt", '"a","b"\n"1",5,6\n"2",7,8\n'))["b"] == [6, 8]
    assert read(write("e.csv", '"","a"\n"1",5\n"2",7\n'))["a"] == [5, 7]


def test_headers_match_across_files_whatever_their_case_and_spaces(write):
    table = read([write("train.csv", "Name,x\na,1\n"), write("test.csv", "X , NAME\n2,b\n")])
    assert table.frame.rows() == [("a", 1), ("b", 2)]


def test_bare_quotes_in_tsv_join_no_rows(write):
    notes = ['"Well', "plain", 'a 5"', '"Hi" she said', '"', "x", '"', '"never closed', "last"]
    table = read(write("d.tsv", "id\tnote\n" + "".join(f"{row}\t{note}\n" for row, note in enumerate(notes))))
    assert table["note"] == notes
    assert "quotes that enclose no field" in table.assumed


def test_bare_quotes_do_not_hide_the_width_of_a_file_without_a_header(write):
    assert read(write("d.tsv", 'a\tb\t"c\nd"\te\tf\n'), no_header=True).frame.shape == (2, 3)


def test_lines_of_prose_are_one_column(write):
    lines = ["Well, yes", "No, no, no", "One, two, three, four", "Fine, then", "Good"]
    assert read(write("d.txt", "\n".join(lines)), no_header=True)["column_1"] == lines


@pytest.mark.parametrize("note", ['5" pipe', '"Hi" she said'])
def test_quotes_within_a_field_are_text(write, note):
    table = read(write("d.csv", LONG + f"a,{note},1\nb,plain,2\nc,{note},3\n"))
    assert table["note"][-3:] == [note, "plain", note]


def test_quotes_escaped_by_backslashes(write):
    assert read(write("d.csv", 'a,b\nx,"say \\"hi\\", twice"\ny,z\n'))["b"] == ['say "hi", twice', "z"]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ('a,"open,1\nb,plain,2\n', "quote"),
        ('a,"open,1\nb,plain,2\nc,shut",3\n', "quote"),
        ('a,"cut of', "quote"),
        ("a,pla", "cut off"),
        ("n90", "cut off"),
        ("a,b,c,d\n", "4 fields"),
        ("caf\xe9,b,1\n", "--encoding"),
    ],
)
def test_damage_is_refused_with_its_line(write, ending, cause):
    message = refusal(write("d.csv", (LONG + ending).encode("cp1252")))
    assert "d.csv:9002" in message
    assert cause in message


def test_short_rows_are_filled_and_counted(write):
    table = read(write("d.csv", LONG + "a,b\nc,d,\ne,f\ng,h,1\n"))
    assert table["count"][-4:] == [None, None, None, 1]
    assert "too few fields in 2 rows" in table.assumed


@pytest.mark.parametrize("content", ["1,2\n3,4\n", "39,clerk,1.5\n50,clerk,2\n"])
def test_a_missing_header_is_named(write, content):
    assert "--no-header" in refusal(write("d.csv", content))
    assert read("d.csv", no_header=True).lines == [1, 2]


def test_given_options_win(write):
    write("d.csv", "имя:x\nЯ,да:1\n".encode("cp1251"))
    assert read("d.csv", separator=":", encoding="cp1251").frame.rows(named=True) == [{"имя": "Я,да", "x": 1}]
    assert "no encoding" in refusal("d.csv", encoding="hex")


CELLS = st.text('ab "\n,é', max_size=6).map(lambda text: f"<{text}>")


@settings(max_examples=30)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=30), st.integers(8, 200), st.sampled_from(["\n", "\r\n"]))
def test_any_block_size_gives_the_rows_and_lines_of_the_csv_module(tmp_path_factory, rows, block, line_end):
    rows = [(f"r{number}", *row, str(number)) for number, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows([("id", "a", "b", "n"), *rows])
    # A quoted line break with a full row of commas before it cannot be told from a stray quote.
    assume(not any(line.count(",") == 3 and line.count('"') == 1 for line in text.getvalue().splitlines()))
    path = tmp_path_factory.mktemp("blocks") / "d.csv"
    path.write_bytes(text.getvalue().encode())
    reader = csv.reader(io.StringIO(text.getvalue(), newline=""))
    lines = [reader.line_num + 1 for _ in reader][:-1]
    source = open_file(path, Reading(separator=","))
    assert isinstance(source, delimited.DelimitedSource)
    found = [row for batch in source._rows(source._parser(), block, ()) for row in batch.rows(named=True)]
    assert [row.pop(LINE) for row in found] == lines
    assert [tuple(row.values()) for row in found] == rows
