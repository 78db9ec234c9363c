"""Settles numbers such as 1,234 and 1.234: by the column's other values, the file's other columns or its separator."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field

import polars as pl

from leakcheck.data.numerals import COMMA, COMMA_IN_NUMBER, POINT, can_be_read_two_ways, marks_shown
from leakcheck.errors import InputError
from leakcheck.wording import listed


@dataclass
class Signs:
    """What a column's values have shown so far."""

    shown: str | None = None  # the mark that some value can only be read with
    two_way: dict[str, str] = field(default_factory=dict)  # for each mark, a value in which it may mean either
    has_integers: bool = False
    used: set[str] = field(default_factory=set)  # the marks that its values were read with

    def observe(self, text: pl.Series) -> None:
        if self.shown:
            return
        text = text.str.strip_chars()
        marked = text.filter(text.str.contains(r"\d[.,]\d"))
        self.has_integers = self.has_integers or bool(text.str.contains(r"^-?\d+$").any())
        if marked.is_empty():
            return
        self.shown = max(marks_shown(marked), default=None)  # the point, if there are both
        for mark in {POINT, COMMA} - set(self.two_way):
            if len(found := can_be_read_two_ways(marked, mark)):
                self.two_way[mark] = found[0]

    def take_in(self, other: "Signs") -> None:
        self.shown = self.shown or other.shown
        self.two_way = other.two_way | self.two_way
        self.has_integers |= other.has_integers
        self.used |= other.used


class DecimalMarks:
    """The marks of one file, or of shards that are written alike."""

    def __init__(self, name: str, head: pl.DataFrame, usual: str | None, is_given: bool) -> None:
        self.name, self._usual, self._is_given = name, usual, is_given
        self._head = head.to_dict()
        self.signs: dict[str, Signs] = {}
        texts = [column for column in head if column.dtype == pl.String]
        has_commas = bool(texts) and pl.concat(texts, rechunk=True).str.contains(COMMA_IN_NUMBER).any()
        self._trusts_points = usual == POINT or (usual is None and not has_commas)
        self._file_mark: str | None = None
        self._numbers: Sequence[str] = ()
        self._has_late_comma = False

    def restart(self) -> None:
        self._has_late_comma = False
        for signs in self.signs.values():
            signs.used.clear()

    def fork(self, numbers: Sequence[str]) -> "DecimalMarks":
        """Marks for some of the rows, whose `signs` these can `take_in`. `numbers` names the numeric columns."""
        forked = copy(self)
        forked.signs, forked._numbers = deepcopy(self.signs), [name for name in numbers if name in self._head]
        if not self._trusts_points:
            forked._survey()
        return forked

    def take_in(self, seen: Mapping[str, Signs]) -> None:
        for name, theirs in seen.items():
            signs = self._signs_of(name)
            self._has_late_comma |= theirs.shown == COMMA != signs.shown
            signs.take_in(theirs)

    def is_plain(self, name: str) -> bool:
        """Whether a point in this column is known to be the decimal mark."""
        return self._trusts_points or self._signs_of(name).shown == POINT

    def mark_for(self, raw: pl.Series) -> str:
        if raw.dtype != pl.String:
            return POINT
        if self._is_given:
            return self._usual or POINT
        if raw.name not in self.signs and self._trusts_points:
            if not raw.str.contains(COMMA, literal=True).any():
                return POINT
            self._survey()
        signs = self._signs_of(raw.name)
        signs.observe(raw)
        signs.used.add(mark := self._mark(signs))
        return mark

    def is_outdated(self) -> bool:
        """Whether later values have shown that earlier ones were misread."""
        self._update_file_mark()
        misread = (signs.two_way and signs.used - {self._mark(signs)} for signs in self.signs.values())
        return self._has_late_comma or any(misread)

    def guesses(self) -> Iterator[tuple[str, str, bool]]:
        """Each column that its own values do not settle, how it was read, and whether nothing else settles it."""
        for name, signs in self.signs.items():
            if signs.used and signs.two_way and not signs.shown and (COMMA in signs.two_way or self._usual != POINT):
                written = max(signs.two_way)
                meaning = "the decimal mark" if self._mark(signs) == written else "a thousands mark"
                is_blind = not (written == POINT or self._usual or self._file_mark or signs.has_integers)
                yield (
                    name,
                    f"{'point' if written == POINT else 'comma'} before three digits is read as {meaning}",
                    is_blind,
                )

    def example(self, name: str) -> str:
        return self.signs[name].two_way[COMMA]

    def has(self, name: str) -> bool:
        return name in self._head

    def _mark(self, signs: Signs) -> str:
        if signs.shown:
            return signs.shown
        if COMMA in signs.two_way:
            return self._file_mark or self._usual or POINT
        if self._trusts_points:
            return POINT
        # Among integers, a point that is always followed by three digits groups thousands.
        return self._file_mark or (COMMA if signs.has_integers else POINT)

    def _signs_of(self, name: str) -> Signs:
        if name not in self.signs:
            self.signs[name] = Signs()
            if not self._is_given and name in self._head and self._head[name].dtype == pl.String:
                self.signs[name].observe(self._head[name])
        return self.signs[name]

    def _survey(self) -> None:
        for name in self._numbers:
            self._signs_of(name)
        self._update_file_mark()

    def _update_file_mark(self) -> None:
        shown = {signs.shown for signs in self.signs.values()} - {None}
        self._file_mark = shown.pop() if len(shown) == 1 else None


def decimal_assumptions(files: Sequence[DecimalMarks]) -> Iterator[str]:
    """What was guessed. A blind guess is refused, unless every file shares it, so that equal values stay equal."""
    guesses = [list(marks.guesses()) for marks in files]
    blind = [{name for name, _, is_blind in each if is_blind} for each in guesses]
    for marks, own, own_blind in zip(files, guesses, blind, strict=True):
        for name in sorted(own_blind):
            if any(other.has(name) and name not in theirs for other, theirs in zip(files, blind, strict=True)):
                raise InputError(
                    f"cannot tell whether the comma in {marks.example(name)!r} (column {name!r} of {marks.name}) marks "
                    "decimals or thousands. Give --decimal comma or --decimal point."
                )
        for reading in dict.fromkeys(reading for _, reading, _ in own):
            names = listed(name for name, each, _ in own if each == reading)
            yield f"{marks.name}: in {names}, a {reading}; --decimal changes that."
