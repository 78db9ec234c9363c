"""Collects what a package defines, so that adding a rule or a command means adding one file."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import TypeVar

Kind = TypeVar("Kind")


def instances_in(name: str, kind: type[Kind]) -> Iterator[Kind]:
    """The top-level objects of this kind in a module and in all modules below it."""
    module = import_module(name)
    yield from [value for value in vars(module).values() if isinstance(value, kind)]
    for child in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}."):
        yield from instances_in(child.name, kind)
