import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from leakcheck.evidence.texts.passages import Passages, described
from leakcheck.evidence.texts.words import bare_words
from tests.support import only
from tests.texts import oracle
from tests.texts.oracle import audit_texts, sentences

RULE = "contained-text"
QUESTION = "How many oaks remain if five of the twelve are felled?"


def holders(train, test, **options):
    return oracle.partners(audit_texts(train, test, RULE, **options), RULE)


@given(
    st.lists(st.lists(st.sampled_from(["a", "a", "B,", "b"]), min_size=1, max_size=30), min_size=1, max_size=2),
    st.data(),
)
def test_finds_what_a_plain_search_finds(pages, data):
    everything = [word for page in pages for word in page]
    spans = data.draw(
        st.lists(st.tuples(st.integers(0, len(everything) - 1), st.integers(6, 14)), min_size=1, max_size=2)
    )
    train, test = list(map(" ".join, pages)), [" ".join(everything[start : start + size]) for start, size in spans]
    expected = {
        row: inside[0]
        for row, text in enumerate(test)
        if (inside := [number for number, page in enumerate(train) if oracle.is_inside(text, page)])
    }
    assert holders(train, test) == expected


@pytest.mark.parametrize(
    "page",
    [
        f"{QUESTION} Seven, of course.",
        f"A reader asks: “{QUESTION.upper()}”",
        f"Puzzle:{QUESTION.replace(' ', chr(10))}Answer below",
        f"<p>**{QUESTION}**</p>",
    ],
)
def test_case_spacing_and_punctuation_do_not_hide_a_quotation(page):
    assert holders(["nothing to see", page], [QUESTION]) == {0: 1}


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (QUESTION, QUESTION),
        (QUESTION[:35], QUESTION),
        (f"Well. {QUESTION}", "oaks remain if five of the twelve"),
        (f"Well. {QUESTION}", QUESTION.replace("felled", "fell")),
        ("Quiz: what do you get from 12 - 7 in the end? Five.", "What do you get from 12 + 7 in the end?"),
        ("他们说今天上午我们在河边的公园里散步", "今天上午我们在河边"),
    ],
)
def test_what_is_not_contained(page, text):
    assert holders([page], [text]) == {}


def test_a_script_without_spaces():
    question = "园丁在七排里每排种了十二棵橡树然后移走五棵还剩多少棵"
    assert holders(
        ["今天的天气很好", f"本周的题目是{question}请把答案寄给我们"], ["别的问题", f"{question}\uff1f"]
    ) == {1: 1}


def test_many_questions_with_one_opening():
    seeded, (opening,) = random.Random(0), sentences(1, words=10)
    questions = [f"{opening} {oracle.sentence(seeded, length)}" for length in range(1, 40)]
    pages = [f"{page} {question} {page}" for page, question in zip(sentences(20, seed=4), questions[::2], strict=True)]
    assert holders([*pages, *sentences(200, seed=5)], questions) == {2 * row: row for row in range(20)}


def test_a_template_is_taken_off_and_is_no_quotation():
    (template,), own = sentences(1, words=40, seed=9), sentences(40, words=12)
    train = [f"{template} {text}" for text in own[:30]] + [f"someone asked {own[30]} last week"]
    test = [f"{template} {text}" for text in (own[30], own[31], own[0], own[1].split()[0], "")]
    assert holders(train, test) == {0: 30}


@pytest.mark.parametrize("flags", [{}, {"text": ["page", "item"]}])
def test_files_that_name_their_columns_differently(flags):
    pages = sentences(20, words=300)
    pages[7] += f". {QUESTION} Seven."
    train = pl.DataFrame({"page": pages})
    test = pl.DataFrame({"item": [*sentences(5, words=11, seed=1), QUESTION], "answer": list("abcdef")})
    report = leakcheck.audit({"train": train, "test": test}, **flags)
    assert oracle.partners(report, RULE) == {5: 7}
    (example,) = only(report, RULE).examples
    assert QUESTION in example.partner.cells["page"]
    assert example.similarity == 1


def test_a_text_that_repeats_itself_costs_one_try_for_each_length():
    tokens = bare_words(pl.Series(["na " * 500]))
    lengths = np.arange(8, 400)
    passages = Passages.of(pl.DataFrame(described(tokens.hashes, np.zeros_like(lengths), lengths)))
    assert sorted(pl.concat(passages.occurrences(tokens))["length"]) == lengths.tolist()
