"""Writes what was found as TOML, with the reason for each guess beside it."""

import json
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from leakcheck.data.opening import open_dataset
from leakcheck.errors import InputError
from leakcheck.files import atomically
from leakcheck.progress import announce
from leakcheck.project.check import DATASET, Check
from leakcheck.project.configuration import OWN_FILE, PYPROJECT, find
from leakcheck.project.presence import require_present
from leakcheck.project.proposing.roles import Proposal, proposals
from leakcheck.project.proposing.survey import Candidate, Survey, survey
from leakcheck.settings import DataSettings
from leakcheck.wording import listed, printable, without_secrets

MOST_UNSPLIT = 3
HEADING = "# leakcheck: keys are the flags of `leakcheck audit`. The roles are guesses, so check them."


def destination() -> Path:
    if (existing := find()) and existing.path.parent == Path():
        raise InputError(
            f"{existing.path} already configures leakcheck. Edit it, or see a new proposal with --dry-run."
        )
    return Path(PYPROJECT if Path(PYPROJECT).is_file() else OWN_FILE)


def draft(paths: Sequence[str], prefix: str) -> str:
    """The configuration for these paths, or for whatever the working folder holds."""
    if paths:
        return "\n".join([HEADING, *_dataset(Candidate(list(paths)), prefix)]) + "\n"
    found = survey()
    blocks = ["\n".join(lines) for lines in _blocks(found, prefix)]
    if not found.datasets and not found.unsplit and not found.logs:
        raise InputError(
            "found no data and no experiment log here. Name the data: `leakcheck init train.csv test.csv`."
        )
    return HEADING + "\n" + "\n\n".join(blocks) + "\n"


def append(path: Path, text: str) -> None:
    """What the file holds stays as it is, byte for byte."""
    before = path.read_bytes() if path.exists() else b""
    newline = "\r\n" if b"\r\n" in before else "\n"
    gap = "" if not before else "\n" if before.endswith(b"\n") else "\n\n"
    content = before + (gap + text).replace("\n", newline).encode()
    try:
        tomllib.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"cannot add to {path}: {error}. Mend it, or paste what --dry-run prints.") from error
    with atomically(path) as scratch:
        scratch.write_bytes(content)


def _blocks(found: Survey, prefix: str) -> Iterator[list[str]]:
    # A table with no split fails every audit, so it is listed only for want of anything else.
    unsplit = [each.as_posix() for each in sorted(found.unsplit, key=lambda each: -each.stat().st_size)]
    chosen = [] if found.datasets else unsplit[:MOST_UNSPLIT]
    for candidate in [*found.datasets, *(Candidate([each]) for each in chosen)]:
        try:
            yield _dataset(candidate, prefix)
        except InputError as error:
            yield [*_heading(candidate, prefix), _comment(f"No roles are proposed: {error}")]
    if left := unsplit[len(chosen) :]:
        yield [_comment(f"Left out, as no split was found: {listed(left)}")]
    if found.logs:
        yield [f"[[{prefix}logs]]", f"paths = {_toml(found.logs)}"]


def _heading(candidate: Candidate, prefix: str) -> list[str]:
    options = (f"{key} = {_toml(value)}" for key, value in candidate.options.items())
    paths = list(map(without_secrets, candidate.paths))  # the configuration will be committed
    warning = [] if paths == candidate.paths else [_comment("The password or query of an address is left out.")]
    return [f"[[{prefix}datasets]]", *warning, f"data = {_toml(paths)}", *options]


def _dataset(candidate: Candidate, prefix: str) -> list[str]:
    announce(f"Looking at {listed(candidate.paths, 3)}")
    require_present(Check(DATASET, candidate.paths, {}, ""))
    with open_dataset(candidate.paths, DataSettings.of(candidate.options)) as data:
        lines = [*_heading(candidate, prefix), *map(_line, proposals(data))]
        if data.assignment.source == "simulated":
            lines.append(
                _comment("No split was found. Set `split` or `split-file`, or make one with `leakcheck split`.")
            )
    return lines


def _line(proposal: Proposal) -> str:
    return f"{'# ' * proposal.is_doubtful}{proposal.key} = {_toml(proposal.value)}  {_comment(proposal.why)}"


def _comment(text: str) -> str:
    return f"# {printable(text)}"


def _toml(value: str | list[str]) -> str:
    """JSON's strings and arrays are TOML's too, except that TOML also escapes the delete character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
