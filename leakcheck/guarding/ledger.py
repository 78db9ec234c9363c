"""The record of which estimator was fitted on which rows, and of what became of those rows."""

import weakref
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from leakcheck.bags import Bag
from leakcheck.guarding.estimators import Learning
from leakcheck.guarding.lineage import Fit, Rows, Trace
from leakcheck.guarding.observations import Line
from leakcheck.guarding.outputs import Output
from leakcheck.guarding.tracing import Tracer
from leakcheck.row_hashes import MANY_ROWS, Table, table_of

STAMPED_ROWS = 100


@dataclass
class Batch:
    """A call's data. Its rows were hashed before the call could change them."""

    table: Table
    rows: Rows


class Ledger:
    def __init__(self) -> None:
        self._tracer = Tracer()
        self._last_output: tuple[weakref.ref[Any], int, Rows] | None = None

    def read(self, data: Any, *, fitting: bool) -> Batch | None:
        table = table_of(data)
        if table is None:
            return None
        rows = self._just_made(data, table) or self._tracer.identify(table, fitting=fitting)
        for fit in rows.traces:
            fit.output_seen = True
        return Batch(table, rows)

    @staticmethod
    def fitted(name: str, line: Line, batch: Batch, learning: Learning, supervised: bool, earlier: Fit | None) -> Fit:
        """`earlier` is the fit that this one adds to."""
        rows, batches = batch.rows, frozenset([batch.rows.identity])
        if earlier:
            rows = earlier.rows if batches <= earlier.batches else earlier.rows.joined(rows)
            batches |= earlier.batches
        return Fit(name, line, rows, learning, supervised, batches=batches)

    def selected(self, fit: Fit, batch: Batch, support: Any) -> None:
        """A feature selector's choice is often applied by hand, and so is taken as applied at once."""
        fit.selects = True
        if len(support) == batch.table.width and 0 < support.sum() < len(support):
            chosen = batch.table.only(np.flatnonzero(support))
            rows, unordered = batch.rows.transformed(chosen.keys, fit), Bag(chosen.unordered_keys)
            self._tracer.remember_output(Output(rows, chosen.width, False, [], None if chosen.is_sparse else unordered))

    def transformed(self, fit: Fit | None, batch: Batch, given: Any, result: Any) -> None:
        made = table_of(result[0] if isinstance(result, tuple) else result)
        if fit and batch.rows.identity != fit.rows.identity:
            fit.applied_elsewhere = True
        if made is not None and len(made) == len(batch.rows):
            rows = batch.rows.transformed(made.keys, fit)
            self._tracer.remember_output(
                Output.of(rows, made, None if batch.rows.traces or result is given else batch.table)
            )
            if isinstance(result, np.ndarray) and len(made) > MANY_ROWS:
                self._last_output = weakref.ref(result), _stamp(made), rows

    def resampled(self, fit: Fit, batch: Batch, result: Any) -> None:
        made = table_of(result[0])
        if made is None:
            return
        rows, altered = batch.rows.resampled(made.keys)
        if fit.learning is not Learning.NOTHING:
            # Made-up rows stand for those that they were made from. Kept rows also exist outside the output.
            fit.rows, fit.resamples, fit.applied_elsewhere = rows, True, True
            rows = replace(rows, traces=rows.traces | {fit: Trace(made.keys, altered)})
        self._tracer.remember_output(Output(rows, made.width, False, []))

    def divided(self, rows: Rows) -> None:
        """Rows that are split again are no test set themselves, whichever side they came from."""
        if rows.held_out:
            self._tracer.remember(replace(rows, held_out=None))

    def split(self, rows: Rows, train: Any, test: Any) -> None:
        for side in rows.sides(np.asarray(train), np.asarray(test)):
            self._tracer.remember(side)

    def _just_made(self, data: Any, table: Table) -> Rows | None:
        """A large output that goes straight into the next call is not hashed twice."""
        if self._last_output is None:
            return None
        reference, stamp, rows = self._last_output
        return rows if reference() is data and _stamp(table) == stamp else None


def _stamp(table: Table) -> int:
    return hash(table.glance(STAMPED_ROWS).tobytes())
