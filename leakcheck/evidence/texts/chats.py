"""Reads the words out of a cell that holds a list: chat messages, or plain strings."""

import ast
import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import polars as pl

LIST_START = r"""^\[\s*[{"']"""
ROLE_KEYS = ("role", "from", "speaker")
CONTENT_KEYS = ("content", "value", "text", "parts", "message", "utterance", "tool_calls", "function", "arguments")
SYSTEM_ROLES = ("system", "developer")
ANSWERING_ROLES = ("assistant", "gpt", "model", "bot", "ai", "tool", "function")
STOCK_CONVERSATIONS = 3


class Turn(NamedTuple):
    role: str
    content: str


@dataclass(frozen=True)
class Transcript:
    """A way to write a list down as one text, leaving some turns out."""

    ignored_roles: tuple[str, ...] = ()
    ignored_turns: frozenset[Turn] = frozenset()

    @classmethod
    def suiting(cls, cells: pl.Series) -> Self:
        """System prompts are left out, unless each of these distinct conversations tends to have its own."""
        counts = Counter(turn for cell in cells for turn in set(_turns(cell)) if turn.role in SYSTEM_ROLES)
        if 2 * len(counts) <= len(cells):
            return cls(SYSTEM_ROLES)
        return cls((), frozenset(turn for turn, count in counts.items() if count >= STOCK_CONVERSATIONS))

    def without_answers(self) -> Self:
        return replace(self, ignored_roles=self.ignored_roles + ANSWERING_ROLES)

    def of(self, cells: pl.Series) -> pl.Series:
        return pl.Series(list(map(self._written, cells.to_list())), dtype=pl.String)

    def _written(self, cell: str) -> str:
        kept = (turn for turn in _turns(cell) if turn.role not in self.ignored_roles and turn not in self.ignored_turns)
        # JSON can spell half of a surrogate pair, which is no character.
        return "\n".join(turn.content for turn in kept).encode(errors="replace").decode()


def _turns(cell: str) -> list[Turn]:
    """A cell that is no list is one turn."""
    items = _parsed(cell) if cell.startswith("[") else None
    return list(map(_turn, items)) if isinstance(items, list) else [Turn("", cell)]


def _parsed(cell: str) -> Any:
    """pandas writes a list to CSV as Python spells it."""
    try:
        return ast.literal_eval(cell) if cell.startswith(("[{'", "['")) else json.loads(cell)
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return None


def _turn(item: Any) -> Turn:
    match item:
        case {"role": str(role), "content": str(content)} if len(item) == 2:
            return Turn(role.lower(), content)
        case dict():
            return Turn(next((str(item[key]).lower() for key in ROLE_KEYS if item.get(key)), ""), _content(item))
    return Turn("", _content(item))


def _content(item: Any) -> str:
    if isinstance(item, dict):
        keys = [key for key in CONTENT_KEYS if key in item] or sorted(item.keys() - set(ROLE_KEYS), key=str)
        return _content([item[key] for key in keys])
    if isinstance(item, list):
        return " ".join(filter(None, map(_content, item)))
    return "" if item is None else str(item)
