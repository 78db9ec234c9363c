"""What every checking command does with its reports."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn

import click

from leakcheck.cli.failure import CouldNotCheck
from leakcheck.errors import InputError
from leakcheck.settings import OutputSettings
from leakcheck.wording import printable

if TYPE_CHECKING:
    from leakcheck.report import Report

# These are published, so they never hold cell values.
CI_FORMATS = {"sarif": "sarif", "junit": "junit", "github": "annotations", "markdown": "markdown"}


@dataclass(frozen=True, kw_only=True)
class Outputs(OutputSettings):
    @classmethod
    def take(cls, options: dict[str, Any]) -> "Outputs":
        """Remove the output options from a command's options."""
        outputs = cls.of({name: options.pop(name) for name in cls.__dataclass_fields__})
        guard_errors(outputs)
        return outputs


def guard_errors(outputs: OutputSettings) -> None:
    """Under --redact, an error that ends the command quotes no cell either."""
    if outputs.redact:
        click.get_current_context().with_resource(_errors_redacted())


@contextmanager
def _errors_redacted() -> Iterator[None]:
    from leakcheck.results.redaction import without_values

    try:
        yield
    except InputError as error:
        error.args = (without_values(str(error)),)
        raise


def deliver(report: "Report", outputs: OutputSettings) -> NoReturn:
    """Write the files, print the report, and exit with its status."""
    deliver_all([(report, outputs)])


def deliver_all(results: Sequence[tuple["Report", OutputSettings]]) -> NoReturn:
    """The same for several reports, which are printed as one document. The worst status counts."""
    reports = [report.redacted() if outputs.redact else report for report, outputs in results]
    written = [path for report, (_, outputs) in zip(reports, results, strict=True) for path in _write(report, outputs)]
    _print(reports, results[0][1].format)
    for path in written:
        click.echo(printable(f"Wrote {path}"), err=True)
    obstacles = [
        f"{each.title}: {each.obstacle}" if reports[1:] else each.obstacle for each in reports if each.obstacle
    ]
    for obstacle in obstacles:
        CouldNotCheck(obstacle).show()
    sys.exit(max(report.exit_code for report in reports))


def _write(report: "Report", outputs: OutputSettings) -> list[str]:
    from leakcheck.output import rows

    if report.failure and not report.inputs:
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
        encoding = sys.stdout.encoding or "utf-8"
        click.echo(_text(reports).encode(encoding, "replace").decode(encoding), nl=False)


def _text(reports: Sequence["Report"]) -> str:
    from leakcheck.output import terminal

    colour = not os.environ.get("NO_COLOR")
    if len(reports) == 1:  # a failure alone is told once, on standard error
        return "".join(terminal.render(each, colour=colour) for each in reports if each.inputs or not each.failure)
    blocks = [f"== {printable(each.title)} ==\n{terminal.render(each, colour=colour)}" for each in reports]
    return "\n".join([*blocks, f"{sum(each.ok for each in reports)} of {len(reports)} checks passed.\n"])
