import random

import polars as pl
import pytest

import leakcheck
from tests.texts.oracle import VOCABULARY, partners, sentences

ROWS = 400


def audit(name, values, **others):
    """The last row repeats the first row's value."""
    frame = pl.DataFrame({name: [*values[: ROWS - 1], values[0]], **others})
    return leakcheck.audit({"train": frame[:300], "test": frame[300:]}, select="duplicate-text,contained-text")


def amounts():
    seeded = random.Random(0)
    return [seeded.random() for _ in range(ROWS)]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("passenger", [text.title() for text in sentences(ROWS, words=4)]),
        ("full_name", sentences(ROWS, words=3)),
        ("film", [text.title() for text in sentences(ROWS, words=8)]),
        ("job_title", sentences(ROWS, words=8)),
        ("ship_to", [f"{row + 1} {text}" for row, text in enumerate(sentences(ROWS, words=7))]),
        ("diagnosis", sentences(60, words=12) * 7),
        ("description", sentences(100, words=40) * 4),
        ("question", sentences(20, words=12) * 20),
        ("code", VOCABULARY),
    ],
)
def test_what_recurs_by_nature_is_not_free_text(name, values):
    report = audit(name, values, amount=amounts())
    assert not report.findings
    assert {skipped.reason for skipped in report.skipped} == {"no --text given, and no column is clearly free text"}


@pytest.mark.parametrize(("name", "words"), [("reviewText", 5), ("remarks", 12), ("title", 30)])
def test_free_text_is_found_beside_other_features(name, words):
    assert partners(audit(name, sentences(ROWS, words), amount=amounts())) == {99: 0}


def test_the_only_feature_is_free_text_even_if_short_or_much_repeated():
    assert partners(audit("headline", sentences(ROWS, words=4))) == {99: 0}
    assert len(partners(audit("x", sentences(10) * 40))) == 100


def test_stock_phrases_count_only_in_a_declared_column():
    reviews = ["Great product" if row % 9 == 1 else text for row, text in enumerate(sentences(ROWS))]
    report = audit("review", reviews, amount=amounts())
    assert partners(report) == {99: 0}
    assert any("up to 4 words" in assumption for assumption in report.assumptions)


def test_a_small_test_file_beside_a_large_corpus():
    pages = sentences(60_000, words=8)
    splits = {"train": pl.DataFrame({"document": pages}), "test": pl.DataFrame({"question": [pages[123]]})}
    assert partners(leakcheck.audit(splits, select="duplicate-text")) == {0: 123}
