"""What every checking command does with its report."""

import os
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

import click

from leakcheck.cli.failure import CouldNotCheck
from leakcheck.settings import Settings, option

if TYPE_CHECKING:
    from leakcheck.report import Report


@dataclass(frozen=True, kw_only=True)
class Outputs(Settings):
    format: str = option("", "What to print.", "text", choices=("text", "json"))
    html: str | None = option("FILE", "Also write a self-contained HTML report.")
    rows: str | None = option("FILE", "Also write every affected row as CSV.")

    @classmethod
    def take(cls, options: dict[str, Any]) -> "Outputs":
        """Remove the output options from a command's options."""
        return cls.of({name: options.pop(name) for name in cls.__dataclass_fields__})


def deliver(report: "Report", outputs: Outputs) -> NoReturn:
    """Write the files, print the report, and exit with its status."""
    from leakcheck.output import as_json, rows, terminal

    if outputs.html:
        report.to_html(outputs.html)
    if outputs.rows:
        rows.write(report, outputs.rows)
    if outputs.format == "json":
        click.echo(as_json.render(report), nl=False)
    else:
        text = terminal.render(report, colour=not os.environ.get("NO_COLOR"))
        encoding = sys.stdout.encoding or "utf-8"
        click.echo(text.encode(encoding, "replace").decode(encoding), nl=False)
    for path in filter(None, (outputs.html, outputs.rows)):
        click.echo(f"Wrote {path}", err=True)
    if report.obstacle:
        raise CouldNotCheck(report.obstacle)
    sys.exit(report.exit_code)
