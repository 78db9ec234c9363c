"""Cuts JSON into blocks of whole records without parsing it, and refuses deep nesting before a parser meets it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.formats.limits import DEEPEST_NESTING, MEGABYTE, require_shallow, require_short_row
from leakcheck.data.formats.text import TextFile, counts_before, positions
from leakcheck.errors import InputError

BLOCK_BYTES = 4 * MEGABYTE
SPACE = b" \t\r\n"
CURLY = 0x20  # the bit that makes a square bracket curly
STEPS = np.zeros(256, np.int8)
STEPS[list(b"[{")], STEPS[list(b"]}")] = 1, -1


@dataclass(frozen=True)
class Block:
    text: bytes  # a record on each line that is not blank
    lines: Ints  # on which each starts in the file

    def mended(self, file: TextFile) -> "Block":
        """As Python reads it: NaN is allowed, as Python writes it, and a damaged line can be named."""
        records = []
        for record, line in zip(filter(bytes.strip, self.text.split(b"\n")), self.lines.tolist(), strict=True):
            value = parsed(file, record, line)
            if isinstance(value, list):
                value = {f"column_{position}": cell for position, cell in enumerate(value, 1)}
            if not isinstance(value, dict):
                raise InputError(f"{file.name}:{line} holds a single value, where a record belongs.")
            records.append(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        return Block(b"\n".join(records), self.lines)


def parsed(file: TextFile, text: bytes, line: int = 1) -> object:
    try:
        return json.loads(file.decoded(text, line), parse_constant=lambda _: None, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}:{line + error.lineno - 1} is not valid JSON: {error.msg}.") from None


def brackets(name: str, text: bytes) -> tuple[Ints, Ints]:
    """Where the brackets outside strings are, and the depth after each."""
    unescaped = text.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in text else text
    codes = np.frombuffer(unescaped, np.uint8)
    folded = codes | CURLY
    places = np.flatnonzero((folded == ord("{")) | (folded == ord("}")))
    places = places[np.searchsorted(positions(codes, ord('"')), places) % 2 == 0]
    depths = np.cumsum(STEPS[codes[places]], dtype=np.int64)
    require_shallow(name, int(depths.max(initial=0)))
    return places, depths


def line_blocks(file: TextFile) -> Iterator[Block]:
    """The records of a file that has one on each line."""
    line = 1
    for text in file.blocks(BLOCK_BYTES):
        codes = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
        ends = positions(codes, ord("\n"))
        starts = np.append(0, ends[:-1] + 1)
        opened = counts_before(positions(codes | np.uint8(CURLY), ord("{")), ends)
        for row in np.flatnonzero(opened > DEEPEST_NESTING):
            brackets(file.name, text[starts[row] : ends[row]])
        blank = [row for row in np.flatnonzero(opened == 0) if not text[starts[row] : ends[row]].strip()]
        if len(blank) < len(ends):
            yield Block(text, np.delete(np.arange(line, line + len(ends)), blank))
        line += len(ends)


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
            lines = line + np.searchsorted(positions(np.frombuffer(unread, np.uint8), ord("\n")), starts)
            gaps = map(slice, [0, *ends[:-1].tolist()], starts.tolist())
            if b"".join(map(unread.__getitem__, gaps)).strip(SPACE + b","):
                break
            flat = unread.replace(b"\n", b" ")
            yield Block(b"\n".join(map(flat.__getitem__, map(slice, starts.tolist(), ends.tolist()))), lines)
            line, unread = line + unread.count(b"\n", 0, ends[-1]), unread[ends[-1] :]
        require_short_row(f"{file.name}:{line}", len(unread))
    if unread.strip(SPACE + b",") != (b"]" if is_array else b""):
        raise InputError(f"{file.name} is cut off or damaged after line {line}, or is not a list of records.")
