from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.evidence.features import features_of_kind, target_of
from leakcheck.evidence.formulas import is_formula
from leakcheck.evidence.giveaways import agreement, coarsening_p_value, implication
from leakcheck.evidence.identifiers import identifiers
from leakcheck.evidence.prediction import Skill, best_skills
from leakcheck.evidence.problem import problem_of
from leakcheck.evidence.sample import fitting_sample
from leakcheck.evidence.sums import summing_pairs
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.target.describing import proxy_finding
from leakcheck.rules.target.proxy_sets import proxy_sets
from leakcheck.wording import counted, percent

MOST_SUSPECTS = 3
FILLED_FOR_ERROR = 0.4
EXACT_CORRELATION = 1 - 1e-9


@rule("target")
def target_proxy(
    data: Dataset, *, min_score: float = 0.85, min_lead: float = 3.0, min_kappa: float = 0.75, alpha: float = 0.001
) -> Iterator[Finding]:
    """A feature, its missingness, or a sum of two, that gives the target away.

    ## Why it matters
    A column that is derived from the outcome, or recorded after it, is not there when the model is used. Every split
    has it, so no split can reveal the problem.

    ## Example
    A lifeboat number is filled in for survivors only.

    ## How to fix it
    Find out when the column is recorded. If that is after the moment of prediction, leave it out of the model, and
    give it as `--exclude`.

    ## Method
    Only train and validation are looked at, up to 20,000 rows. Each column alone predicts rows and groups that it was
    not fitted on; its score is the share of a blind guess's error that it removes, in all rows or where it is filled.

    It is an error if a column determines the target, or if the target is a weighted sum of two. It is a warning if a
    column determines it but is mostly blank; if it only shares the target's order, as two rising series do; if being
    filled or blank all but settles the outcome; if it is the target in bands, or with classes merged; if its score
    reaches `min-score` and the other columns leave `min-lead` times as much error; or if it has a value for each class
    and agrees with the target by a Cohen's kappa of `min-kappa`, as at most three columns do. Each must be significant
    at `alpha` for all columns together. `verify` also tries sets of two and three columns: their values together, and
    their sums, differences, products and ratios.

    An honest but strong feature can get the warning too. A column that is recorded too late but predicts only
    moderately cannot be told from an honest one. Nor can one that is filled in a handful of rows only, or in some rows
    of a class that nearly all rows have.
    """
    problem, names = problem_of(data), set(features_of_kind(data, Kind.NUMBER, Kind.TEXT, Kind.DATE))
    columns = [values for values in fitting_sample(data) if values.name in names]
    each_alpha = alpha / max(len(names), 1)
    skills = best_skills(problem, columns)
    told: set[str] = set()
    for finding in chain(
        _determining(data, skills, each_alpha),
        _passing_for_ids(data),
        _sums(data, told),
        _hints(data, columns, alpha),
        _strong(data, skills, told, min_score, min_lead, each_alpha),
        _agreeing(data, skills.keys(), min_kappa, each_alpha),
    ):
        if told.isdisjoint(finding.columns):
            told.update(finding.columns)
            yield finding
    yield from proxy_sets(data, told, min_score, min_lead, alpha)


def _determining(data: Dataset, skills: Mapping[str, Skill], alpha: float) -> Iterator[Finding]:
    target, rows = target_of(data), fitting_sample(data)
    for name, skill in sorted(skills.items()):
        if not skill.is_exact or skill.p_value >= alpha:
            continue
        if skill.is_by_order and not is_formula(rows[name], rows[target]):
            message = f"{name} puts the rows in the same order as {target}{_where(skill)}, though by no plain formula."
            yield proxy_finding(data, [name], Severity.WARNING, message, "order", score=skill.score)
        else:
            severity = Severity.ERROR if skill.filled_share >= FILLED_FOR_ERROR else Severity.WARNING
            message = f"{name} alone determines {target}{_where(skill)}."
            yield proxy_finding(data, [name], severity, message, "determines", score=skill.score)


def _passing_for_ids(data: Dataset) -> Iterator[Finding]:
    """Distinct whole numbers are set aside as IDs, but the target in other units is no ID."""
    target, rows = target_of(data), fitting_sample(data)
    if problem_of(data).classes or data.kinds[target] is not Kind.NUMBER:
        return
    for name in (each.key.spec for each in identifiers(data) if each.key != data.columns.id):
        if data.kinds[name] is Kind.NUMBER and abs(rows.select(pl.corr(name, target)).item() or 0) > EXACT_CORRELATION:
            yield proxy_finding(
                data, [name], Severity.ERROR, f"{name} alone determines {target}.", "determines", score=1.0
            )


def _sums(data: Dataset, told: set[str]) -> Iterator[Finding]:
    if data.kinds[target := target_of(data)] is Kind.NUMBER:
        names = [name for name in features_of_kind(data, Kind.NUMBER) if name not in told]
        for pair in summing_pairs(fitting_sample(data), names, target):
            yield proxy_finding(
                data, pair, Severity.ERROR, f"{target} is a weighted sum of {' and '.join(pair)}.", "sum"
            )


def _hints(data: Dataset, columns: Sequence[pl.Series], alpha: float) -> Iterator[Finding]:
    """Columns that give part of the target away."""
    target, problem = target_of(data), problem_of(data)
    gappy = sum(0 < values.null_count() < len(values) for values in columns)
    for values in columns:
        warning = partial(proxy_finding, data, [values.name], Severity.WARNING)
        if (found := implication(problem, values)) and found.p_value * gappy < alpha:
            outcome = (
                f"have {'one value' if found.outcomes == 1 else f'one of {found.outcomes:,} values'} of {target}"
                if problem.classes
                else f"lie at one end of {target}"
            )
            message = (
                f"Where {values.name} is {found.state} ({counted(found.rows, 'row')}), "
                f"{percent(found.purity)} {outcome}, against {percent(found.usual)} of all rows."
            )
            yield warning(message, found.state, found.examples, purity=found.purity)
        elif coarsening_p_value(problem, values) * len(columns) < alpha:
            how = "with some classes merged" if problem.classes else "cut into bands"
            yield warning(f"{values.name} follows from {target}: it is {target} {how}.", "derived")


def _strong(
    data: Dataset, skills: Mapping[str, Skill], told: set[str], min_score: float, min_lead: float, alpha: float
) -> Iterator[Finding]:
    others = {name: skill for name, skill in skills.items() if name not in told}
    for name, rest in _far_ahead(others, min_score, min_lead):
        if (skill := skills[name]).p_value < alpha:
            message = (
                f"{name} alone removes {percent(skill.score)} of the error in {target_of(data)}{_where(skill)}; "
                f"the other features, {percent(rest)} at best."
            )
            yield proxy_finding(data, [name], Severity.WARNING, message, "strong", score=skill.score, next_best=rest)


def _agreeing(data: Dataset, names: Iterable[str], min_kappa: float, alpha: float) -> Iterator[Finding]:
    """Columns that read like a second, faulty record of the target. Many of them only make an easy task."""
    agreements = {name: agreement(problem_of(data), fitting_sample(data)[name]) for name in sorted(names)}
    close = {name: each for name, each in agreements.items() if each and each.kappa >= min_kappa}
    for name, each in close.items() if len(close) <= MOST_SUSPECTS else ():
        if each.p_value < alpha:
            message = (
                f"{name} has a value for each class of {target_of(data)}, and agrees with it in "
                f"{percent(each.share)} of rows, against {percent(each.by_chance)} by chance."
            )
            yield proxy_finding(data, [name], Severity.WARNING, message, "agrees", kappa=each.kappa)


def _where(skill: Skill) -> str:
    return f" where it is filled ({percent(skill.filled_share)} of rows)" if skill.filled_share < 1 else ""


def _far_ahead(skills: Mapping[str, Skill], min_score: float, min_lead: float) -> list[tuple[str, float]]:
    """The few best columns, if a gulf parts them from the rest, each with the best score of the rest."""
    ranked = sorted(skills, key=lambda name: (-skills[name].score, name))
    for count in range(min(MOST_SUSPECTS, len(ranked) // 2), 0, -1):
        last, rest = skills[ranked[count - 1]].score, skills[ranked[count]].score
        if last >= min_score and 1 - rest >= min_lead * (1 - last):
            return [(name, rest) for name in ranked[:count]]
    return []
