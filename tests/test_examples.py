import pytest

from examples.generate import stories
from tests.support import ROOT, run_json


@pytest.mark.parametrize("story", stories(), ids=lambda story: story.name)
def test_the_leaky_form_trips_its_rule_and_the_fixed_form_does_not(story, monkeypatch):
    monkeypatch.chdir(ROOT)
    leaky, fixed = (
        run_json(story.command, f"examples/{story.name}/{form}.csv", *story.flags.split())
        for form in ("leaky", "fixed")
    )
    assert story.rule in {each["rule"] for each in leaky["findings"] if each["severity"] != "note"}
    assert story.rule in fixed["passed"]
    assert fixed["ok"]
