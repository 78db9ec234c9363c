"""The two ways in which a check can fail to happen, and the messages that say so."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from leakcheck.wording import listed, without_secrets

# Whatever a message quotes is taken for a value, unless the word before it says that it is a name.
NAMING = r"\b(?:column|family|file|folder|key|matches|mean|named|option|rule|sheet|severity) "
QUOTATION = "|".join(rf"{mark}(?:[^{mark}\\]|\\.)*(?:{mark}|\\?$)" for mark in "'\"`")  # it may be cut short
QUOTED = re.compile(rf"({NAMING})?(?<!\w)({QUOTATION})")
OUR_COMMANDS = ("`leakcheck ", "`git ", "`dvc ", "`pip ")
LIBRARY_CAUSE = re.compile(r"^(cannot read .*?): .*", re.DOTALL)


class InputError(ValueError):
    """The input or the options cannot be used. The message gives the value and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


class NotChecked(Exception):
    """A rule does not apply here. The message is the reason that the report shows."""


def missing_extra(work: str, extra: str) -> InputError:
    return InputError(f"{work} needs the {extra} extra. In leakcheck's checkout, run: pip install '.[{extra}]'")


def unknown(kind: str, name: str, known: Iterable[str], where: str = "") -> InputError:
    """The error for a name that does not exist, with the one that was probably meant."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    near = get_close_matches(name.casefold(), by_folded, n=1)
    hint = f"Did you mean {by_folded[near[0]]!r}?" if near else f"Choose from {listed(by_folded.values(), 12)}."
    return InputError(f"no {kind} {name!r}{where and ' in ' + where}. {hint if by_folded else ''}".strip())


def without_values(message: str) -> str:
    """An error's message without the cell that caused it, and without a library's words, which could hold one."""

    def withheld(match: re.Match[str]) -> str:
        is_name, quoted = match.groups()
        return match[0] if is_name or quoted.startswith(OUR_COMMANDS) else "(a value)"

    return QUOTED.sub(withheld, LIBRARY_CAUSE.sub(r"\1", message))
