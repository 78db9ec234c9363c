"""Every option, declared once for the command line, Python and configuration.

A command's options are a dataclass that inherits the sets it needs. This module imports no data library.
"""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from leakcheck.errors import InputError, unknown


def option(metavar: str, help: str, default: Any = None, *, choices: tuple[str, ...] = ()) -> Any:
    """Declare an option. A tuple default makes it repeatable, and False makes it a switch."""
    return field(default=default, metadata={"metavar": metavar, "help": help, "choices": choices})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Settings:
    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check options that are keyed by their flags' names, with dashes or underscores."""
        declared = {each.name: each for each in fields(cls)}
        values = {}
        for key, value in given.items():
            name = key.replace("-", "_")
            if name not in declared:
                raise unknown("option", key, declared)
            if value is not None:
                values[name] = checked(declared[name], value)
        return cls(**values)

    def flags(self, only: "type[Settings] | None" = None) -> str:
        """The options that differ from their defaults, as typed in a shell. Objects have no spelling."""
        words: list[str] = []
        for each in fields(only or self):
            value = getattr(self, each.name)
            for item in value if isinstance(value, tuple) else [value]:
                if item is True:
                    words.append(flag(each.name))
                elif (isinstance(item, str | int | float) or hasattr(item, "__fspath__")) and item != each.default:
                    words += [flag(each.name), str(item)]
        return shlex.join(words)


def checked(declared: "Field[Any]", value: Any) -> Any:
    if isinstance(declared.default, tuple):
        if isinstance(value, Mapping):
            return tuple(_assignments(value))
        return tuple(value) if isinstance(value, list | tuple | set) else (value,)
    choices: Iterable[str] = declared.metadata["choices"]
    if choices and value not in choices:
        raise unknown("choice", str(value), choices, flag(declared.name))
    expected: Any = {bool: bool, int: int, float: int | float}.get(type(declared.default), object)
    if not isinstance(value, expected):
        raise InputError(f"{flag(declared.name)} takes a value like {declared.default!r}, not {value!r}")
    return value


def _assignments(table: Mapping[Any, Any]) -> Iterator[str]:
    """`{"a": {"b": 1}}` as the flag would give it: `a.b=1`."""
    for key, item in table.items():
        if isinstance(item, Mapping):
            yield from (f"{key}.{each}" for each in _assignments(item))
        else:
            yield f"{key}={item}"


@dataclass(frozen=True, kw_only=True)
class Roles(Settings):
    """What the columns mean."""

    target: Any = option("COL", "The label. It may be absent from the test split.")
    task: str | None = option(
        "", "What the target is for. [default: judged by its values]", choices=("classification", "regression")
    )
    id: Any = option("COL", "Names a row; never compared as a feature.")
    group: tuple[Any, ...] = option(
        "SPEC", "An entity that must stay in one split: COL, a+b or COL~REGEX. Repeatable.", ()
    )
    time: Any = option("SPEC", "Train must come first by this date, timestamp or ordinal: COL or date+hour.")
    time_format: str | None = option("FORMAT", "How dates are written, such as %d/%m/%Y.")
    series: Any = option("COL", "An entity that is forecast from its own past, and so may be in every split.")
    gap: Any = option("SPAN", "The least time between splits, such as 7d or 36h; a number for an ordinal time.")
    label_end: Any = option("COL", "When each row's label became known.")
    text: tuple[Any, ...] = option("COL", "Free text. Repeatable. [default: detected]", ())
    text_threshold: float = option("SHARE", "The Jaccard similarity from which two texts are copies.", 0.8)
    edges: Any = option("FILE", "A graph over the rows' --id: an edge list, GraphML, GEXF, GML or Pajek file.")
    hops: int = option("N", "How many edges apart two nodes still count as neighbours.", 1)
    transductive: bool = option("", "Using training neighbours is the task, so they are only noted.", False)
    link: Any = option("HEAD,TAIL", "The rows are themselves edges or triples, with these ends.")
    relation: Any = option("COL", "The relation of each triple.")
    directed: bool = option("", "An edge of --link is not the same as its reverse.", False)
    bipartite: bool = option("", "The heads and the tails of --link are different kinds of thing.", False)
    coords: Any = option("LAT,LON", "Where each row is, in degrees.")
    radius: Any = option("DISTANCE", "Places within this are neighbours, such as 5km or 200m.")
    image: Any = option("COL", "Paths to images.")
    embedding: Any = option("COL", "Vectors: a list column, or an .npy file with one for each row.")
    embedding_threshold: float = option("COSINE", "The cosine similarity from which two vectors are near copies.", 0.98)
    subgroup: tuple[Any, ...] = option("COL", "A population that each split must represent. Repeatable.", ())
    exclude: tuple[Any, ...] = option("COL", "Not a model input. Repeatable.", ())


@dataclass(frozen=True, kw_only=True)
class Reading(Settings):
    """How the data files are written, where that cannot be seen."""

    separator: str | None = option("CHAR", "The field separator. [default: detected]")
    encoding: str | None = option("NAME", "The text encoding. [default: UTF-8, UTF-16 or Windows-1252, detected]")
    decimal: str | None = option(
        "", "The decimal mark, which settles numbers such as 1,234. [default: detected]", choices=("point", "comma")
    )
    sheet: str | None = option("NAME", "The sheet of a workbook. [default: the only one with a table]")
    no_header: bool = option("", "The files have no header; columns are column_1, column_2, ...", False)


@dataclass(frozen=True, kw_only=True)
class GivenSplit(Settings):
    """Where the split is recorded."""

    split: Any = option("COL", "The split or fold column. [default: detected]")
    split_file: tuple[Any, ...] = option("[NAME=]FILE", "Assignments kept apart from the data. Repeatable.", ())
    cv: str = option(
        "", "Train each fold on all the others, or on the earlier ones only.", "kfold", choices=("kfold", "forward")
    )


@dataclass(frozen=True, kw_only=True)
class Scale(Settings):
    """Where the work runs."""

    memory: Any = option(
        "SIZE", "Spill to disk if the data would take more than this, such as 2GB. [default: half of what is free]"
    )
    scheduler: Any = option("ADDRESS", "Run on the Dask cluster whose scheduler is here, such as tcp://HOST:8786.")


@dataclass(frozen=True, kw_only=True)
class Choice(Settings):
    """Which rules run, and what fails."""

    select: tuple[str, ...] = option("RULE,...", "Run only these rules or families.", ())
    skip: tuple[str, ...] = option("RULE,...", "Leave out these rules or families.", ())
    threshold: tuple[str, ...] = option(
        "RULE.OPTION=N", "Change a rule's option; `leakcheck explain RULE` lists them. Repeatable.", ()
    )
    severity: tuple[str, ...] = option(
        "RULE=LEVEL", "Report a rule or family as error, warning or note. Repeatable.", ()
    )
    ignore: tuple[Any, ...] = option("RULE[:COL]=REASON", "Accept a rule's findings, and say why. Repeatable.", ())
    fail_on: str = option("", "The least severity that fails.", "error", choices=("error", "warning", "note"))
    baseline: Any = option("FILE", "Fail only on what this file does not already record.")
    update_baseline: bool = option("", "Record today's findings in the --baseline file.", False)
    name: str | None = option("NAME", "What the configuration and the baseline call this check. [default: its files]")


@dataclass(frozen=True, kw_only=True)
class DataSettings(Scale, Reading, GivenSplit, Roles):
    """All that it takes to load a dataset."""


@dataclass(frozen=True, kw_only=True)
class AuditSettings(Choice, DataSettings):
    """The options of `leakcheck audit`."""


@dataclass(frozen=True, kw_only=True)
class OutputSettings(Settings):
    """What becomes of a report."""

    format: str = option("", "What to print.", "text", choices=("text", "json", "sarif", "junit", "github", "markdown"))
    html: str | None = option("FILE", "Also write a self-contained HTML report.")
    rows: str | None = option("FILE", "Also write every affected row as CSV.")
    redact: bool = option("", "Leave cell values out of the terminal, JSON and HTML.", False)
