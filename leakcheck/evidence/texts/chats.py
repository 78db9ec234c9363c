"""Reads the words out of a cell that holds a list: chat messages, or plain strings."""

import ast
import json
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

LIST_START = r"""^\[\s*[{"']"""
ROLE_KEYS = ("role", "from", "speaker")
CONTENT_KEYS = ("content", "value", "text", "parts", "message", "utterance", "tool_calls", "function", "arguments")
SYSTEM_ROLES = ("system", "developer")
ANSWERING_ROLES = ("assistant", "gpt", "model", "bot", "ai", "tool", "function")
STOCK_CONVERSATIONS = 3


class Turn(NamedTuple):
    role: str
    content: str


def turns(cell: str) -> list[Turn]:
    """A cell that is no list is one turn."""
    items = _parsed(cell) if cell.startswith("[") else None
    if not isinstance(items, list):
        return [Turn("", cell)]
    return list(map(_turn, items))


def stock_turns(cells: Iterable[str]) -> frozenset[Turn]:
    """The system prompts that several of these distinct conversations have."""
    counts = Counter(turn for cell in cells for turn in set(turns(cell)) if turn.role in SYSTEM_ROLES)
    return frozenset(turn for turn, count in counts.items() if count >= STOCK_CONVERSATIONS)


def spoken(cell: str, stock: frozenset[Turn], with_answers: bool) -> str:
    kept = (turn for turn in turns(cell) if turn not in stock and (with_answers or turn.role not in ANSWERING_ROLES))
    # JSON can spell half of a surrogate pair, which is no character.
    return "\n".join(turn.content for turn in kept).encode(errors="replace").decode()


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
