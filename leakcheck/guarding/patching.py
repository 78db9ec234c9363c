"""Puts a listener on every estimator and splitter class, present or yet to be defined, and takes it off again."""

import builtins
import operator
import sys
from collections.abc import Callable, Iterator
from functools import update_wrapper, wraps
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

FITS = frozenset({"fit", "partial_fit", "fit_transform", "fit_predict", "fit_resample"})
PREDICTS = frozenset({"predict", "predict_proba", "predict_log_proba", "decision_function", "score_samples"})
USES = PREDICTS | {"transform", "score"}
METHODS = FITS | USES
SCALERS = "sklearn.preprocessing._data"
WANTED = METHODS | {"get_n_splits"}

# Takes the method's name, the bound method, its owner and its arguments, and makes the call.
Listener = Callable[[str, Any, Any, tuple[Any, ...], dict[str, Any]], Any]


class WatchedMethod:
    """Stands in for a method, which may be one that only some instances offer."""

    def __init__(self, name: str, original: Any, patches: "Patches") -> None:
        self.original, self.patches = original, patches
        self.is_conditional = not isinstance(original, FunctionType)

        def watched(instance: Any, /, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            method = original.__get__(instance, type(instance))
            if patches.listener is None:
                return method(*args, **kwargs)
            return patches.listener(name, method, instance, args, kwargs)

        self.function = update_wrapper(watched, original)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self.function
        if self.is_conditional:
            self.original.__get__(instance, owner)  # raises AttributeError where the method is not on offer
        return MethodType(self.function, instance)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.original, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        """A class that is pickled by value, as for a worker process, travels without its patches."""
        return operator.getitem, ([self.original], 0)


class scale:
    """The estimator that a call of scikit-learn's function of this name amounts to."""

    __slots__ = ("__weakref__",)


class Patches:
    def __init__(self, listener: Listener | None) -> None:
        self.listener: Listener | None = listener
        self._replaced: list[tuple[Any, str, Any, Any]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        """A method that is pickled by value on its own finds no listener when it is loaded."""
        return Patches, (None,)

    def apply(self) -> None:
        for kind in _all_classes():
            self._watch(kind)
        self._replace(builtins, "__build_class__", self._class_builder())

    def before(self, owner: Any, name: str, notice: Callable[..., None]) -> None:
        """Have `notice` called with the arguments of each call of a plain function."""
        original = vars(owner)[name]

        @wraps(original)
        def noticed(*args: Any, **kwargs: Any) -> Any:
            notice(*args, **kwargs)
            return original(*args, **kwargs)

        self._replace(owner, name, noticed)

    def _replace(self, owner: Any, name: str, value: Any) -> None:
        original = _held(owner, name)
        setattr(owner, name, value)
        self._replaced.append((owner, name, original, value))

    def restore(self) -> None:
        self.listener = None
        while self._replaced:
            owner, name, original, value = self._replaced.pop()
            if _held(owner, name) is value:
                setattr(owner, name, original)

    def _watch(self, kind: type) -> None:
        if kind.__name__ == "StandardScaler" and kind.__module__ == SCALERS:
            self._watch_scale(sys.modules[SCALERS].scale)
        family = kind.__mro__
        defined = {name for base in family[:-1] for name in vars(base).keys() & WANTED}
        if "get_n_splits" in defined:
            names = frozenset({"split"})
        elif defined & FITS and defined - {"fit", "partial_fit"}:
            names = METHODS
        else:
            return
        for base in family:
            for name in vars(base).keys() & names:
                method = vars(base)[name]
                if self._is_unwatched(method):
                    self._replace(base, name, WatchedMethod(name, method, self))

    def _watch_scale(self, checked: Any) -> None:
        """`scale` uses no estimator. Patching it inside its decorator reaches every name it was imported under."""
        cell = dict(zip(checked.__code__.co_freevars, checked.__closure__ or (), strict=True)).get("func")
        if cell is None:
            return
        original = cell.cell_contents

        @wraps(original)
        def watched(*args: Any, **kwargs: Any) -> Any:
            if self.listener is None or kwargs.get("axis"):
                return original(*args, **kwargs)
            return self.listener("fit_transform", original, scale(), args, kwargs)

        self._replace(cell, "cell_contents", watched)

    def _is_unwatched(self, method: Any) -> bool:
        if isinstance(method, WatchedMethod):
            return method.patches is not self and self._is_unwatched(method.original)
        return isinstance(method, FunctionType) or type(method).__name__ == "_AvailableIfDescriptor"

    def _class_builder(self) -> Any:
        build = builtins.__build_class__

        def build_and_watch(*args: Any, **kwargs: Any) -> Any:
            made = build(*args, **kwargs)
            if isinstance(made, type) and self.listener is not None:
                self._watch(made)
            return made

        class Builder:
            # Some metaclasses read the locals of the frame above them, as pydantic's does. Choosing the builder
            # in a property puts no frame of ours there, except in code that defines an estimator.
            @property
            def __call__(self) -> Any:
                return build_and_watch if _may_define_estimator(sys._getframe(1).f_code) else build

        return Builder()


def _held(owner: Any, name: str) -> Any:
    return owner.cell_contents if isinstance(owner, CellType) else vars(owner).get(name)


def _may_define_estimator(code: CodeType) -> bool:
    """Whether it is at a module's top level, where there are no locals to hide, or has a class with our methods."""
    bodies = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    is_inner_guard = code.co_filename == __file__
    return code.co_name == "<module>" or is_inner_guard or any(WANTED.intersection(body.co_names) for body in bodies)


def _all_classes() -> Iterator[type]:
    seen, pending = set(), [object]
    while pending:
        for kind in type.__subclasses__(pending.pop()):
            if id(kind) not in seen:
                seen.add(id(kind))
                pending.append(kind)
                yield kind
