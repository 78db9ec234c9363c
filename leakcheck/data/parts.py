"""Groups the sources that are written alike, and gives their columns common names."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import polars as pl

from leakcheck.data.decimal_marks import DecimalMarks
from leakcheck.data.formats.source import Source, layout_of
from leakcheck.data.inputs import Input
from leakcheck.wording import listed

MOST_HEAD_ROWS = 4_000  # of many shards; later values can still overturn what these suggest


class Part:
    """Shards of one split that are written alike, and so are converted as one."""

    def __init__(self, sources: Sequence[Source], spelling: Mapping[str, str]) -> None:
        self.shards, self.spelling = len(sources), spelling
        self._respelled = {name: common for name, common in spelling.items() if name != common}
        self.head = self.renamed(pl.concat(_first_heads(sources)))
        name, first = listed((source.name for source in sources), 3), sources[0]
        self.marks = DecimalMarks(name, self.head, first.decimal_mark, first.is_decimal_mark_given)

    def renamed(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.rename(self._respelled) if self._respelled else frame


def common_spellings(sources: Sequence[Source]) -> list[dict[str, str]]:
    """For each source, the dataset's name for each of its columns. Between files, letter case does not count."""
    known: dict[str, str] = {}
    spellings = []
    for source in sources:
        own = set(source.columns)
        earlier = {name: known.get(name.casefold(), name) for name in source.columns}
        spellings.append({name: name if spelling in own else spelling for name, spelling in earlier.items()})
        known = {name.casefold(): name for name in source.columns} | known
    return spellings


def parts_of(inputs: Sequence[Input], spellings: Sequence[Mapping[str, str]]) -> list[Part]:
    alike = groupby(
        zip(inputs, spellings, strict=True),
        lambda pair: (pair[1], pair[0].split, pair[0].source.decimal_mark, layout_of(pair[0].source.head)),
    )
    return [Part([each.source for each, _ in pairs], spelling) for (spelling, *_), pairs in alike]


def _first_heads(sources: Sequence[Source]) -> Iterator[pl.DataFrame]:
    rows = 0
    for source in sources:
        yield source.head
        if (rows := rows + source.head.height) >= MOST_HEAD_ROWS:
            return
