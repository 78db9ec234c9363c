"""Any table gives the same findings in any form, and no bytes give a crash."""

import csv
import gzip
import io
import json
import random
from datetime import date, timedelta
from unittest.mock import patch

import polars as pl
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import leakcheck
from leakcheck.data.formats import delimited as delimited_format
from tests.reading.helpers import read, workbook, zipped
from tests.reading.test_formats import CONTENTS
from tests.scale.sending import as_on_a_cluster
from tests.support import run

COLUMNS = ["author", "day", "amount", "count", "note"]
NOTES = ["plain", "a, b; c", 'a 5" pipe', "two\nlines", "déjà vu", "tab\tbed", None]
ROLES = {"group": "author", "time": "day", "select": "duplicate-rows,group-overlap,temporal-overlap,missing-group"}


def generated(seed):
    """Two splits that share some rows. The first row of each settles its dates and decimal marks."""
    draw = random.Random(seed)

    def row(day):
        amount = draw.randrange(-(10**6), 10**7) / 100
        count = draw.choice([None, draw.randrange(5000)])
        return [f"Zoë{draw.randrange(30)}", date(2024, 1, 13) + timedelta(day), amount, count, draw.choice(NOTES)]

    train, test = ([row(0), *(row(draw.randrange(300)) for _ in range(draw.randrange(3, 40)))] for _ in range(2))
    train[0][2:4], test[0][2:4] = (0.25, 1), (0.75, 2)
    return train, test + draw.sample(train, draw.randrange(3))


@st.composite
def delimited(draw, rows, day_format):
    separator = draw(st.sampled_from(",;\t|"))
    marks = str.maketrans(",.", draw(st.sampled_from([",.", ".,"])))
    number = draw(st.sampled_from(["{}", "{:.2f}", "{:,.2f}"]))
    missing = draw(st.sampled_from(["", "NA", "NULL", "#N/A"]))
    header = list(map(draw(st.sampled_from([str, str.upper, " {} ".format])), COLUMNS))
    body = [
        [
            author,
            f"{day:{day_format}}",
            number.format(amount).translate(marks),
            *(missing if each is None else each for each in rest),
        ]
        for author, day, amount, *rest in rows
    ]
    above = draw(st.sampled_from([[], [["Survey"], []], [["Survey", "", "", "", ""]]]))
    below = draw(st.sampled_from([[], [[], [""] * 5], [["Total", "", "1", "", ""]], [[], ["Source: us"]]]))
    text = io.StringIO()
    line_end, quoting = draw(st.sampled_from(["\n", "\r\n"])), draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(
        [*above, header, *body, *below]
    )
    return ".csv", text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


@st.composite
def saved(draw, rows, day_format):
    records = [dict(zip(COLUMNS, row, strict=True)) for row in rows]
    others = [
        lambda: (".json", json.dumps(records, default=str, indent=2).encode()),
        lambda: (".jsonl", pl.DataFrame(records).write_ndjson().encode()),
        lambda: (".xlsx", workbook(data=[["Survey"], [], COLUMNS, *rows])),
        lambda: (".arrow", pl.DataFrame(records).write_ipc(None).getvalue()),
    ]
    suffix, content = (
        draw(st.sampled_from(others))() if draw(st.integers(0, 3)) == 3 else draw(delimited(rows, day_format))
    )
    packings = [(suffix, content), (f"{suffix}.gz", gzip.compress(content)), (".zip", zipped({f"d{suffix}": content}))]
    return draw(st.sampled_from(packings))


def verdict(data):
    report = leakcheck.audit(data, **ROLES)
    found = [(finding.rule, finding.severity, finding.rows) for finding in report.findings]
    return found, report.to_dict()["splits"], report.rows().select("rule", "split", "row", "match_row").rows()


@settings(max_examples=30, phases=[Phase.generate])
@given(st.integers(0, 10**6), st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]), st.data())
def test_any_form_gives_the_same_findings(tmp_path_factory, seed, day_format, data):
    folder = tmp_path_factory.mktemp("forms")
    splits = dict(zip(("train", "test"), generated(seed), strict=True))
    for name, rows in splits.items():
        suffix, content = data.draw(saved(rows, day_format))
        (folder / f"{name}{suffix}").write_bytes(content)
    clean = {name: pl.DataFrame(rows, COLUMNS, orient="row") for name, rows in splits.items()}
    assert verdict(folder) == verdict(clean)


def untidy(seed):
    """A long file whose last rows overturn what its first suggest."""
    draw = random.Random(seed)
    mark, day_format = draw.choice(".,"), draw.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"])
    rows = [
        [
            draw.randrange(1000),
            f"{date(2024, draw.randint(1, 12), draw.randint(1, 12)):{day_format}}",
            f"{draw.randint(1, 99)}{mark}{draw.randrange(1000):03}",
            draw.choice([None, draw.randrange(5000)]),
            draw.choice([*NOTES, "three\r\nshort\n\nlines"]),
        ]
        for _ in range(400)
    ]
    surprises = [(0, "oops"), (0, 2**53 + 1), (1, "oops"), (1, f"{date(2024, 1, 31):{day_format}}")]
    surprises += [(2, f"0{mark}5"), (2, "oops"), (3, "oops"), (3, "oops"), (3, f"2{mark}25"), (3, "N/A")]
    for position, cell in draw.sample(surprises, draw.randrange(6)):
        draw.choice(rows[220:])[position] = cell
    rows.insert(draw.randrange(400), draw.choice([[], COLUMNS, rows[0][:3]]))
    footer = draw.choice([[], [["Total", "", "1", "", ""]], [[], ["Source: us"], ["Note: none"]]])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=draw.choice(",;\t"), lineterminator=draw.choice(["\n", "\r\n"]))
    writer.writerows([*draw.choice([[], [["Survey"], []]]), COLUMNS, *rows, *footer])
    return text.getvalue().encode(draw.choice(["utf-8", "utf-8-sig"]))


@settings(max_examples=10, phases=[Phase.generate])
@given(st.integers(0, 10**6))
def test_reading_in_pieces_gives_what_reading_whole_gives(tmp_path_factory, seed):
    path = tmp_path_factory.mktemp("pieces") / "d.csv"
    path.write_bytes(untidy(seed))
    whole = read(path)
    with patch.object(delimited_format, "HEAD_BYTES", 2000), as_on_a_cluster(2000):
        pieces = read(path)
    assert (pieces.frame.schema, pieces.frame.rows()) == (whole.frame.schema, whole.frame.rows())
    assert (pieces.lines, sorted(pieces.assumed.split("\n"))) == (whole.lines, sorted(whole.assumed.split("\n")))


SAMPLES = CONTENTS | {
    "e.csv": b'name,x,day,split\n"a, b",1.5,2024-01-02,train\nc,2,2024-01-03,train\nd,"3,5",03/01/2024,test\n',
    "e.csv.gz": gzip.compress(CONTENTS["d.csv"], mtime=0),
    "e.zip": zipped({"d.csv": CONTENTS["d.csv"]}),
    "e.json": b'{"columns": ["a", "b"], "data": [[1, {"c": [2]}], [3, null]]}',
}
SPLICES = st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"\r", b",", b";", b"\0", b"[", b"{", b"}", b"1e999"])


@settings(max_examples=100, phases=[Phase.generate])
@given(st.sampled_from(list(SAMPLES)), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), SPLICES), max_size=4))
def test_no_damage_gives_a_crash(tmp_path_factory, name, edits):
    content = SAMPLES[name]
    for share, cut, splice in edits:
        start = int(share * len(content))
        content = content[:start] + splice + content[start + cut :]
    path = tmp_path_factory.mktemp("damage") / name
    path.write_bytes(content)
    result = run("audit", path, "--select", "duplicate-rows,splits")
    assert result.exit_code in (0, 1, 2)
    assert not any(words in result.output for words in ("leakcheck failed", "crashed", "Traceback")), result.output
