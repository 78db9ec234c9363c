"""`leakcheck hook`."""

from pathlib import Path
from typing import Any

import click

from leakcheck.cli.options import options_of
from leakcheck.cli.project import checks_for, configuration_options, take_configuration, tune_process
from leakcheck.cli.reporting import deliver
from leakcheck.project.check import KINDS, Check
from leakcheck.settings import AuditSettings, OutputSettings
from leakcheck.wording import printable


@click.command()
@click.argument("data", nargs=-1)
@click.option("--allow-absent", is_flag=True, help="Let data pass unchecked that git ignores, or LFS or DVC holds.")
@options_of(AuditSettings)
@options_of(OutputSettings)
@configuration_options
def hook(data: tuple[str, ...], allow_absent: bool, **options: Any) -> None:
    """Audit what has changed since it last passed, as pre-commit does.

    Like `leakcheck audit`, but it skips each check whose files, options and leakcheck version are the same as
    when it last passed.
    """
    tune_process()
    from leakcheck.project.cache import PassRecord

    configuration = take_configuration(options)
    checks = checks_for(data, KINDS, configuration, options)
    project = configuration.path.parent if configuration else Path()
    due = []
    for check in checks:
        record = PassRecord(check, project)
        if record.is_recorded():
            _say(f"{check.title}: unchanged since it passed.")
        elif not (allow_absent and _is_absent(check)):
            due.append((check, record))
    if not due:
        return
    from leakcheck.project import running  # only now, as it loads the data libraries

    with_rules = running.with_rules(checks)
    results = []
    for check, record in due:
        if check in with_rules:
            report = running.run_unattended(check)
            results.append((report, check.outputs))
            if report.ok:
                record.record()
    if results:
        deliver(results)


def _is_absent(check: Check) -> bool:
    from leakcheck.project.presence import AbsentData, require_present

    try:
        require_present(check)
    except AbsentData as absence:
        _say(f"{check.title}: not checked. {absence}")
        return True
    return False


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
