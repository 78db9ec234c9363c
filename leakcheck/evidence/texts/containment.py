"""Which texts stand, word for word, inside longer ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.fields import CHOSEN, Field, text_fields
from leakcheck.evidence.texts.pairs import Pairs, certain, joined
from leakcheck.evidence.texts.passages import FEWEST_WORDS, Passages, described
from leakcheck.evidence.texts.sequences import Hashes, Sequences
from leakcheck.evidence.texts.shingles import BARE_WORDS, runs
from leakcheck.evidence.texts.templates import is_among, template
from leakcheck.evidence.texts.words import bare_words, word_counts
from leakcheck.execution.table import ROW

GROUP = "__group__"
SURELY_ENOUGH_TOKENS = 4 * FEWEST_WORDS  # below this, signs and single letters may make up the count
QUOTED = pl.Schema({"cell": pl.Int64(), "is_slight": pl.Boolean(), "passage": pl.Int64()})
HOLDERS = pl.Schema({"passage": pl.Int64(), "group": pl.Int64(), "is_inner": pl.Boolean(), "holder": pl.Int64()})
# A text that is nearly all template is a mere part of another filling of it, unless it stands well inside that.
IS_CONTAINED = pl.col("is_inner") | ~pl.col("is_slight")


@dataclass(frozen=True, eq=False)
class _Reader:
    field: Field
    first_cell: int
    template: Hashes

    def blocks(self, chunk: pl.DataFrame) -> Iterator[tuple[Ints, pl.Series, Sequences]]:
        for rows, texts in self.field.blocks(chunk.filter(CHOSEN)):
            yield rows, texts, bare_words(texts)

    def own_words(self, tokens: Sequences) -> Sequences:
        """The positions of the tokens that are no part of the template."""
        opens = is_among(runs(tokens.hashes, BARE_WORDS.width), self.template)
        is_template = opens.copy()
        for step in range(1, BARE_WORDS.width):
            is_template[step:] |= opens[:-step]
        return Sequences(np.arange(len(opens), dtype=np.uint64), tokens.bounds).where(~is_template)

    def spans(self, tokens: Sequences) -> tuple[Ints, Ints, Ints]:
        """Where each text starts and how long it is without the template around it, and how many words are its own."""
        if not len(self.template):
            return tokens.bounds[:-1], tokens.sizes, tokens.sizes
        own = self.own_words(tokens)
        first, last = (own.reduced(end, own.hashes).astype(np.int64) for end in (np.minimum, np.maximum))
        return first, last - first + 1, own.sizes


def contained_cells(data: Dataset, comparison: Comparison) -> Pairs:
    """Each held-out cell that stands inside a training cell, with the first such cell."""
    quoted, holders = _across_splits(data)
    is_held_out = comparison.held_out.mask[quoted["cell"].to_numpy() % len(data)]
    in_train = holders.filter(comparison.train.parts[holders["group"].to_numpy()])
    return _paired(quoted.filter(is_held_out), in_train)


def nested_cells(data: Dataset) -> Pairs:
    """Pairs that connect every text with all those that it stands inside, whatever the split."""
    everything = np.ones(len(data), bool)
    quoted, holders = _search(data, everything, everything, np.arange(len(data)))
    firsts = quoted.group_by("passage", "is_slight").agg(pl.col("cell").min())
    to_first = firsts.join(holders, on="passage").filter(IS_CONTAINED).sort("cell", "holder")
    return joined([_paired(quoted, holders), certain(to_first["cell"].to_numpy(), to_first["holder"].to_numpy())])


def _paired(quoted: pl.DataFrame, holders: pl.DataFrame) -> Pairs:
    firsts = holders.group_by("passage", "is_inner").agg(pl.col("holder").min())
    pairs = (
        quoted.join(firsts, on="passage").filter(IS_CONTAINED).group_by("cell").agg(pl.col("holder").min()).sort("cell")
    )
    return certain(pairs["cell"].to_numpy(), pairs["holder"].to_numpy())


@shared
def _across_splits(data: Dataset) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One search serves every comparison."""
    part_of_row = data.assignment.part_of_row
    held_out = np.any([each.held_out.parts for each in data.comparisons], axis=0)[part_of_row]
    train = np.any([each.train.parts for each in data.comparisons], axis=0)[part_of_row]
    return _search(data, held_out, train, part_of_row)


def _search(data: Dataset, inner: Mask, outer: Mask, groups: Ints) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The passage of each cell of the `inner` rows, and a holder of each passage from each group of `outer` rows."""
    readers = [
        _Reader(field, number * len(data), _long_template(data, field))
        for number, field in enumerate(text_fields(data))
    ]
    descriptions = [
        frame
        for reader in readers
        for frames in data.table.summarise([reader.field.column], partial(_describe, reader), {CHOSEN: inner})
        for frame in frames
    ]
    if not descriptions:
        return QUOTED.to_frame(), HOLDERS.to_frame()
    quoted = pl.concat(descriptions, rechunk=True)
    passages = Passages.of(quoted)
    aligned = {CHOSEN: outer, GROUP: groups}
    holders = [
        frame
        for reader in readers
        for frame in data.table.summarise([reader.field.column], partial(_holders, reader, passages), aligned)
    ]
    numbers = np.searchsorted(passages.keys.keys, quoted["key"].to_numpy())
    return quoted["cell", "is_slight"].with_columns(passage=numbers), pl.concat(holders)


def _long_template(data: Dataset, field: Field) -> Hashes:
    """A few words that most texts share, such as 'what is the', are part of each."""
    shingles = template(data, field, BARE_WORDS)
    return shingles if len(shingles) + BARE_WORDS.width > FEWEST_WORDS else shingles[:0]


def _describe(reader: _Reader, chunk: pl.DataFrame) -> list[pl.DataFrame]:
    frames = []
    for rows, texts, tokens in reader.blocks(chunk):
        starts, lengths, own = reader.spans(tokens)
        is_slight = own < FEWEST_WORDS
        starts, lengths = np.where(is_slight, tokens.bounds[:-1], starts), np.where(is_slight, tokens.sizes, lengths)
        is_long = (lengths >= FEWEST_WORDS) & (own > 0)
        doubtful = np.flatnonzero(is_long & (tokens.sizes < SURELY_ENOUGH_TOKENS))
        is_long[doubtful] = word_counts(texts.gather(doubtful)) >= FEWEST_WORDS
        if is_long.any():
            cells = {"cell": reader.first_cell + rows[is_long], "is_slight": is_slight[is_long]}
            frames.append(pl.DataFrame(cells | described(tokens.hashes, starts[is_long], lengths[is_long])))
    return frames


def _holders(reader: _Reader, passages: Passages, chunk: pl.DataFrame) -> pl.DataFrame:
    groups, first_row = chunk[GROUP].cast(pl.Int64).to_numpy(), chunk[ROW].first() or 0
    frames = [HOLDERS.to_frame()]
    for rows, _, tokens in reader.blocks(chunk):
        for found in passages.occurrences(tokens):
            texts, start, length = (found[name].to_numpy() for name in ("text", "start", "length"))
            is_inner = (start > 0) & (start + length < tokens.sizes[texts]) | (not len(reader.template))
            holders = [
                found["passage"].to_numpy(),
                groups[rows[texts] - first_row],
                is_inner,
                reader.first_cell + rows[texts],
            ]
            is_longer = (length < tokens.sizes[texts]) & (length != reader.spans(tokens)[1][texts])
            frames.append(_one_for_each_group(pl.DataFrame(holders, HOLDERS, orient="col").filter(is_longer)))
    return _one_for_each_group(pl.concat(frames))


def _one_for_each_group(holders: pl.DataFrame) -> pl.DataFrame:
    return holders.group_by("passage", "group", "is_inner").min()
