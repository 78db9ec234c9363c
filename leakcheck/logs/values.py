"""Reads numbers and times, however a log spells them."""

from datetime import UTC, datetime
from typing import Any

LATEST_SECONDS = 1e11  # a larger timestamp is in milliseconds


def number(value: Any) -> float | None:
    """A logged value as a number: 0.93, "0.93", "0,93" and "93%" all are one."""
    if value is None or isinstance(value, bool):
        return None
    try:
        return float(value)
    except (TypeError, OverflowError):
        return None
    except ValueError:
        text = value.partition("±")[0].strip().removeprefix("tensor(").split(", ")[0].removesuffix(")")
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None


def seconds(value: Any) -> float | None:
    """A logged time as seconds since 1970. One without a zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        stamp = number(value)
        if stamp is None or not LATEST_SECONDS / 1000 < stamp < LATEST_SECONDS * 1000:
            return None
        return stamp / 1000 if stamp > LATEST_SECONDS else stamp
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
