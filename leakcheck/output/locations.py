"""Where a finding stands, as a code host wants it: in a file of the repository, on a line."""

import os
from pathlib import Path

from leakcheck.paths import relative, repository_root
from leakcheck.results.finding import Finding, Place
from leakcheck.results.outcome import Outcome
from leakcheck.wording import printable


def place_of(finding: Finding, outcome: Outcome) -> Place | None:
    """The first example's place, or else the last file read, which is usually the held-out one."""
    places = [example.subject.place for example in finding.examples[:1]]
    places += [Place(str(path)) for path in outcome.inputs[-1:]]
    return next(filter(None, map(in_repository, places)), None)


def in_repository(place: Place) -> Place | None:
    """None for a place that is no file, such as a frame or a server."""
    path, root = Path(place.file), repository_root()
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that no file could have
        return None
    name = relative(path, root)
    return Place(path.absolute().as_posix() if name.startswith("../") else name, place.line, place.row)


def pointers(finding: Finding) -> list[str]:
    """Each example's place, with its partner's."""
    return [
        f"{each.subject.place} with {each.partner.place}" if each.partner else str(each.subject.place)
        for each in finding.examples
    ]


def account(finding: Finding) -> list[str]:
    """The lines that tell a finding in full, without cell values."""
    places = "; ".join(pointers(finding))
    lines = [finding.message, places and f"For example: {places}", finding.fix and f"Fix: {finding.fix}"]
    return [printable(line) for line in lines if line]
