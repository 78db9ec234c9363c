import numpy as np
import polars as pl
import pytest

import leakcheck
from examples.generate import stories
from tests.support import ROOT, findings, only, run_json
from tests.verifying.tables import independent, patients, split_at

a, b, c = pl.col("a"), pl.col("b"), pl.col("c")


def verified(table, rule, **options):
    return leakcheck.verify(table, target="y", select=rule, **options)


@pytest.mark.usefixtures("brief_boosting")
class TestJointShift:
    def test_columns_that_shift_only_together(self):
        table = independent(1200).with_columns(b=pl.when(split="test").then(-a).otherwise(a) + 0.3 * b)
        report = verified(table, "shift")
        assert set(only(report, "joint-shift").columns) == {"a", "b"}
        assert "feature-shift" in report.passed

    def test_a_random_split_passes(self):
        assert verified(independent(), "joint-shift").passed == ["joint-shift"]

    @pytest.mark.parametrize("seed", range(3))
    def test_a_grouped_split_passes(self, seed):
        assert verified(patients(by_group=True, seed=seed), "joint-shift", group="patient").passed == ["joint-shift"]


class TestSiteShortcut:
    random = np.random.default_rng(0)
    site = np.arange(1000) % 2
    y = (random.random(1000) < 0.1 + 0.8 * site).astype(int)
    noise = random.normal(size=1000)
    table = pl.DataFrame({"site": site, "y": y, "noise": noise, "split": split_at(random.random(1000))})

    def report(self, table, score):
        return verified(table, "site-shortcut", subgroup="site", predictions=1 / (1 + np.exp(-score)))

    def test_a_model_that_learned_the_site(self):
        details = only(self.report(self.table, 4 * self.site + self.noise), "site-shortcut").details
        assert details["auc"] > 0.8 > 0.65 > details["auc_within"]

    def test_a_model_that_learned_the_disease_passes_however_the_sites_differ(self):
        assert self.report(self.table, 1.5 * self.y + self.noise).passed == ["site-shortcut"]

    def test_a_site_that_settles_the_target(self):
        report = self.report(self.table.with_columns(y="site"), 4 * self.site + self.noise)
        assert "settles" in only(report, "site-shortcut").message


@pytest.mark.usefixtures("brief_boosting")
class TestSetsOfColumns:
    table = independent(600, "abcdef")

    @pytest.mark.parametrize(
        ("columns", "target", "culprits"),
        [
            ([a > 0, b > 0], a != b, "ab"),
            ([a.exp(), b.exp()], a / b**2, "ab"),
            ([], a * b, "ab"),
            ([], 2 * a + b - c, "abc"),
            ([], a > b, "ab"),
        ],
    )
    def test_columns_that_determine_the_target_together(self, columns, target, culprits):
        table = self.table.with_columns(columns).with_columns(y=target)
        finding = only(verified(table, "target-proxy"), "target-proxy")
        assert (finding.severity, finding.columns) == ("error", tuple(culprits))
        assert not findings(leakcheck.audit(table, target="y"), "target-proxy")

    def test_a_fitted_boundary_is_a_warning(self):
        finding = only(verified(self.table.with_columns(y=a + 0.6 * b > 0), "target-proxy"), "target-proxy")
        assert (finding.severity, finding.columns) == ("warning", ("a", "b"))

    def test_honest_noisy_columns_pass(self):
        table = self.table.with_columns(y=a + b + 0.5 * c > 0).drop("c")
        assert verified(table, "target-proxy").passed == ["target-proxy"]

    def test_columns_that_only_identify_a_group_pass(self):
        table = patients().with_columns(a=pl.col("patient") // 7, b=pl.col("patient") % 7)
        assert verified(table, "target-proxy", group="patient").passed == ["target-proxy"]


LEAKS = [story for story in stories() if "shift" not in story.rule and story.rule != "target-proxy"]


@pytest.mark.parametrize("story", LEAKS, ids=lambda story: story.name)
def test_every_example_of_a_leak_has_its_proof(story, monkeypatch):
    monkeypatch.chdir(ROOT)
    leaky, fixed = (
        run_json("verify", f"examples/{story.name}/{form}.csv", *story.flags.split(), "--skip", "shift")["impact"]
        for form in ("leaky", "fixed")
    )
    assert (leaky["conclusion"], fixed["conclusion"]) == ("inflated", "holds")
