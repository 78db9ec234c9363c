"""What is known about a batch of rows: which sets it belongs to, and which fits shaped its values."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from leakcheck.arrays import Ints, Mask
from leakcheck.bags import Bag
from leakcheck.guarding.estimators import Learning
from leakcheck.guarding.observations import Line


def signature(keys: Ints) -> int:
    """Names a batch by its rows, in order."""
    return hash(keys.tobytes())


@dataclass(eq=False)
class Fit:
    estimator: str
    line: Line
    rows: "Rows"
    learning: Learning
    supervised: bool = False
    resamples: bool = False
    selects: bool = False  # so its output also exists among the raw columns
    batches: frozenset[int] = frozenset()  # the identities of what `partial_fit` was given
    applied_elsewhere: bool = False  # until then, whatever bears its output is among its own rows
    output_seen: bool = False


@dataclass(frozen=True)
class Trace:
    """A batch's rows as they were when they went into a fitted transformer."""

    keys: Ints
    altered: Mask  # an imputer, for one, leaves most rows as they are
    ambiguity: float | None = None  # where rows were recognised by value: the share that equal another
    lags: int = 0  # how many columns hold the same series, where rows are windows onto it

    def take(self, positions: Ints, ambiguity: float | None = None) -> "Trace":
        known = [share for share in (self.ambiguity, ambiguity) if share is not None]
        return Trace(self.keys[positions], self.altered[positions], max(known, default=None), self.lags)


@dataclass(frozen=True, eq=False)
class Rows:
    keys: Ints
    identity: int  # the signature of the earliest known form of these very rows
    within: frozenset[int]  # the identities of batches that hold them all, their own included
    apart: frozenset[int] = frozenset()  # the identities of batches that a splitter kept from them
    held_out: bool | None = None  # which side of the last split they fell on
    traces: dict[Fit, Trace] = field(default_factory=dict)
    drawn_from: int | None = None  # the identity of the batch that a resampler made them from

    @classmethod
    def new(cls, keys: Ints) -> "Rows":
        identity = signature(keys)
        return cls(keys, identity, frozenset([identity]))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def bag(self) -> Bag:
        return Bag(self.keys)

    def is_apart_from(self, other: "Rows") -> bool:
        return bool(self.apart & other.within or self.within & other.apart)

    def part(self, positions: Ints) -> "Rows":
        part = Rows.new(self.keys[positions])
        traces = {fit: trace.take(positions) for fit, trace in self.traces.items()}
        return Rows(part.keys, part.identity, part.within | self.within, self.apart, self.held_out, traces)

    def sides(self, train: Ints, test: Ints) -> tuple["Rows", "Rows"]:
        kept, held = self.part(train), self.part(test)
        return (
            replace(kept, apart=self.apart | {held.identity}, held_out=False),
            replace(held, apart=self.apart | {kept.identity}, held_out=True),
        )

    def transformed(self, keys: Ints, fit: Fit | None) -> "Rows":
        """The same rows with new values, which owe something to `fit` if it learned anything."""
        if fit is None or fit.learning is Learning.NOTHING:
            return replace(self, keys=keys)
        return replace(self, keys=keys, traces=self.traces | {fit: Trace(self.keys, keys != self.keys)})

    def resampled(self, keys: Ints) -> tuple["Rows", Mask]:
        """The rows that a resampler made of these, and which of them show its work."""
        made = Rows.new(keys)
        positions, is_copy = self.bag.positions(made.bag), self.bag.has(keys)
        traces = {
            fit: Trace(np.where(is_copy, trace.keys[positions], keys), trace.altered[positions], trace.ambiguity)
            for fit, trace in self.traces.items()
        }
        added = ~self.bag.holds(made.bag)
        only_dropped = len(made) < len(self) and not added.any()
        made = replace(
            made, within=made.within | self.within, apart=self.apart, traces=traces, drawn_from=self.identity
        )
        return made, added | only_dropped

    def joined(self, more: "Rows") -> "Rows":
        traces = {
            fit: Trace(np.r_[trace.keys, other.keys], np.r_[trace.altered, other.altered], other.ambiguity)
            for fit, trace in self.traces.items()
            if (other := more.traces.get(fit))
        }
        return replace(Rows.new(np.r_[self.keys, more.keys]), apart=self.apart & more.apart, traces=traces)
