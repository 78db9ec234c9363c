"""An assignment is a list of comparisons, each a set of training rows and a set of held-out rows.

Rows that are treated alike in every comparison form a *part*. Summaries are kept by part, so that one pass over the
data serves any number of folds.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from leakcheck.arrays import Ints, Mask, blocks, tally
from leakcheck.data.splits.names import ALL_FOLDS, DROPPED, TEST, TRAIN, fold_name, is_fold, is_test, split_order


@dataclass(frozen=True, eq=False)
class Side:
    """One side of a comparison."""

    name: str
    parts: Mask
    part_of_row: Ints = field(repr=False)
    size: int

    @property
    def mask(self) -> Mask:
        return self._holds(self.part_of_row)

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(self.mask)

    def in_blocks(self, backwards: bool = False) -> Iterator[Ints]:
        """The rows, some at a time."""
        step = -1 if backwards else 1
        for block in list(blocks(len(self.part_of_row)))[::step]:
            yield np.flatnonzero(self._holds(self.part_of_row[block]))[::step] + block.start

    def _holds(self, parts: Ints) -> Mask:
        own = np.flatnonzero(self.parts)
        return parts == int(own[0]) if len(own) == 1 else self.parts[parts]


@dataclass(frozen=True, eq=False)
class Comparison:
    train: Side  # the earlier split, which may be validation
    held_out: Side

    @property
    def names(self) -> tuple[str, str]:
        return self.train.name, self.held_out.name


@dataclass(eq=False)
class Assignment:
    source: str  # column, files, split-file, splitter or simulated
    part_of_row: Ints
    splits: dict[str, Mask]  # the parts of each split, in order
    pairs: Sequence[tuple[str, Mask, str, Mask]]  # the name and parts of each side of each comparison
    unassigned: Mask  # the parts in no split that were not dropped
    columns: Sequence[str] = ()  # those that record the split, and so are no features
    repeated_files: Sequence[tuple[str, str, str]] = ()  # a file, and two splits that it is in

    @cached_property
    def part_sizes(self) -> Ints:
        return tally(self.part_of_row, len(self.unassigned))

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """A row on both sides counts as held out here; `bad-assignment` reports it."""
        sides = (
            (self.side(first, train & ~held), self.side(second, held)) for first, train, second, held in self.pairs
        )
        return [Comparison(train, held_out) for train, held_out in sides if train.size and held_out.size]

    @property
    def sizes(self) -> dict[str, int]:
        return {name: self.side(name, parts).size for name, parts in self.splits.items()}

    @property
    def fitting(self) -> Side:
        """The rows that models may be fitted or chosen on: all but the tests."""
        parts = np.any([train for name, train, _, _ in self.pairs if not is_test(name)] + [self._parts(False)], axis=0)
        return self.side(TRAIN, parts & ~self._parts(True))

    @property
    def pooled_sides(self) -> list[Side]:
        """The splits, with all folds as one, since their scores are pooled."""
        folds = [parts for name, parts in self.splits.items() if is_fold(name)]
        named = [self.side(name, parts) for name, parts in self.splits.items() if not is_fold(name)]
        return named + ([self.side(ALL_FOLDS, _union(*folds))] if folds else [])

    def side(self, name: str, parts: Mask) -> Side:
        return Side(name, parts, self.part_of_row, int(self.part_sizes[parts].sum()))

    def rows_of(self, split: str) -> Ints:
        return self.side(split, self.splits[split]).rows

    def _parts(self, tests: bool) -> Mask:
        chosen = [parts for name, parts in self.splits.items() if is_test(name) == tests]
        return _union(np.zeros_like(self.unassigned), *chosen)


def of_labels(source: str, part_of_row: Ints, labels: Sequence[Iterable[str | int]], forward: bool) -> Assignment:
    """From the splits or fold numbers of each part. A part with no label is unassigned."""
    members: dict[str | int, Mask] = {}
    for part, own in enumerate(labels):
        for label in own:
            members.setdefault(TRAIN if label == -1 else label, np.zeros(len(labels), bool))[part] = True
    nowhere = np.zeros(len(labels), bool)
    unassigned = ~_union(nowhere, *members.values())
    members.pop(DROPPED, None)
    folds = {number: members[number] for number in sorted(label for label in members if isinstance(label, int))}
    named = {
        name: members[name] for name in sorted((each for each in members if isinstance(each, str)), key=split_order)
    }
    always_train = named.pop(TRAIN, nowhere)
    pairs = []
    for number, held in folds.items():
        others = [parts for other, parts in folds.items() if (other < number if forward else other != number)]
        pairs.append((TRAIN, _union(always_train, *others), fold_name(number), held))
    if not folds and not named:
        named[TEST] = nowhere
    ordered = {TRAIN: _union(always_train, *folds.values())} | named
    pairs += [(*earlier, *later) for earlier, later in combinations(ordered.items(), 2)]
    shows_train = not folds or named or always_train.any()
    splits = (
        ({TRAIN: ordered[TRAIN] if named else always_train} if shows_train else {})
        | {fold_name(number): parts for number, parts in folds.items()}
        | named
    )
    return Assignment(source, _compact(part_of_row, len(labels)), splits, pairs, unassigned)


def of_memberships(source: str, rows: int, members: Mapping[str | int, Ints], forward: bool) -> Assignment:
    """From the rows of each split, which may overlap."""
    part_of_row, inside = partition(rows, members.values())
    labels = [
        [label for label, parts in zip(members, inside, strict=True) if parts[part]] for part in range(len(inside[0]))
    ]
    # A part with no rows for each split, so that an empty split is still known.
    return of_labels(source, part_of_row, [*labels, *([label] for label in members)], forward)


def of_folds(rows: int, folds: Sequence[tuple[Ints, Ints]]) -> Assignment:
    """From the training and held-out positions that a splitter yields. It may leave rows out on purpose."""
    part_of_row, inside = partition(rows, (side for fold in folds for side in fold))
    pairs = [(TRAIN, inside[2 * number], fold_name(number), inside[2 * number + 1]) for number in range(len(folds))]
    splits = {name: held for _, _, name, held in pairs}
    return Assignment("splitter", part_of_row, splits, pairs, np.zeros_like(inside[0]))


def partition(rows: int, sets: Iterable[Ints]) -> tuple[Ints, list[Mask]]:
    """The coarsest parts that lie wholly inside or outside each set, and each set's parts."""
    part_of_row, count = np.zeros(rows, np.int64), 1
    inside: list[Mask] = []
    for members in sets:
        part_of_row *= 2
        part_of_row[members] |= 1
        used = np.flatnonzero(np.bincount(part_of_row, minlength=2 * count))
        renumbered = np.zeros(2 * count, np.int64)
        renumbered[used] = np.arange(len(used))
        if len(used) > count:
            inside = [parts[used // 2] for parts in inside]
        inside.append(used % 2 == 1)
        part_of_row, count = renumbered[part_of_row], len(used)
    return _compact(part_of_row, count), inside


def _union(*masks: Mask) -> Mask:
    return np.asarray(np.any(masks, axis=0))


def _compact(part_of_row: Ints, count: int) -> Ints:
    return part_of_row.astype(np.min_scalar_type(count))
