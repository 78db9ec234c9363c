"""Slow and plain versions of what the text rules compute, and texts to try them on."""

import random
import re
import unicodedata

import polars as pl

import leakcheck

_spelling = random.Random(0)
VOCABULARY = ["".join(_spelling.choices("abcdefghijklmnopqrstuvwxyz", k=_spelling.randint(2, 11))) for _ in range(3000)]


def folded(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def grams(tokens, width):
    return {tuple(tokens[start : start + width]) for start in range(max(len(tokens) - width + 1, 1))}


def jaccard(ours, theirs):
    return len(ours & theirs) / len(ours | theirs)


def is_short_or_unspaced(text):
    return len(text.split()) < 10 or len(text.encode()) > 24 * len(text.split())


def similarities(text, other):
    ours, theirs = folded(text), folded(other)
    if not ours or not theirs:
        return [0]
    by_word = jaccard(grams(ours.split(), 3), grams(theirs.split(), 3))
    if is_short_or_unspaced(ours) and is_short_or_unspaced(theirs):
        return [by_word, jaccard(grams(ours, 5), grams(theirs, 5))]
    return [by_word]


def copied_rows(train, test, threshold=0.8):
    return {row for row, text in enumerate(test) if any(max(similarities(text, each)) >= threshold for each in train)}


def is_inside(text, other):
    ours, theirs = (" ".join(re.findall(r"\w+", folded(each))) for each in (text, other))
    return len(ours.split()) >= 8 and ours != theirs and f" {ours} " in f" {theirs} "


def sentence(seeded, words):
    return " ".join(seeded.choices(VOCABULARY, k=words))


def sentences(count, words=30, seed=0):
    seeded = random.Random(seed)
    return [sentence(seeded, words) for _ in range(count)]


def edited(seeded, text, edits):
    words = text.split()
    for position in seeded.sample(range(len(words)), edits):
        words[position] = seeded.choice(VOCABULARY)
    return " ".join(words)


def audit_texts(train, test, rule="duplicate-text", **options):
    splits = {"train": pl.DataFrame({"text": train}), "test": pl.DataFrame({"text": test})}
    return leakcheck.audit(splits, **{"text": "text", "select": rule} | options)


def partners(report, rule="duplicate-text"):
    """The training row of each held-out row that the rule counts."""
    assert rule in report.passed or any(finding.rule == rule for finding in report.findings), report.skipped
    return dict(pl.DataFrame(report.rows(rule))["row", "match_row"].iter_rows())
