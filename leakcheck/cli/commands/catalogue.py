"""`leakcheck rules` and `leakcheck explain`."""

import json
from itertools import groupby
from pathlib import Path

import click


@click.command()
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="What to print.")
@click.option(
    "--write", "folder", type=click.Path(file_okay=False, path_type=Path), help="Write a page for each rule here."
)
def rules(form: str, folder: Path | None) -> None:
    """List the rules."""
    from leakcheck.files import write_text
    from leakcheck.output.catalogue import pages
    from leakcheck.rules.registry import all_rules

    known = all_rules().values()
    if folder:
        for name, text in pages(known).items():
            write_text(folder / name, text)
    elif form == "json":
        keys = ("name", "family", "command", "summary", "options")
        click.echo(json.dumps([{key: getattr(rule, key) for key in keys} for rule in known], indent=2))
    else:
        width = max(len(rule.name) for rule in known)
        for family, members in groupby(known, key=lambda rule: rule.family):
            click.echo(family)
            for rule in members:
                click.echo(f"  {rule.name:{width}}  {rule.summary}")


@click.command()
@click.argument("rule")
def explain(rule: str) -> None:
    """Say what a rule finds, why it matters and how to fix it."""
    from leakcheck.output.catalogue import page
    from leakcheck.rules.registry import rule_named

    click.echo(page(rule_named(rule)), nl=False)
