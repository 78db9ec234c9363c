"""The report as text: the verdict, each finding with an example and its fix, then the rest."""

import shutil
import textwrap
from collections.abc import Iterator

from click import style, unstyle

from leakcheck.output.differences import Span, marked_cells
from leakcheck.output.stories import Story, stories_of
from leakcheck.output.verdict import verdict_of
from leakcheck.results.finding import Example, Excerpt, Severity
from leakcheck.results.outcome import Outcome
from leakcheck.results.table import ResultTable
from leakcheck.wording import counted, printable, shortened

COLOURS = {"error": "red", "warning": "yellow", "note": "cyan", "pass": "green"}
MOST_REPEATS, MOST_FIXES = 4, 3


def render(outcome: Outcome, *, colour: bool) -> str:
    width = max(60, min(shutil.get_terminal_size((120, 24)).columns, 140))
    stories = [list(_story(story, width)) for story in stories_of(outcome.findings)]
    blocks = [list(_opening(outcome, width)), *stories, *map(_table, outcome.tables), list(_closing(outcome, width))]
    text = "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
    return text if colour else unstyle(text)


def _wrapped(label: str, text: str, width: int, indent: int) -> str:
    """Plain text after a styled label, folded under a hanging indent."""
    room = " " * len(unstyle(label))
    folded = textwrap.fill(
        printable(text),
        width,
        initial_indent=room,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return label + folded[len(room) :]


def _opening(outcome: Outcome, width: int) -> Iterator[str]:
    verdict = verdict_of(outcome)
    yield _wrapped(
        style(f"{verdict.title}: ", fg=COLOURS[verdict.tone], bold=True), verdict.reach or verdict.tally, width, 2
    )
    if outcome.headline:
        yield _wrapped("", outcome.headline, width, 0)
    context = [outcome.title, outcome.extent, verdict.reach and verdict.tally]
    yield style(_wrapped("", " · ".join(filter(None, context)), width, 2), dim=True)


def _story(story: Story, width: int, indent: int = 0) -> Iterator[str]:
    lead, margin = story.lead, " " * indent
    heading = style(f"{lead.severity}[{lead.rule}]", fg=COLOURS[lead.severity], bold=True)
    yield _wrapped(f"{margin}{heading}: ", lead.message, width, indent + 2)
    is_brief = lead.severity is Severity.NOTE
    for example in lead.examples[: 0 if is_brief else 1]:
        yield from (margin + line for line in _example(example, width - indent))
    for repeat in story.repeats[:MOST_REPEATS]:
        yield _wrapped(margin + style("  also: ", bold=True), repeat.message, width, indent + 8)
    if hidden := story.repeats[MOST_REPEATS:]:
        yield f"{margin}        and {counted(len(hidden), 'more finding')}; --format json lists them all"
    for fix in () if is_brief else story.fixes[:MOST_FIXES]:
        yield _wrapped(margin + style("  fix: ", fg="green", bold=True), fix, width, indent + 7)
    if story.sequels:
        yield style("  Among the same rows:", bold=True)
    for sequel in story.sequels:
        yield from _story(sequel, width, indent + 4)


def _example(example: Example, width: int) -> Iterator[str]:
    sides = [(example.subject, example.partner)]
    if example.partner:
        sides.append((example.partner, example.subject))
    titles = [printable(f"{side.place}{side.label and f' ({side.label})'}") for side, _ in sides]
    title_width = max(map(len, titles))
    is_stacked = title_width > width // 2
    room = width - 8 - (0 if is_stacked else title_width)
    for arrow, title, (side, other) in zip(("  --> ", "      "), titles, sides, strict=False):
        gap = "\n        " if is_stacked else " " * (title_width - len(title) + 2)
        yield (style(arrow, fg="blue", bold=True) + title + gap + _cells(side, other, room)).rstrip()
    similarity = "" if example.similarity is None else f"similarity {example.similarity:.4g}"
    if remark := "; ".join(filter(None, [similarity, example.remark])):
        yield _wrapped("      ", remark, width, 6)


def _cells(excerpt: Excerpt, other: Excerpt | None, room: int) -> str:
    """As many cells as fit, those that differ first."""
    cells = sorted(marked_cells(excerpt, other).items(), key=lambda cell: not any(span.differs for span in cell[1]))
    shown: list[str] = []
    for name, spans in cells:
        text = style(printable(shortened(name, 30)) + "=", dim=True) + _value(spans, max(24, room - len(name) - 4))
        room -= len(unstyle(text)) + 2
        if shown and room < 0:
            shown.append("…")
            break
        shown.append(text)
    return "  ".join(shown)


def _value(spans: list[Span], room: int) -> str:
    if sum(len(span.text) for span in spans) > room and len(spans) > 1 and len(spans[0].text) > room // 3:
        spans = [spans[0]._replace(text="…" + spans[0].text[-room // 3 :]), *spans[1:]]
    pieces = []
    for text, differs in spans:
        shown = shortened(printable(text), max(room, 1))
        # The brackets mark a difference where there is no colour.
        pieces.append(style(f"«{shown}»", fg="magenta", bold=True) if differs else shown)
        room -= len(unstyle(pieces[-1]))
        if room <= 0:
            break
    return "".join(pieces) or "(blank)"


def _table(table: ResultTable) -> list[str]:
    cells = [[shortened(printable(cell), 60) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    header, *rows = ("  " + "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)
    return [style(printable(table.title), bold=True), style(header, dim=True), *rows]


def _closing(outcome: Outcome, width: int) -> Iterator[str]:
    if outcome.passed:
        yield _wrapped(style("Passed: ", fg="green", bold=True), ", ".join(outcome.passed), width, 2)
    not_checked = [f"{rules}: {reason}" for reason, rules in outcome.skipped_by_reason.items()]
    for title, lines in (
        ("Accepted:", outcome.acceptances),
        ("Not checked:", not_checked),
        ("Assumed:", outcome.assumptions),
    ):
        if lines:
            yield style(title, bold=True)
            yield from (_wrapped("  ", line, width, 4) for line in lines)
    if outcome.remedy:
        yield "\n" + style("To split without the leaks: ", bold=True) + printable(outcome.remedy)
