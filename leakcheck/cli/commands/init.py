"""`leakcheck init`."""

from pathlib import Path

import click

from leakcheck.cli.status import showing_progress
from leakcheck.project.configuration import PYPROJECT


@click.command()
@click.argument("data", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Print the configuration, and write nothing.")
def init(data: tuple[str, ...], dry_run: bool) -> None:
    """Find the project's data and logs, propose their roles, and write the configuration.

    It is added to pyproject.toml, or else written to leakcheck.toml. Name DATA to configure just that dataset.
    """
    from leakcheck.project.proposing import draft

    path = None if dry_run else draft.destination()
    with showing_progress():
        text = draft.draft(data, "tool.leakcheck." if Path(PYPROJECT).is_file() else "")
    if path:
        draft.append(path, text)
    click.echo(text, nl=False)
    if path:
        click.echo(f"\nWrote this to {path}. Check the roles, and then run `leakcheck audit`.", err=True)
