"""The last fit of each live estimator. It is kept beside the estimator, never on it."""

import io
import pickle
import weakref
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from leakcheck.guarding.calls import Call
from leakcheck.guarding.estimators import Learning, learning_of, members_of

if TYPE_CHECKING:
    from leakcheck.guarding.lineage import Fit

MOST_ORIGINALS = 3


@dataclass
class Entry:
    fit: "Fit | None" = None  # None where its rows were not read
    learning: Learning = Learning.NOTHING


class Fits:
    def __init__(self) -> None:
        # By id, because an estimator may define equality.
        self._entries: dict[int, tuple[weakref.ref[Any], Entry]] = {}
        self._passed_over: set[type] = set()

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

    def learning(self, call: Call) -> Learning:
        # A second fit may store the very same values, and so seem to store none.
        return max(self.of(call.owner).learning, learning_of(call.owner, call.data, call.before, call.parts))

    def inner_fit(self, call: Call) -> Learning:
        """A fit inside another, or inside cross-validation. It ends whatever was known of the estimator's rows."""
        learning = self.learning(call)
        self.put(call.owner, Entry(None, learning))
        return learning

    def pass_over(self, estimator: Any, *, is_fit: bool) -> None:
        """A call that is not looked at, to save time."""
        if is_fit:
            self._entries.pop(id(estimator), None)
            self._passed_over.add(type(estimator))
        elif (known := self._entries.get(id(estimator))) and known[1].fit:
            known[1].fit.applied_elsewhere = True

    def is_passed_over(self, estimator: Any) -> bool:
        return type(estimator) in self._passed_over and id(estimator) not in self._entries

    def share(self, estimator: Any, fit: "Fit") -> None:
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
