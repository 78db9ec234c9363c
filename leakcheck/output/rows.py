"""Every affected row, as a table."""

from collections.abc import Iterator, Sequence
from os import PathLike

import polars as pl

from leakcheck.arrays import BLOCK
from leakcheck.files import atomically, protect
from leakcheck.results.finding import Matches
from leakcheck.results.outcome import Outcome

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
    return pl.concat([SCHEMA.to_frame(), *_batches(outcome, rule)])


def write(outcome: Outcome, path: str | PathLike[str]) -> None:
    protect(path, outcome.inputs)
    # A spreadsheet would run a name that starts like a formula.
    inert = pl.col(pl.String).str.replace(FORMULA_START, "'${1}")
    with atomically(path) as scratch, scratch.open("wb") as file:
        SCHEMA.to_frame().write_csv(file)
        for batch in _batches(outcome, None):
            batch.with_columns(inert).write_csv(file, include_header=False)


def _batches(outcome: Outcome, rule: str | None) -> Iterator[pl.DataFrame]:
    if outcome.origins is None:
        return
    alike: dict[tuple[str, str, str | None], list[Matches]] = {}
    for finding in outcome.findings:
        if (matches := finding.matches) is not None and rule in (None, finding.rule):
            partner_split = None if matches.partners is None else matches.partner_split
            alike.setdefault((finding.rule, matches.split, partner_split), []).append(matches)
    for (name, split, partner_split), found in alike.items():
        labels = {"rule": name, "split": split, "match_split": partner_split}
        for batch in _each_once(found).iter_slices(BLOCK):
            places = {}
            for prefix, rows in zip(("", "match_"), batch, strict=False):
                places[f"{prefix}file"], places[f"{prefix}row"] = outcome.origins.locate(rows.to_numpy())
            listed = pl.DataFrame(places).with_columns(
                pl.lit(text, pl.String).alias(key) for key, text in labels.items()
            )
            yield listed.match_to_schema(SCHEMA, missing_columns="insert", integer_cast="upcast")


def _each_once(found: Sequence[Matches]) -> pl.DataFrame:
    """Rows, and partners if there are any. Findings about several columns may list the same."""
    parts = [
        pl.DataFrame({"row": each.rows} | ({} if each.partners is None else {"partner": each.partners}))
        for each in found
    ]
    rows = pl.concat((each.sort("row", maintain_order=True) for each in parts), how="vertical_relaxed")
    return rows.unique(maintain_order=True) if len(parts) > 1 else rows
