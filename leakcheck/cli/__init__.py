"""The `leakcheck` command: thin wrappers over the Python interface.

Each command imports its work when it runs, so that `--help` imports no data library.
"""

import click

from leakcheck.cli.failure import Commands
from leakcheck.discovery import instances_in
from leakcheck.version import __version__


@click.group(
    cls=Commands,
    commands=list(instances_in("leakcheck.cli.commands", click.Command)),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="leakcheck")
def main() -> None:
    """Find out whether a machine-learning score can be believed.

    Exit status: 0 nothing at or above --fail-on, 1 findings, 2 could not check.
    """
