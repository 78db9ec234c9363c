"""The part of `target-proxy` that only `verify` runs: sets of two or three columns."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.evidence.features import features_of_kind, target_of
from leakcheck.evidence.prediction import skill_of
from leakcheck.evidence.problem import problem_of
from leakcheck.evidence.sample import fitting_sample
from leakcheck.reference.settings import Scoring
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.target.describing import proxy_finding
from leakcheck.wording import listed, percent

LEAST_SET_SCORE = 0.95  # a few honest columns together often pass the bar for one


def proxy_sets(
    data: Dataset, known_proxies: Collection[str], min_score: float, min_lead: float, alpha: float
) -> Iterator[Finding]:
    """`known_proxies` are the columns that give the target away already. The options are the rule's."""
    if not isinstance(data.settings, Scoring) or data.settings.predictions is not None:
        return
    from leakcheck.reference.column_sets import telling_sets

    target, problem, rows = target_of(data), problem_of(data), fitting_sample(data)
    names = [name for name in features_of_kind(data, Kind.NUMBER, Kind.TEXT, Kind.DATE) if name not in known_proxies]
    found = [each for each in telling_sets(problem, rows.select(*names, target)) if each.skill.p_value < alpha]
    reported: set[str] = set()
    for each in sorted(found, key=lambda each: not each.determines):
        score, together = each.skill.score, listed(each.names)
        if reported & set(each.names) or not (each.determines or score >= max(min_score, LEAST_SET_SCORE)):
            continue
        if each.determines:
            severity, message = Severity.ERROR, f"{together} together determine {target}, through {each.form}."
        else:
            alone = max(skill_of(problem, rows[name]).score for name in names)
            # All the features together are the task itself, and no suspects.
            if len(each.names) == len(names) or 1 - alone < min_lead * (1 - score):
                continue
            severity = Severity.WARNING
            message = (
                f"{together} together remove {percent(score)} of the error in {target}, through {each.form}; "
                f"any one feature, {percent(alone)} at best."
            )
        finding = proxy_finding(data, each.names, severity, message, "set", form=each.form, score=score)
        yield replace(finding, charts=())  # the chart is of one column, which shows nothing here
        reported |= set(each.names)
