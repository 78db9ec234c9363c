"""Phrases that every message shares."""

import re
from collections.abc import Iterable

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A scheme may be left with one slash, as it is by Path. Two letters tell it from a drive.
# A password may hold any character, so after `user:` only a port's digits show that there is none.
LOGIN = re.compile(r"(\w\w://?)(?:[^/?\s]*|[^/?\s:\[]*:(?!:|\d+[/?#])[^@\s]*(?:@[^/\s]*)?)@")
# Outside HTTP, a question mark with no `=` after it is part of a pattern.
QUERY = re.compile(r"(\bhttps?:/[^?\s]*|\w\w:/[^?\s]*(?=\?[^\s=]*=))\?[^\s'\"]*(?<![:,.])", re.IGNORECASE)


def counted(number: int, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """A share that is never rounded to none or to all."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def portion(part: int, whole: int, split: str) -> str:
    """'37 of 200 test rows (18.5%)'."""
    return f"{part:,} of {counted(whole, split + ' row')} ({percent(part / max(whole, 1))})"


def agreeing(number: int, singular: str, plural: str) -> str:
    return singular if number == 1 else plural


def listed(names: Iterable[str], most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def is_url(text: object) -> bool:
    return "://" in str(text)


def without_secrets(text: str) -> str:
    """The text, with no password or signed query in its addresses."""
    return QUERY.sub(r"\1", LOGIN.sub(r"\1", text))


def printable(text: str) -> str:
    """The text with control characters spelled out, so that data cannot drive the terminal."""
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
