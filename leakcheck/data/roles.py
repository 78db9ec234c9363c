"""Finds the columns that the role options name."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import polars as pl

from leakcheck.data.keys import Key
from leakcheck.errors import InputError, unknown
from leakcheck.settings import Roles, flag

DEPENDENT_OPTIONS = {
    "time": ("gap", "label_end", "series", "time_format"),
    "link": ("relation", "directed", "bipartite"),
    "coords": ("radius",),
    "radius": ("coords",),
}


@dataclass(frozen=True)
class Columns:
    """The roles, by the columns' own names. Each field is named after its option."""

    target: str | None
    id: Key | None
    group: tuple[Key, ...]
    time: tuple[str, ...]
    series: Key | None
    label_end: str | None
    text: tuple[str, ...]
    link: tuple[str, ...]
    relation: str | None
    coords: tuple[str, ...]
    image: str | None
    embedding: str | None  # None too where the vectors are in a file or an array
    subgroup: tuple[str, ...]
    exclude: tuple[str, ...]

    def named_by(self, *roles: str) -> list[str]:
        """The columns with any of these roles."""
        names: list[str] = []
        for value in (getattr(self, role) for role in roles):
            for each in value if isinstance(value, tuple) else filter(None, [value]):
                names += each.columns if isinstance(each, Key) else [each]
        return list(dict.fromkeys(names))

    def by_flag(self) -> dict[str, list[str]]:
        return {flag(role.name): self.named_by(role.name) for role in fields(self)}


def resolve_roles(roles: Roles, names: Sequence[str], where: str) -> Columns:
    find = ColumnFinder(names, where)
    if roles.hops < 1:
        raise InputError(f"--hops must be at least 1, not {roles.hops}")
    if not 0 < roles.text_threshold <= 1:
        raise InputError(f"--text-threshold must be above 0 and at most 1, not {roles.text_threshold}")
    for needed, options in DEPENDENT_OPTIONS.items():
        for option in options if getattr(roles, needed) is None else ():
            if getattr(roles, option) is not None and getattr(roles, option) is not False:
                raise InputError(f"{flag(option)} needs {flag(needed)}")
    return Columns(
        target=None if roles.target is None else find.column(roles.target),
        id=None if roles.id is None else find.key(roles.id),
        group=tuple(dict.fromkeys(map(find.key, roles.group))),
        time=() if roles.time is None else find.several(roles.time, "+"),
        series=None if roles.series is None else find.key(roles.series),
        label_end=None if roles.label_end is None else find.column(roles.label_end),
        text=tuple(name for spec in roles.text for name in find.several(spec, ",")),
        link=find.pair(roles.link, "--link HEAD,TAIL"),
        relation=None if roles.relation is None else find.column(roles.relation),
        coords=find.pair(roles.coords, "--coords LAT,LON"),
        image=None if roles.image is None else find.column(roles.image),
        embedding=find.column(roles.embedding) if _names_column(roles.embedding) else None,
        subgroup=tuple(name for spec in roles.subgroup for name in find.several(spec, ",")),
        exclude=tuple(name for spec in roles.exclude for name in find.several(spec, ",")),
    )


@dataclass(frozen=True)
class ColumnFinder:
    names: Sequence[str]
    where: str

    def match(self, wanted: Any) -> str | None:
        """The column of this name, or else the only one with this name in another case, or at this position."""
        if str(wanted) in self.names:
            return str(wanted)
        if isinstance(wanted, int) and -len(self.names) <= wanted < len(self.names):
            return self.names[wanted]
        alike = [name for name in self.names if name.casefold() == str(wanted).strip().casefold()]
        return alike[0] if len(alike) == 1 else None

    def column(self, wanted: Any) -> str:
        if (name := self.match(wanted)) is None:
            raise unknown("column", str(wanted), self.names, self.where)
        return name

    def several(self, spec: Any, joiner: str) -> tuple[str, ...]:
        if isinstance(spec, list | tuple):
            return tuple(map(self.column, spec))
        return (name,) if (name := self.match(spec)) else tuple(map(self.column, str(spec).split(joiner)))

    def pair(self, spec: Any, usage: str) -> tuple[str, ...]:
        names = () if spec is None else self.several(spec, ",")
        if spec is not None and len(set(names)) != 2:
            raise InputError(f"{usage} takes two columns, not {spec!r}")
        return names

    def key(self, spec: Any) -> Key:
        if isinstance(spec, str) and "~" in spec and not self.match(spec):
            name, _, pattern = spec.partition("~")
            return Key(spec, (self.column(name),), _capturing(pattern))
        columns = self.several(spec, "+")
        return Key("+".join(columns), columns)


def _names_column(embedding: Any) -> bool:
    return isinstance(embedding, str) and not embedding.lower().endswith(".npy")


def _capturing(pattern: str) -> str:
    try:
        captures = pl.Series([""]).str.extract_groups(pattern).struct.fields
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{pattern!r} is not a regular expression: {str(error).strip().splitlines()[-1]}") from None
    return pattern if captures else f"({pattern})"
