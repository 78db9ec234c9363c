"""One audit of a dataset or a log, with all its options. This module imports no data library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from leakcheck.logs.settings import LogSettings
from leakcheck.settings import AuditSettings, Choice, OutputSettings, Settings

Options = dict[str, Any]
CUMULATIVE = ("threshold", "severity", "ignore")
SIDE_FILES = ("split_file", "edges", "embedding")


@dataclass(frozen=True)
class Kind:
    key: str  # its list in the configuration
    paths_key: str
    command: str
    function: str  # in the Python interface
    settings: type[Choice]

    def own(self, options: Mapping[str, Any]) -> Options:
        """The options that mean something to this kind of check."""
        return only(options, self.settings, OutputSettings)


DATASET = Kind("datasets", "data", "audit", "audit", AuditSettings)
LOG = Kind("logs", "paths", "logs", "audit_logs", LogSettings)
KINDS = (DATASET, LOG)


@dataclass(frozen=True)
class Check:
    kind: Kind
    paths: Sequence[str]
    options: Options
    title: str
    configured_in: str = ""  # the file that gave options, where the user may not expect any

    @property
    def settings(self) -> Choice:
        return self.kind.settings.of(only(self.options, self.kind.settings))

    @property
    def outputs(self) -> OutputSettings:
        return OutputSettings.of(only(self.options, OutputSettings))

    @property
    def side_files(self) -> list[str]:
        """What is read beside the data."""
        values = [(name, self.options[name]) for name in SIDE_FILES if name in self.options]
        return [each for name, value in values if is_path(name, value) for each in several(value)]

    def with_flags(self, flags: Mapping[str, Any]) -> "Check":
        return replace(self, options=merged(self.options, self.kind.own(flags)))


def is_path(option: str, value: Any) -> bool:
    if option == "embedding":  # or else a column
        return str(value).lower().endswith(".npy")
    return option in (*SIDE_FILES, "baseline", "html", "rows")


def several(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def only(options: Mapping[str, Any], *settings: type[Settings]) -> Options:
    names = {each.name for kind in settings for each in fields(kind)}
    return {name: value for name, value in options.items() if name in names}


def merged(weaker: Mapping[str, Any], stronger: Mapping[str, Any]) -> Options:
    """Options by rule add up, with the stronger last. A stronger `select` also overrides a weaker `skip`."""
    kept = {name: value for name, value in weaker.items() if name != "skip" or "select" not in stronger}
    added = {name: (*weaker[name], *stronger[name]) for name in CUMULATIVE if name in weaker and name in stronger}
    return {**kept, **stronger, **added}
