"""One call of a watched method."""

from dataclasses import dataclass, field
from typing import Any

from leakcheck.guarding.estimators import Learning, State

DATA_ARGUMENTS = ("X", "x", "raw_documents", "data", "df")


@dataclass(slots=True)
class Call:
    name: str
    method: Any
    owner: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    is_closed: bool = True  # whether calls inside it are its own business, like the steps of a pipeline
    is_watched: bool = False
    has_watched_inside: bool = False
    before: State = field(default_factory=dict)
    parts: list[Learning] = field(default_factory=list)  # what the transformers fitted inside it learned

    @property
    def data(self) -> Any:
        if self.args:
            return self.args[0]
        return next((self.kwargs[name] for name in DATA_ARGUMENTS if name in self.kwargs), None)

    @property
    def has_target(self) -> bool:
        return any(target is not None for target in (*self.args[1:2], self.kwargs.get("y")))

    @property
    def owner_name(self) -> str:
        return type(self.owner).__name__
