"""The two ways in which a check can fail to happen."""

from collections.abc import Iterable
from difflib import get_close_matches

from leakcheck.wording import listed


class InputError(ValueError):
    """The input or the options cannot be used. The message gives the value and the remedy."""


class NotChecked(Exception):
    """A rule does not apply here. The message is the reason that the report shows."""


def unknown(kind: str, name: str, known: Iterable[str], where: str = "") -> InputError:
    """The error for a name that does not exist, with the one that was probably meant."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    near = get_close_matches(name.casefold(), by_folded, n=1)
    hint = f"Did you mean {by_folded[near[0]]!r}?" if near else f"Choose from {listed(by_folded.values(), 12)}."
    return InputError(f"no {kind} {name!r}{where and ' in ' + where}. {hint if by_folded else ''}".strip())
