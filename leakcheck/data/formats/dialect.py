"""How the fields of a delimited file are set apart."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import Any

from leakcheck.data.formats.layout import COMMENT_MARKS, Record
from leakcheck.errors import InputError

SNIFFED_LINES = 30
LAYOUT_RECORDS = 100
QUOTED = re.compile(r'(?<![^\s,;|])"[^"]*+(?:""[^"]*+)*+"(?![^\s,;|])')
ONE_COLUMN_OF_NUMBERS = re.compile(r'[^,;|\t\r\n]+(?:[\r\n]++(?:-?\d++(?:,\d++)?(?:[eE][-+]?\d+)?|NA|""))++\s*')
NAMED_SEPARATORS = {"\\t": "\t", "tab": "\t", "space": " "}
USUAL_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
NO_SEPARATOR = "\x1f"  # each line is one value


@dataclass(frozen=True)
class Dialect:
    separator: str
    is_padded: bool  # spaces follow the separator, and are no part of the next field

    @property
    def has_quotes(self) -> bool:
        return self.separator != NO_SEPARATOR

    def reader(self, lines: Iterable[str], **options: Any) -> Any:
        options["quoting"] = csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.is_padded, **options)

    def first_records(self, text: str) -> list[Record]:
        lines = io.StringIO(text, newline="").readlines()
        if self.separator == "\t" and len({line.count("\t") for line in lines if line.strip()}) == 1:
            # Each line is a row, so a lone quote must not swallow the lines after it.
            lines = [line.replace('"', "") if line.count('"') % 2 else line for line in lines]
        reader, records, start = self.reader(lines), [], 0
        for cells in islice(reader, 10 * LAYOUT_RECORDS):
            if any(trimmed := list(map(str.strip, cells))):
                records.append(Record(start, reader.line_num, trimmed))
            if len(records) == LAYOUT_RECORDS:
                break
            start = reader.line_num
        return records


def find_dialect(text: str, given: str | None, candidates: str, suffix: str, has_header: bool) -> Dialect:
    usual = USUAL_SEPARATORS.get(suffix, NO_SEPARATOR)
    is_one_column = has_header and ONE_COLUMN_OF_NUMBERS.fullmatch(text)  # whose commas are decimal marks
    separator = (
        _given_separator(given)
        or (";" if is_one_column else None)
        or _sniffed_separator(text, candidates, usual)
        or usual
    )
    if separator == " ":
        return Dialect(separator, "  " in text or "\n " in text)
    return Dialect(separator, f'{separator} "' in QUOTED.sub('"', text))


def _given_separator(given: str | None) -> str | None:
    separator = NAMED_SEPARATORS.get(given or "", given)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise InputError(f"--separator takes one character, or 'tab', not {given!r}")
    return separator


def _sniffed_separator(text: str, candidates: str, usual: str) -> str | None:
    """The separator, or None where nothing speaks against the one that is usual for the file's name."""
    start = islice(io.StringIO(QUOTED.sub("q", text), newline=None), SNIFFED_LINES)
    lines = [line for line in start if line.strip() and not line.startswith(COMMENT_MARKS)]
    # Commas also stand in numbers and prose, so they come last.
    order = sorted(candidates, key=lambda each: (each == " ", each == ",", each != usual, each != "\t"))
    found = [each for each in order if 2 * sum(each in line for line in lines) > len(lines)]
    if not found or found == [usual] or (usual in found and usual != ","):
        return None
    if len(found) == 1 and len({line.count(found[0]) for line in lines}) == 1:
        return found[0]
    sniffer = csv.Sniffer()
    sniffer.preferred = found
    try:
        return sniffer.sniff(_skeleton(lines, found), "".join(found)).delimiter
    except csv.Error:
        return None if usual in (NO_SEPARATOR, *found) else found[0]


def _skeleton(lines: list[str], candidates: list[str]) -> str:
    """The sniffer wants even lines, and is slow on long ones: titles go, and only separators stay."""
    counts = [sum(map(line.count, candidates)) for line in lines]
    table = [line for line, count in zip(lines, counts, strict=True) if 2 * count > median(counts)]
    return "\n".join("x" + "".join(each * line.count(each) for each in candidates) for line in table)
