"""The report as one offline page, which needs no script."""

import base64
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from leakcheck.output.differences import marked_cells
from leakcheck.output.plotting import laid_out
from leakcheck.output.stories import stories_of
from leakcheck.output.verdict import verdict_of
from leakcheck.results.outcome import Outcome
from leakcheck.version import __version__
from leakcheck.wording import printable, shortened

MOST_BYTES = 500_000


class Detail(NamedTuple):
    """How much is shown of each story."""

    examples: int
    charts: int
    list_items: int
    characters: int  # of any one text


DETAILS = (Detail(3, 4, 30, 2_000), Detail(1, 1, 10, 400), Detail(1, 0, 3, 200), Detail(0, 0, 0, 200))


def render(outcome: Outcome) -> str:
    """The most detailed page that stays under the size limit."""
    for detail in DETAILS:
        page = _page(outcome, detail)
        if len(page.encode()) < MOST_BYTES:
            break
    return page


def embedded(outcome: Outcome) -> str:
    """The page in a frame, so that its styles and a notebook's keep apart."""
    frame = '<iframe sandbox title="leakcheck report" style="width:100%;height:44rem;border:0" srcdoc="{}"></iframe>'
    return str(Markup(frame).format(render(outcome)))


def _page(outcome: Outcome, detail: Detail) -> str:
    def fit_to_show(value: object) -> object:
        is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
        return shortened(printable(str(value)), detail.characters) if is_plain_text else value

    templates = Environment(
        loader=PackageLoader("leakcheck.output"),
        autoescape=True,
        finalize=fit_to_show,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(marked_cells=marked_cells, laid_out=laid_out, detail=detail)
    templates.filters["base64"] = lambda content: Markup(base64.b64encode(content).decode())
    return templates.get_template("report.html").render(
        outcome=outcome,
        verdict=verdict_of(outcome),
        stories=stories_of(outcome.findings),
        version=__version__,
    )
