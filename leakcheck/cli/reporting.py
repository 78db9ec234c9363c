"""What every checking command does with its reports."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import click

from leakcheck.cli.failure import CouldNotCheck
from leakcheck.settings import OutputSettings
from leakcheck.wording import printable

if TYPE_CHECKING:
    from leakcheck.report import Report

# These are published, so they never hold cell values.
CI_FORMATS = {"sarif": "sarif", "junit": "junit", "github": "annotations", "markdown": "markdown"}


def deliver(results: Sequence[tuple["Report", OutputSettings]]) -> NoReturn:
    """Write each report's files, print the reports as one document, and exit with the worst status."""
    reports = [report.redacted() if outputs.redact else report for report, outputs in results]
    written = [path for report, (_, outputs) in zip(reports, results, strict=True) for path in _write(report, outputs)]
    _print(reports, results[0][1].format)
    for path in written:
        click.echo(printable(f"Wrote {path}"), err=True)
    for report in reports:
        if report.obstacle:
            CouldNotCheck(f"{report.title}: {report.obstacle}" if len(reports) > 1 else report.obstacle).show()
    sys.exit(max(report.exit_code for report in reports))


def _never_started(report: "Report") -> bool:
    return bool(report.failure) and not report.inputs


def _write(report: "Report", outputs: OutputSettings) -> list[str]:
    from leakcheck.output import rows

    if _never_started(report):
        return []  # with nothing read, there is no telling whether these files are the user's data
    if outputs.html:
        report.to_html(outputs.html)
    if outputs.rows:
        rows.write(report, outputs.rows)
    return list(filter(None, (outputs.html, outputs.rows)))


def _print(reports: Sequence["Report"], form: str) -> None:
    from leakcheck.output import as_json

    if form in CI_FORMATS:
        text = import_module(f"leakcheck.output.{CI_FORMATS[form]}").render([each.redacted() for each in reports])
        click.echo(text.encode("utf-8", "replace"), nl=False)
    elif form == "json":
        click.echo(as_json.render(reports), nl=False)
    else:
        echo_text(_text(reports))


def echo_text(text: str) -> None:
    """Print text for people, with a question mark for any character that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "replace").decode(encoding), nl=False)


def _text(reports: Sequence["Report"]) -> str:
    from leakcheck.output import terminal

    colour = not os.environ.get("NO_COLOR")
    if len(reports) == 1:  # a lone check that could not start is told once, on standard error
        return "" if _never_started(reports[0]) else terminal.render(reports[0], colour=colour)
    blocks = [f"== {printable(each.title)} ==\n{terminal.render(each, colour=colour)}" for each in reports]
    return "\n".join([*blocks, f"{sum(each.ok for each in reports)} of {len(reports)} checks passed.\n"])
