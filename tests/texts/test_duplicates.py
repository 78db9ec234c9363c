import json
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from leakcheck.errors import InputError
from leakcheck.evidence.texts import search
from leakcheck.evidence.texts.shingles import CHARACTERS, WORDS, jaccard
from tests.support import SHARED, findings, needs_shared, only, run
from tests.texts import oracle
from tests.texts.oracle import audit_texts, edited, partners, sentence, sentences

PIECES = ["a", "B", "b", "cat,", "Straße", "STRASSE", "é", "e\u0301", "\uff21", "橡树", "x" * 9, "x" * 17, "x" * 25]
TEXTS = st.lists(st.sampled_from([*PIECES, " ", " ", " ", "\n", "\u00a0"]), max_size=24).map("".join)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=20))
def test_similarity_is_exact(pairs):
    left, right = ([oracle.folded(text) for text in side] for side in zip(*pairs, strict=True))
    for shingling, tokens in ((WORDS, str.split), (CHARACTERS, list)):
        expected = [
            oracle.jaccard(*(oracle.grams(tokens(text), shingling.width) for text in pair)) if all(pair) else 0
            for pair in zip(left, right, strict=True)
        ]
        found = jaccard(*(shingling.of(pl.Series(side)) for side in zip(*pairs, strict=True)))
        assert found.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.65, 0.8, 0.9, 1.0])
def test_finds_what_an_exact_comparison_finds(threshold):
    seeded = random.Random(1)
    train = [sentence(seeded, seeded.randint(4, 70)) for _ in range(120)]
    test = [edited(seeded, text, seeded.choice([0, 1, 1, 2, 4])) for text in train[:100]] + sentences(10, seed=2)
    report = audit_texts(train, test, text_threshold=threshold)
    found = partners(report)
    assert set(found) == oracle.copied_rows(train, test, threshold)
    for (row, partner), similarity in zip(
        found.items(), only(report, "duplicate-text").matches.similarity, strict=True
    ):
        assert similarity >= threshold
        assert similarity in oracle.similarities(test[row], train[partner])


def test_recall_just_at_the_threshold():
    train = sentences(3000, words=29)
    test = [" ".join([*words[:10], "changed", *words[11:]]) for words in map(str.split, train)]
    assert oracle.similarities(train[0], test[0]) == [0.8]
    assert len(partners(audit_texts(train, test))) >= 0.995 * len(test)


def test_case_form_and_spacing_are_folded():
    report = audit_texts(["Die Straße  zum Café", "other"], ["DIE STRASSE\nzum Cafe\u0301\u200b", "Die Straße zum Hof"])
    assert partners(report) == {0: 0}
    assert only(report, "duplicate-text").details["equal"] == 1


def test_short_texts_differ_and_blanks_match_nothing():
    train = ["cat", "good day", "", None, "\u200b", "[deleted]", "how do i reset my card pin"]
    test = ["owl", "Cat", "good dog", " ", None, "\u200b", "[deleted]", "how do i reset my card pin?"]
    assert partners(audit_texts(train, test)) == {1: 0, 7: 6}


def test_texts_without_spaces():
    seeded = random.Random(0)
    train = ["".join(chr(seeded.randint(0x4E00, 0x5500)) for _ in range(90)) for _ in range(20)]
    test = [train[3][:40] + "了" + train[3][41:], train[4][:45] + train[5][45:]]
    assert partners(audit_texts(train, test)) == {0: 3}
    assert partners(audit_texts(train, test, text=None)) == {0: 3}


@pytest.mark.parametrize("shape", ["{0} {1}", "{1} {0}", "{0} {1} answer in one word and then stop"])
@pytest.mark.parametrize("words", [2, 12])
def test_a_template_is_not_similarity(shape, words):
    (template,) = sentences(1, words=150, seed=9)
    texts = [shape.format(template, own) for own in sentences(60, words)]
    report = audit_texts(texts[:50], [*texts[50:], texts[7].upper()])
    assert partners(report) == {10: 7}
    assert any("template" in assumption for assumption in report.assumptions)


def test_a_near_copy_is_found_inside_a_template():
    (template,), questions = sentences(1, words=150, seed=9), sentences(30, words=60)
    test = [edited(random.Random(0), questions[4], 1), edited(random.Random(0), questions[5], 12)]
    assert partners(audit_texts(*([f"{template} {each}" for each in side] for side in (questions, test)))) == {0: 4}


def test_a_short_template_is_not_similarity():
    texts = [f"customer message number {1000 + number}" for number in range(60)]
    assert partners(audit_texts(texts[::2], texts[1::2])) == {}


@pytest.fixture
def verified(monkeypatch):
    """How many pairs each exact comparison was given."""
    counts, compare = [], search.similarities
    monkeypatch.setattr(search, "similarities", lambda *given: counts.append(len(given[-1])) or compare(*given))
    return counts


@pytest.mark.parametrize("edits", [0, 1])
def test_a_crowd_of_copies_costs_few_comparisons(edits, verified):
    seeded, (passage,) = random.Random(0), sentences(1, words=80)
    texts = [edited(seeded, passage, edits) for _ in range(5000)]
    assert len(partners(audit_texts(texts[:4000], texts[4000:]))) == 1000
    assert sum(verified) <= 2000


def test_copies_are_found_among_texts_that_share_much(verified):
    seeded, openings = random.Random(0), sentences(3, words=60, seed=5)
    train = [f"{openings[row % 3]} {own}" for row, own in enumerate(sentences(3000, words=20))]
    fresh = [f"{openings[row % 3]} {own}" for row, own in enumerate(sentences(300, words=20, seed=1))]
    found = partners(audit_texts(train, [edited(seeded, text, 2) for text in train[:300]] + fresh))
    assert found == {row: row for row in range(300)}
    assert sum(verified) <= 6000


def test_the_result_does_not_depend_on_chunks():
    seeded = random.Random(3)
    train = [sentence(seeded, seeded.randint(3, 120)) for _ in range(3000)]
    test = [edited(seeded, text, 1) for text in train[::7]] + [" ".join(text.split()[2:14]) for text in train[::11]]
    whole, spilled = (audit_texts(train, test, "duplicate-text,contained-text", memory=size) for size in (None, "1KB"))
    assert whole.findings == spilled.findings
    for rule in ("duplicate-text", "contained-text"):
        assert partners(whole, rule) == partners(spilled, rule) != {}


def test_each_fold_has_its_own_partners():
    texts = sentences(30, words=60)
    texts[1], texts[5] = edited(random.Random(0), texts[0], 1), texts[2]
    frame = pl.DataFrame({"text": texts, "fold": np.arange(30) % 3})
    report = leakcheck.audit(frame, select="duplicate-text")
    assert partners(report) == {0: 1, 1: 0}


def test_several_columns_are_compared_with_each_other():
    a, b, c, d, e, f, g = sentences(7)
    train, test = pl.DataFrame({"q1": [a, b], "q2": [c, d]}), pl.DataFrame({"q1": [d, e], "q2": [f, g]})
    report = leakcheck.audit({"train": train, "test": test}, text=["q1", "q2"], select="duplicate-text")
    assert partners(report) == {0: 1}
    (example,) = only(report, "duplicate-text").examples
    assert (list(example.subject.cells), list(example.partner.cells)) == (["q1"], ["q2"])


def test_a_fixed_instruction_beside_the_input_is_no_copy():
    inputs = sentences(40)
    frame = pl.DataFrame({"instruction": "Translate this into French.", "input": [*inputs, inputs[3]]})
    report = leakcheck.audit({"train": frame[:30], "test": frame[30:]}, text=["instruction", "input"])
    assert partners(report) == {10: 3}


def test_a_declared_column_that_is_blank_in_a_split_is_refused():
    with pytest.raises(InputError, match="--text text is blank throughout test"):
        audit_texts(["some words"], ["", " "])


def _chat(system, question, answer, keys=("role", "content")):
    turns = [("system", system), ("user", question), ("assistant", answer)]
    return [dict(zip(keys, turn, strict=True)) for turn in turns if turn[1]]


@pytest.mark.parametrize("keys", [("role", "content"), ("from", "value")])
@pytest.mark.parametrize("flags", [{}, {"text": "messages"}])
def test_chats_are_compared_by_what_is_said(write, keys, flags):
    systems, questions, answers = sentences(3, 200, seed=1), sentences(40, 12, seed=2), sentences(40, 5, seed=3)
    chats = [_chat(systems[row % 3], questions[row], answers[row], keys) for row in range(40)]
    chats += [
        _chat(systems[1], questions[0].upper(), answers[0], keys),
        _chat(systems[1], questions[1], "another answer altogether", keys),
        _chat("", questions[2], "", keys),
    ]
    for name, some in (("train.jsonl", chats[:30]), ("test.jsonl", chats[30:])):
        write(name, "\n".join(json.dumps({"messages": chat}) for chat in some))
    assert partners(leakcheck.audit(["train.jsonl", "test.jsonl"], **flags)) == {10: 0, 11: 1, 12: 2}


def test_chats_as_pandas_writes_them_and_with_one_fixed_request():
    cells = [str(_chat(passage, "Summarise the above.", "")) for passage in sentences(20)]
    assert partners(audit_texts(cells[:15], [*cells[15:], cells[2], "[{'role': broken"])) == {5: 2}


def test_the_terminal_marks_the_difference_and_mentions_paraphrases(write):
    (text,) = sentences(1, words=200)
    words = text.split()
    copy = " ".join([*words[:150], "altered", *words[151:]])
    output = run("audit", write("d.csv", f"text,split\n{text},train\n{copy},test\n")).stdout
    assert "«altered»" in output
    assert "similarity 0.97" in output
    assert "paraphrases needs --embedding" in " ".join(output.split())


@needs_shared
def test_banking77_lies_between_the_counts_by_words_and_by_characters():
    report = leakcheck.audit(SHARED / "datasets/banking77", target="category", select="duplicate-text")
    (finding,) = findings(report, "duplicate-text")
    assert 37 <= finding.rows <= 103
    assert finding.details["equal"] == 7


def test_two_chats_with_one_long_system_prompt_are_no_copies():
    (system,) = sentences(1, words=300)
    train, test = (json.dumps(_chat(system, question, "yes")) for question in ("is it raining", "was the shop open"))
    assert partners(audit_texts([train], [test])) == {}
