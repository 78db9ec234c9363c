"""Every affected row, as a table."""

from os import PathLike

import polars as pl

from leakcheck.files import atomically, protect
from leakcheck.results.finding import Matches
from leakcheck.results.outcome import Origins, Outcome

SCHEMA = pl.Schema(
    {
        "rule": pl.String(),
        "split": pl.String(),
        "file": pl.String(),
        "row": pl.Int64(),
        "match_split": pl.String(),
        "match_file": pl.String(),
        "match_row": pl.Int64(),
    }
)
FORMULA_START = "^([=+\\-@\uff1d\uff0b\uff0d\uff20\t\r\n])"


def table(outcome: Outcome, rule: str | None = None) -> pl.DataFrame:
    parts = [
        _part(finding.rule, finding.matches, outcome.origins)
        for finding in outcome.findings
        if finding.matches is not None and outcome.origins and rule in (None, finding.rule)
    ]
    return pl.concat([SCHEMA.to_frame(), *parts], how="diagonal_relaxed").unique(maintain_order=True)


def write(outcome: Outcome, path: str | PathLike[str]) -> None:
    protect(path, outcome.inputs)
    # A spreadsheet would run a name that starts like a formula.
    inert = table(outcome).with_columns(pl.col(pl.String).str.replace(FORMULA_START, "'${1}"))
    with atomically(path) as scratch:
        inert.write_csv(scratch)


def _part(rule: str, matches: Matches, origins: Origins) -> pl.DataFrame:
    matches = matches[matches.rows.argsort(kind="stable")]
    file, row = origins.locate(matches.rows)
    part = pl.DataFrame({"file": file, "row": row}).with_columns(rule=pl.lit(rule), split=pl.lit(matches.split))
    if matches.partners is None:
        return part
    file, row = origins.locate(matches.partners)
    return part.with_columns(match_split=pl.lit(matches.partner_split), match_file=file, match_row=row)
