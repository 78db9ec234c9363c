import html
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from examples.browser import CHROMIUM, browser
from leakcheck.output.differences import marked_cells
from leakcheck.output.plotting import laid_out
from leakcheck.report import Report
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.finding import Example, Excerpt, Finding, Place, Severity
from leakcheck.results.outcome import Judgements
from tests.support import ROOT

needs_browser = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")
HOSTILE = '</td></svg><script>console.error(1)</script><img src=x onerror="console.error(2)">`{{7*7}}`'


def hostile_report():
    table = pl.DataFrame({HOSTILE: [HOSTILE] * 4, "day": [1, 4, 2, 3], "split": ["train", "train", "test", "test"]})
    return leakcheck.audit(table, group=HOSTILE, time="day")


def test_users_text_stays_text():
    page = hostile_report().to_html()
    assert "<script" not in page
    assert "<img" not in page
    assert HOSTILE in html.unescape(page)


def test_the_same_audit_gives_the_same_page():
    assert hostile_report().to_html() == hostile_report().to_html()


def test_a_notebook_gets_the_page_in_a_frame():
    report = hostile_report()
    (inside,) = re.fullmatch(r'<iframe sandbox [^>]* srcdoc="([^"]*)"></iframe>', report._repr_html_()).groups()
    assert html.unescape(inside) == report.to_html()


def test_the_page_stays_small_however_much_was_found():
    excerpt = Excerpt(Place("d.csv", 2), "test", {f"{'<' * 300}{number}": "&" * 300 for number in range(12)})
    chart = Chart(
        "c", Axis("x"), Axis("y"), [Series("s", "points", *np.random.default_rng(0).random((2, 5000)).tolist())]
    )
    findings = [
        Finding(
            severity,
            "<" * 5000,
            "fix",
            examples=(Example(excerpt, excerpt),) * 3,
            charts=(chart,),
            rule=f"rule-{number % 30}",
        )
        for number in range(600)
        for severity in Severity
    ]
    page = Report(judgements=Judgements(findings, [], []), subject="d.csv").to_html()
    assert len(page.encode()) < 500_000
    assert "rule-29" in page


@given(
    st.lists(st.tuples(st.floats(), st.floats()), max_size=8),
    st.sampled_from(["bars", "line", "points"]),
    st.sampled_from(["number", "percent", "time"]),
)
def test_any_numbers_are_laid_out_inside_the_box(points, mark, kind):
    series = Series("s", mark, [x for x, _ in points], [y for _, y in points])
    plot = laid_out(Chart("c", Axis("x", kind), Axis("y"), [series]))
    places = [value for each in plot.marks[0] for value in (each.x, each.y)] + [
        at for at, _ in plot.x.ticks() + plot.y.ticks()
    ]
    assert all(0 <= place <= 100 for place in places)


def test_only_the_differences_are_marked():
    one, other = (
        Excerpt(Place("d"), cells={"text": f"we sold {count} oaks", "x": x})
        for count, x in (("twelve", "1.25"), ("ten", "1.25"))
    )
    assert marked_cells(one, other) == {
        "text": [("we sold ", False), ("twelve", True), (" oaks", False)],
        "x": [("1.25", False)],
    }


@needs_browser
def test_reports_open_offline_without_errors_and_fit_a_phone(tmp_path):
    hostile_report().to_html(tmp_path / "hostile.html")
    reports = [*sorted((ROOT / "reports").glob("*.html")), tmp_path / "hostile.html"]
    assert len(reports) > 6
    with browser() as chromium:
        page = chromium.new_page(viewport={"width": 360, "height": 700})
        messages, requests = [], []
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        for report in reports:
            page.goto(report.as_uri())
            assert page.locator("h1").is_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, report.name
            assert page.locator("script").count() == 0
    assert messages == []
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri() for report in reports]
