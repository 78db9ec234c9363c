"""Cuts JSON into blocks of whole records without parsing it, and refuses deep nesting before a parser meets it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.formats.limits import MEGABYTE, require_shallow, require_short_row
from leakcheck.data.formats.text import TextFile
from leakcheck.errors import InputError

BLOCK_BYTES = 4 * MEGABYTE
SPACE = b" \t\r\n"
STEPS = np.zeros(256, np.int8)
STEPS[list(b"[{")], STEPS[list(b"]}")] = 1, -1


@dataclass(frozen=True)
class Block:
    records: list[bytes]
    lines: Ints  # on which each starts

    def mended(self, file: TextFile) -> "Block":
        """As Python reads it: NaN is allowed, as Python writes it, and a damaged line can be named."""
        records = []
        for record, line in zip(self.records, self.lines.tolist(), strict=True):
            value = parsed(file, record, line)
            if isinstance(value, list):
                value = {f"column_{position}": cell for position, cell in enumerate(value, 1)}
            records.append(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        return Block(records, self.lines)


def parsed(file: TextFile, text: bytes, line: int = 1) -> object:
    try:
        return json.loads(file.decoded(text, line), parse_constant=lambda _: None, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}:{line + error.lineno - 1} is not valid JSON: {error.msg}.") from None


def brackets(name: str, text: bytes) -> tuple[Ints, Ints]:
    """Where the brackets outside strings are, and the depth after each."""
    unescaped = text.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in text else text
    codes = np.frombuffer(unescaped, np.uint8)
    folded = codes | 0x20  # square brackets become curly
    places = np.flatnonzero((folded == ord("{")) | (folded == ord("}")))
    places = places[np.searchsorted(np.flatnonzero(codes == ord('"')), places) % 2 == 0]
    depths = np.cumsum(STEPS[codes[places]], dtype=np.int64)
    require_shallow(name, int(depths.max(initial=0)))
    return places, depths


def record_blocks(file: TextFile, is_array: bool) -> Iterator[Block]:
    """The objects or lists that follow one another in a file, or in its outer array."""
    unread, line, is_open = b"", 1, False
    for piece in file.pieces(BLOCK_BYTES):
        unread += piece
        if is_array and not is_open:
            unread, is_open = unread.replace(b"[", b" ", 1), True
        places, depths = brackets(file.name, unread)
        ends = places[(depths == 0) & (np.diff(depths, prepend=0) < 0)] + 1
        starts = places[(depths == 1) & (np.diff(depths, prepend=0) > 0)][: len(ends)]
        if len(ends) and depths[places < ends[-1]].min() >= 0:
            lines = line + np.searchsorted(np.flatnonzero(np.frombuffer(unread, np.uint8) == ord("\n")), starts)
            gaps = map(slice, [0, *ends[:-1].tolist()], starts.tolist())
            if b"".join(map(unread.__getitem__, gaps)).strip(SPACE + b","):
                break
            yield Block(list(map(unread.__getitem__, map(slice, starts.tolist(), ends.tolist()))), lines)
            line, unread = line + unread.count(b"\n", 0, ends[-1]), unread[ends[-1] :]
        require_short_row(f"{file.name}:{line}", len(unread))
    if unread.strip(SPACE + b",") != (b"]" if is_array else b""):
        raise _damage(file, unread, line, is_array)


def _damage(file: TextFile, unread: bytes, line: int, is_array: bool) -> InputError:
    for number, text in enumerate([] if is_array else unread.split(b"\n"), line):
        if text.strip() and not isinstance(parsed(file, text, number), dict | list):
            return InputError(f"{file.name}:{number} holds a single value, where a record belongs.")
    return InputError(f"{file.name} is cut off or damaged after line {line}, or is not a list of records.")
