import random

import networkx as nx
import polars as pl

import leakcheck
from leakcheck.data.opening import open_dataset
from leakcheck.evidence.links.link import all_links
from leakcheck.evidence.links.texts import contained_texts, similar_texts
from leakcheck.settings import DataSettings
from tests.texts import oracle
from tests.texts.oracle import edited, sentences


def opened(texts):
    splits = ["test" if row % 4 == 0 else "train" for row in range(len(texts))]
    return open_dataset(pl.DataFrame({"text": texts, "split": splits}), DataSettings(text=("text",)))


def families(pairs):
    return {frozenset(rows) for rows in nx.connected_components(nx.Graph(list(pairs))) if len(rows) > 1}


def linked(links):
    on_nodes = [(row, node) for row, node in enumerate(links.nodes.tolist()) if node >= 0]
    return families([*on_nodes, *zip(links.edges.left.tolist(), links.edges.right.tolist(), strict=True)])


def test_similar_texts_form_the_families_of_an_exact_comparison():
    seeded, texts = random.Random(0), sentences(40, words=40)
    for _ in range(80):
        texts.append(edited(seeded, seeded.choice(texts), seeded.randint(0, 2)))
    pairs = [(a, b) for a in range(120) for b in range(a) if max(oracle.similarities(texts[a], texts[b])) >= 0.8]
    with opened(texts) as data:
        assert linked(similar_texts(data)) == families(pairs)
        crossing = similar_texts(data).crossing(data.comparisons[0])
        assert set(crossing.rows) == {
            row for pair in pairs for row in pair if row % 4 == 0 and any(other % 4 for other in pair)
        }
        assert {"duplicate-text", "contained-text"} <= {rule for rule, _ in all_links(data)}


def test_a_crowd_is_one_family_with_few_edges():
    seeded, (passage,) = random.Random(0), sentences(1, words=80)
    with opened([edited(seeded, passage, 1) for _ in range(3000)]) as data:
        links = similar_texts(data)
    assert linked(links) == {frozenset(range(3000))}
    assert len(links.edges.left) < 5 * 3000


def test_a_text_is_linked_to_all_that_hold_it_whatever_the_split():
    question, other, *pages = sentences(6, words=12)
    texts = [f"{pages[0]} {question}", question, f"{question} {pages[1]}", question, other, pages[2]]
    with opened(texts) as data:
        assert linked(contained_texts(data)) == {frozenset(range(4))}


def test_a_split_made_by_leakcheck_has_no_text_leak():
    seeded, texts = random.Random(0), sentences(150, words=50)
    texts += [edited(seeded, text, 1) for text in texts[:60]] + [" ".join(text.split()[5:20]) for text in texts[40:90]]
    split = leakcheck.split(pl.DataFrame({"text": texts}))
    assert leakcheck.audit(split, select="duplicate-text,contained-text").passed == ["contained-text", "duplicate-text"]
