from leakcheck.data.opening import open_dataset
from leakcheck.evidence.links.link import all_links
from leakcheck.settings import DataSettings
from tests.support import findings


def partners(report, rule):
    """Each matched row's partner, both by position in their own tables."""
    if not findings(report, rule):
        return {}
    rows = report.rows(rule).drop_nulls("match_row")
    return dict(zip(rows["row"], rows["match_row"], strict=True))


def links_of(data, rule, **options):
    """The links that `split` and `verify` are given, and the first comparison."""
    with open_dataset(data, DataSettings.of(options)) as dataset:
        (links,) = (links for name, links in all_links(dataset) if name == rule)
        return links, dataset.comparisons[0]
