import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from leakcheck.errors import NotChecked
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule

if TYPE_CHECKING:
    from leakcheck.reference.study import Study

CHANCE = 0.5


@rule("target", command="verify")
def site_shortcut(
    study: "Study", *, min_share: float = 0.33, min_drop: float = 0.05, alpha: float = 0.01
) -> Iterator[Finding]:
    """The score rests on recognising the subgroup, such as a hospital or a device.

    ## Why it matters
    Where the outcome is more common at some sites, telling the sites apart earns a good score. It is no help within
    a site, which is where the model is used, nor at a new one.

    ## Example
    Specialist hospitals see more pneumonia, and each has a scanner of its own. The model learns the scanners.

    ## How to fix it
    Hold out whole sites by giving the column as `--group` too, report the score within each site, and leave out the
    features that only say where a row is from.

    ## Method
    The held-out predictions are ranked twice: over all pairs of rows with different outcomes, which is the ROC AUC,
    and over pairs from one site. A model that has learned the outcome ranks both alike, however much the sites differ.
    It is a warning if the AUC falls by `min-drop`, and by `min-share` of its lead over chance, significantly at
    `alpha`. A numeric target is cut at its quartiles. Only sites that train has too are looked at.
    """
    from leakcheck.reference.sites import site_skill

    if not study.data.columns.subgroup:
        raise NotChecked("no --subgroup given")
    if study.predictions is None:
        raise NotChecked(study.impact.obstacle)
    for name in study.data.columns.subgroup:
        skill = site_skill(study, study.predictions, name, alpha)
        if skill is None or not skill.drop_low > 0:
            continue
        is_settled = math.isnan(skill.within)
        drop = skill.overall - (CHANCE if is_settled else skill.within)
        if drop < max(min_drop, min_share * (skill.overall - CHANCE)):
            continue
        within = (
            f"{name} all but settles the target, so nothing shows that it has learned more than {name}"
            if is_settled
            else f"within one {name} only with {skill.within:.2f}"
        )
        yield Finding(
            Severity.WARNING,
            f"The score rests on {name}: the model ranks all rows with AUC {skill.overall:.2f}, but {within}.",
            f"Score on {name} values that train lacks: give --group {name} to `leakcheck split`.",
            splits=("train", study.impact.split),
            columns=(name,),
            details={"auc": skill.overall, "auc_within": skill.within},
            charts=() if is_settled else (_chart(name, skill.overall, skill.within),),
        )


def _chart(name: str, overall: float, within: float) -> Chart:
    bars = Series("AUC", "bars", ["all rows", f"within one {name}", "chance"], [overall, within, CHANCE])
    return Chart("How well the model ranks rows", Axis("pairs", "category"), Axis("AUC"), [bars], shows_values=False)
