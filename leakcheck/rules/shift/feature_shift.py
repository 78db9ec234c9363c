from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import features_of_kind
from leakcheck.evidence.histograms import histograms
from leakcheck.evidence.shift import differing, find_shift
from leakcheck.results.finding import Finding
from leakcheck.rules.definition import rule
from leakcheck.rules.shift.describing import shift_finding

FIX = (
    "Check that both splits are drawn and prepared alike. If the shift is meant, "
    "report the score as out of distribution."
)


@rule("shift")
def feature_shift(data: Dataset, *, min_size: float = 0.1, alpha: float = 0.01) -> Iterator[Finding]:
    """A feature whose distribution or missing rate differs between splits.

    ## Why it matters
    The score then describes another population than the one that was trained on. That may be the point of the test,
    or a sign that the splits were collected or prepared differently.

    ## Example
    Train comes from a general hospital, and test from a clinic for the elderly.

    ## How to fix it
    Draw and prepare the splits alike. If the shift is meant, say so beside the score.

    ## Method
    All rows are counted into bins: twentieths for numbers, and the 250 commonest values for categories. A shift must
    reach `min-size` (Kolmogorov-Smirnov distance, total variation distance, or difference in missing rate), and be
    significant at `alpha` for all columns and split pairs together. Rows of one `--group` or `--series`, or near in
    `--time`, count as less than independent, as do those of an undeclared entity that the split keeps apart. Dates are
    left out, since they move on in any split by time.
    """
    names = tuple(features_of_kind(data, Kind.NUMBER, Kind.TEXT))
    if not names:
        raise NotChecked("no feature holds numbers or categories")
    each_alpha = alpha / len(names) / len(data.comparisons)
    for comparison in data.comparisons:
        shifts = [
            (shift, histogram.bins)
            for histogram in differing(list(histograms(data, names).values()), comparison, each_alpha)
            if (shift := find_shift(data, histogram, comparison, min_size, each_alpha))
        ]
        for shift, bins in sorted(shifts, key=lambda each: (-each[0].size, each[1].name)):
            yield shift_finding(data, comparison, bins, shift, FIX)
