"""The last fit of each live estimator. It is kept beside the estimator, never on it."""

import io
import pickle
import weakref
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from leakcheck.guarding.estimators import Learning, members_of
from leakcheck.guarding.lineage import Fit

MOST_ORIGINALS = 3


@dataclass
class Entry:
    fit: Fit | None = None  # None where its rows were not read
    learning: Learning = Learning.NOTHING
    is_passed_over: bool = False  # to save time


class Fits:
    def __init__(self) -> None:
        # By id, because an estimator may define equality.
        self._entries: dict[int, tuple[weakref.ref[Any], Entry]] = {}

    def of(self, estimator: Any) -> Entry:
        if known := self._entries.get(id(estimator)):
            return known[1]
        attributes = getattr(estimator, "__dict__", {})
        if attributes.get("prefit") is True or type(estimator).__name__ == "FrozenEstimator":
            return self.of(attributes.get("estimator"))
        return Entry()

    def of_original(self, copy: Any) -> Entry:
        """For an estimator that was copied, or saved and loaded: the entry of a live one in the same state."""
        if id(copy) not in self._entries and hasattr(copy, "get_params"):
            live = ((reference(), entry) for reference, entry in reversed(list(self._entries.values())) if entry.fit)
            alike = islice(((other, entry) for other, entry in live if type(other) is type(copy)), MOST_ORIGINALS)
            self.put(copy, next((entry for other, entry in alike if _in_same_state(other, copy)), self.of(copy)))
        return self.of(copy)

    def put(self, estimator: Any, entry: Entry) -> None:
        key, entries = id(estimator), self._entries
        with suppress(TypeError):  # a class with slots; the report says that its fit was not seen
            entries[key] = weakref.ref(estimator, lambda _: entries.pop(key, None)), entry

    def share(self, estimator: Any, fit: Fit) -> None:
        """Give a pipeline's steps and a search's winner the fit of the whole."""
        for member in members_of(estimator):
            known = self.of(member)
            if known.fit is None:
                own = replace(fit, estimator=type(member).__name__, learning=known.learning, applied_elsewhere=True)
                self.put(member, Entry(own, known.learning))


def _in_same_state(one: Any, other: Any) -> bool:
    try:
        return _pickled(one) == _pickled(other)
    except Exception:  # pickling runs the estimator's own code
        return False


def _pickled(estimator: Any) -> bytes:
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream)
    pickler.fast = True  # which parts are shared differs between an original and its copy
    pickler.dump(estimator)
    return stream.getvalue()
