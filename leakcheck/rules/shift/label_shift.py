from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import is_classification, target_of
from leakcheck.evidence.histograms import histograms
from leakcheck.evidence.shift import find_shift
from leakcheck.results.finding import Finding
from leakcheck.rules.definition import rule
from leakcheck.rules.shift.describing import shift_finding

FIX = (
    "Stratify the split by the target. If the shift is meant, use a metric that does not depend on the classes' shares."
)


@rule("shift")
def label_shift(
    data: Dataset, *, min_size: float = 0.08, min_ratio: float = 2.0, alpha: float = 0.005
) -> Iterator[Finding]:
    """A target whose distribution differs between splits.

    ## Why it matters
    Accuracy, precision and error all depend on how common each outcome is. A score from a test set with other shares
    does not carry over.

    ## Example
    Fraud is 1% of train, and the test set was balanced to 50%.

    ## How to fix it
    Stratify the split by the target, or use a metric that does not depend on the shares.

    ## Method
    As for `feature-shift`, on the labelled rows. A class whose share is multiplied or divided by `min-ratio` counts
    too, however rare it is. Labels that differ only in case, spacing or a closing full stop are counted as one here,
    and `unseen-values` names the difference.
    """
    target = target_of(data)
    histogram = histograms(data, (target,), as_levels=is_classification(data))[target]
    histogram = histogram.without_blanks()
    labelled = [
        each
        for each in data.comparisons
        if histogram.counts[each.held_out.parts].any() and histogram.counts[each.train.parts].any()
    ]
    if not labelled:
        raise NotChecked("the held-out rows have no labels")
    for comparison in labelled:
        if shift := find_shift(data, histogram, comparison, min_size, alpha / len(labelled), min_ratio):
            yield shift_finding(data, comparison, histogram.bins, shift, FIX)
