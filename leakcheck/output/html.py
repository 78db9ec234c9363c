"""The report as one offline page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from leakcheck.output.differences import marked_cells
from leakcheck.output.stories import reasons_not_checked, stories_of
from leakcheck.output.verdict import verdict_of
from leakcheck.results.outcome import Outcome
from leakcheck.version import __version__


def render(outcome: Outcome) -> str:
    templates = Environment(
        loader=PackageLoader("leakcheck.output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals["marked_cells"] = marked_cells
    return templates.get_template("report.html").render(
        outcome=outcome,
        verdict=verdict_of(outcome),
        stories=stories_of(outcome.findings),
        not_checked=reasons_not_checked(outcome.skipped),
        version=__version__,
    )
