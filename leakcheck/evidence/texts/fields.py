"""The texts to compare. A *field* gives each row one text, and a *cell* is `field * rows + row`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.errors import InputError, NotChecked
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.chats import Transcript
from leakcheck.evidence.texts.detection import detect_texts, distinct_share, holds_lists, other_features, some_values
from leakcheck.evidence.texts.sequences import text_blocks
from leakcheck.execution.table import ROW
from leakcheck.wording import listed

CHOSEN = "__chosen__"  # an aligned column that picks rows
PLACEHOLDERS = ["-", "--", ".", "?", "None", "none", "[deleted]", "[removed]"]
STOCK_PHRASE_WORDS, GREETING_WORDS = 4, 2
FEW_DISTINCT = 0.1


@dataclass(frozen=True)
class Field:
    column: str
    transcript: Transcript | None = None  # where the column holds lists
    stock_words: int = 0  # texts of up to this many words recur by nature

    def read(self, cells: pl.Series) -> pl.Series:
        """A blank is the empty text."""
        texts = cells.fill_null("")
        if self.transcript:
            texts = self.transcript.of(texts)
        brief = np.flatnonzero(texts.str.len_bytes().to_numpy() <= max(map(len, PLACEHOLDERS)))
        return texts.clone().scatter(brief, texts.gather(brief).replace(PLACEHOLDERS, "")) if len(brief) else texts

    def blocks(self, chunk: pl.DataFrame) -> Iterator[tuple[Ints, pl.Series]]:
        """The filled rows of a chunk and their texts, a few at a time."""
        filled = chunk[ROW, self.column].drop_nulls()
        for block in text_blocks(filled[self.column].str.len_bytes().to_numpy()):
            yield filled[ROW][block].to_numpy().astype(np.int64), self.read(filled[self.column][block])


@shared
def text_fields(data: Dataset) -> Sequence[Field]:
    names = _declared(data) if data.columns.text else _detected(data)
    stock_words = STOCK_PHRASE_WORDS if not data.columns.text and other_features(data, names) else 0
    if not data.columns.text:
        short = f" Texts of up to {stock_words} words are compared only with --text." if stock_words else ""
        data.assume(f"Compared as free text: {listed(names)}.{short}")
    data.assume("Texts are compared by their wording. Finding paraphrases needs --embedding.")
    return [field for name in names for field in _fields(data, name, stock_words)]


def columns_of(fields: Sequence[Field]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(field.column for field in fields))


def cells_of(data: Dataset, rows: Mask) -> Mask:
    return np.tile(rows, len(text_fields(data)))


def fetch_texts(data: Dataset, cells: Ints) -> pl.Series:
    fields = text_fields(data)
    distinct, positions = np.unique(cells, return_inverse=True)
    rows = [distinct[distinct // len(data) == number] % len(data) for number in range(len(fields))]
    texts = [
        field.read(data.table.fetch(own, [field.column])[field.column]) for field, own in zip(fields, rows, strict=True)
    ]
    return pl.concat(texts).gather(positions)


def _declared(data: Dataset) -> list[str]:
    names = list(dict.fromkeys(data.columns.text))
    if split := _split_without(data, names):
        raise InputError(f"--text {','.join(names)} is blank throughout {split}, so it cannot be checked")
    shares = {name: distinct_share(data, name) for name in names} if len(names) > 1 else {}
    varied = [name for name, share in shares.items() if share >= FEW_DISTINCT]
    if not varied or varied == names or _split_without(data, varied):
        return names
    stock = [name for name in names if name not in varied]
    data.assume(f"A few texts fill {listed(stock)}, as a template would, so only {listed(varied)} can show copies.")
    return varied


def _detected(data: Dataset) -> Sequence[str]:
    if not (names := detect_texts(data)):
        raise NotChecked("no --text given, and no column is clearly free text")
    if split := _split_without(data, names):
        raise NotChecked(f"no --text given, and no column of {split} is clearly free text")
    return names


def _split_without(data: Dataset, names: Sequence[str]) -> str | None:
    """A split that has rows, but nothing in these columns."""
    is_filled = data.table.gather(names, pl.any_horizontal(pl.col(name).is_not_null() for name in names)).to_numpy()
    if data.assignment.source == "simulated" and is_filled.any():
        return None
    rows = {split: data.assignment.rows_of(split) for split in data.assignment.splits}
    return next((split for split, own in rows.items() if len(own) and not is_filled[own].any()), None)


def _fields(data: Dataset, name: str, stock_words: int) -> list[Field]:
    """A conversation is compared whole, and by its prompts: a prompt has leaked even if it got another answer."""
    cells = some_values(data, name)
    if not holds_lists(cells):
        return [Field(name, stock_words=stock_words)]
    transcript = Transcript.suiting(cells)
    whole, prompts = Field(name, transcript), Field(name, transcript.without_answers(), GREETING_WORDS)
    said, asked = whole.read(cells), prompts.read(cells)
    return [whole, prompts] if not asked.equals(said) and 2 * asked.n_unique() > said.n_unique() else [whole]
