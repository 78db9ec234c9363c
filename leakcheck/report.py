"""The object that the Python interface returns."""

from os import PathLike
from typing import Any, Self

from leakcheck.errors import unknown
from leakcheck.files import write_text
from leakcheck.output import as_json, rows, terminal
from leakcheck.output.verdict import verdict_of
from leakcheck.results import redaction
from leakcheck.results.outcome import Outcome


class Report(Outcome):
    """An outcome, with its renderings."""

    def rows(self, rule: str | None = None) -> Any:
        """The affected rows of one rule, or of all, as the kind of frame that was audited."""
        known = sorted(self.judgements.checked_rules | {each.rule for each in self.skipped})
        if rule is not None and rule not in known:
            raise unknown("rule", rule, known, "this report")
        table = rows.table(self, rule)
        return self.origins.like_input(table) if self.origins else table

    def redacted(self) -> Self:
        """The same report without cell values, to print or to send."""
        return redaction.redacted(self)

    def to_dict(self) -> dict[str, Any]:
        return as_json.to_dict(self)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The report as one self-contained page, also written to `path` if that is given."""
        from leakcheck.output import html  # Jinja is slow to import

        page = html.render(self)
        if path is not None:
            write_text(path, page, self.inputs)
        return page

    def _repr_html_(self) -> str:
        from leakcheck.output import html

        return html.embedded(self)

    def __str__(self) -> str:
        return terminal.render(self, colour=False)

    def __repr__(self) -> str:
        return f"<Report on {self.subject}: {verdict_of(self)}>"
