"""Text files, as blocks of UTF-8."""

import codecs
import io
import math
from collections.abc import Generator, Iterator

import numpy as np
from numpy.typing import NDArray

from leakcheck.arrays import Ints
from leakcheck.data.formats.limits import require_short_row
from leakcheck.data.formats.stored import Stored
from leakcheck.errors import InputError

HEAD_BYTES = 2**16
SEARCHED_BYTES = 2**17
UTF_8 = "utf-8"
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]  # in order of preference


class TextFile:
    def __init__(self, stored: Stored, encoding: str | None) -> None:
        self.name, self._stored = stored.name, stored
        try:
            self.encoding = codecs.lookup(encoding or _detected_encoding(stored.start(HEAD_BYTES))).name
            "".encode(self.encoding)  # some codecs are not for text
        except LookupError:
            raise InputError(f"no encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None

    def pieces(self, size: int) -> Generator[bytes, None, None]:
        """The whole text in pieces of about this size, without a byte-order mark."""
        pieces = self._pieces(size)
        yield next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        yield from pieces

    def blocks(self, size: int) -> Generator[bytes, None, None]:
        """As `pieces`, but in whole lines."""
        unfinished: list[bytes | memoryview] = []
        length = 0
        for piece in self.pieces(size):
            # A carriage return at the very end may be half of a line end.
            end = (piece.rfind(b"\n") + 1) or (piece.rfind(b"\r", 0, -1) + 1)
            if end:
                yield b"".join([*unfinished, memoryview(piece)[:end]])
                unfinished, length = [], 0
            unfinished.append(piece[end:])
            length += len(piece) - end
            require_short_row(self.name, length)
        if length:
            yield b"".join(unfinished)

    def decoded(self, block: bytes, line: int) -> str:
        """A block that starts on this line, as text."""
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            raise self._misread(f"{self.name}:{line + block.count(10, 0, error.start)}") from None

    def _pieces(self, size: int) -> Iterator[bytes]:
        with self._stored.open() as file:
            if self.encoding == UTF_8:
                yield from iter(lambda: file.read(size), b"")
                return
            try:
                with io.TextIOWrapper(file, self.encoding, newline="") as text:
                    yield from iter(lambda: text.read(size).encode(), b"")
            except UnicodeError:
                raise self._misread(self.name) from None

    def _misread(self, place: str) -> InputError:
        return InputError(f"{place} is not {self.encoding} text. Give --encoding, such as cp1252, cp1251 or shift_jis.")


def positions(codes: NDArray[np.uint8], code: int) -> Ints:
    """Where a byte occurs. Searching a little at a time stays within the processor's cache."""
    starts = range(0, len(codes) or 1, SEARCHED_BYTES)
    return np.concatenate([np.flatnonzero(codes[start : start + SEARCHED_BYTES] == code) + start for start in starts])


def counts_before(places: Ints, ends: Ints) -> Ints:
    """How many of the places lie between each end and the one before it."""
    before: NDArray[np.int64] = np.searchsorted(places, ends).astype(np.int64)
    return np.diff(before, prepend=0)


def _detected_encoding(head: bytes) -> str:
    if head.isascii():
        return UTF_8
    from charset_normalizer import from_bytes

    matches = from_bytes(_in_whole_characters(head), cp_isolation=ENCODINGS, threshold=math.inf)
    return min((match.encoding for match in matches), key=ENCODINGS.index, default=UTF_8)


def _in_whole_characters(head: bytes) -> bytes:
    """Up to a byte that ends a character in each of the encodings."""
    if len(head) < HEAD_BYTES:
        return head
    return head[:4] if b"\0" in head[:256] else head.rstrip(bytes(range(128, 256))) or head
