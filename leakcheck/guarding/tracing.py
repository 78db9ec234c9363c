"""Remembers the batches that splitters and transformers gave out, and tells a new batch's history from them."""

from collections.abc import Iterator
from dataclasses import replace

from leakcheck.guarding.lineage import Rows, signature
from leakcheck.guarding.outputs import Output
from leakcheck.row_hashes import Table

MOST_BATCHES = 1024
MOST_OUTPUTS = 48
MOST_ROWS = 8_000_000  # in either store, unless it is down to its last few entries
LAST_FEW = 8


class Tracer:
    def __init__(self) -> None:
        self._batches: dict[int, Rows] = {}  # by signature, the last used last
        self._batch_rows = 0
        self._outputs: list[Output] = []  # the last used first

    def remember(self, rows: Rows) -> Rows:
        name = signature(rows.keys)
        self._batch_rows += len(rows) - len(self._batches.pop(name, ()))
        self._batches[name] = rows
        while len(self._batches) > MOST_BATCHES or (self._batch_rows > MOST_ROWS and len(self._batches) > LAST_FEW):
            self._batch_rows -= len(self._batches.pop(next(iter(self._batches))))
        return rows

    def remember_output(self, output: Output) -> None:
        self.remember(output.rows)
        if output.rows.traces:
            self._outputs = [output, *self._outputs[: MOST_OUTPUTS - 1]]
            while len(self._outputs) > LAST_FEW and sum(len(each.rows) for each in self._outputs) > MOST_ROWS:
                self._outputs.pop()

    def identify(self, table: Table, *, fitting: bool) -> Rows:
        rows = self._batches.get(signature(table.keys))
        if rows is None:
            rows = Rows.new(table.keys)
            for found in self._histories(table, from_end=not fitting):
                rows = _merged(rows, found)
        return self.remember(rows)

    def _histories(self, table: Table, from_end: bool) -> Iterator[Rows]:
        outputs = sorted(self._outputs, key=lambda output: len(output.rows) != len(table))
        for output in outputs:
            if output.width == table.width and (found := output.find_rows(table, from_end)):
                yield self._used(output, found)
                return
        columns: set[int] = set()
        starts: set[int] = set()
        for output in outputs:
            if output.columns and (found := output.find_columns(table, columns, from_end)):
                yield self._used(output, found)
            elif output.is_sparse and output.width < table.width:
                for start in {0, table.width - output.width} - starts:
                    if found := output.find_block(table, start, from_end):
                        starts.add(start)
                        yield self._used(output, found)

    def _used(self, output: Output, found: Rows) -> Rows:
        self._outputs.remove(output)
        self._outputs.insert(0, output)
        return found


def _merged(rows: Rows, found: Rows) -> Rows:
    """Add what some of the columns tell. Only an output that was found whole says which rows these are."""
    traces = found.traces | rows.traces
    if any(trace.ambiguity is None for trace in found.traces.values()):
        return replace(found, keys=rows.keys, within=found.within | rows.within, traces=traces)
    return replace(rows, traces=traces)
