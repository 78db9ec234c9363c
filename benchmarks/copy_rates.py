"""How often the two rules about copied rows are right, on real tables with and without planted copies.

usage: python -m benchmarks.copy_rates [TABLES [PART ...]] [--rows N]     parts: untouched, disguised, fresh-id
       python -m benchmarks.copy_rates [TABLES] --deepchecks PYTHON
"""

import argparse
import base64
import string
import uuid
from collections import defaultdict

import numpy as np
import pandas as pd

import leakcheck
from benchmarks.disguises import DISGUISES, jittered, with_copies
from benchmarks.real_tables import measured_columns, random_split, real_tables
from benchmarks.trials import Trial, print_rates

EXACT, NEAR = "duplicate-rows", "near-duplicate-rows"
MOST_ROWS, MEASURED, COPIED_ROWS, MANY_TIMES = 2_000, 4, 3, 8
PLANTINGS = [(name, 1) for name in DISGUISES] + [
    (name, MANY_TIMES) for name in ("jittered 1%", "cell changed", "interpolated")
]
FRESH_IDS = [
    lambda count, random: np.arange(count),
    lambda count, random: random.permutation(count) + 1_000,
    lambda count, random: [f"R{number:05d}" for number in random.permutation(count)],
    lambda count, random: [str(uuid.UUID(bytes=random.bytes(16))) for _ in range(count)],
    lambda count, random: random.choice(10**8, count, replace=False),
    lambda count, random: ["".join(each) for each in random.choice(list("abcdefghijKLMNOP0123456789"), (count, 10))],
    lambda count, random: random.choice(90_000, count, replace=False) + 10_000,
    lambda count, random: random.permutation(count) * 10,
    lambda count, random: random.integers(2015, 2022, count) * 100_000 + random.permutation(count),
    lambda count, random: [f"Sample {number}" for number in random.permutation(count)],
    lambda count, random: [f"scans/{random.bytes(6).hex()}.png" for _ in range(count)],
    lambda count, random: [hex(number) for number in random.choice(10**7, count, replace=False)],
    lambda count, random: [base64.b64encode(random.bytes(16)).decode() for _ in range(count)],
    lambda count, random: ["".join(each) for each in random.choice(list(string.ascii_lowercase), (count, 8))],
]


def errors(splits):
    """The rows that each rule's error counts."""
    report = leakcheck.audit(splits, select=[EXACT, NEAR])
    return {finding.rule: finding.rows for finding in report.findings if finding.severity == "error"}


def untouched(table, turn):
    found = errors(random_split(table))
    yield f"untouched: {NEAR} error", NEAR not in found
    yield f"untouched: {EXACT} error", EXACT not in found
    if len(measured_columns(table)) <= 1:
        yield f"untouched, at most one measured column: {EXACT} error", EXACT not in found


def disguised(table, turn):
    """A tenth of the rows is copied before the split. Each table takes a third of the disguises."""
    if len(measured_columns(table)) < MEASURED:
        return
    for name, times in PLANTINGS[turn % 3 :: 3]:
        planted = with_copies(table, DISGUISES[name], times=times)
        # A table without words cannot be recased, and small whole numbers survive rounding.
        if planted.duplicated().sum() - table.duplicated().sum() < (len(planted) - len(table)) / 2:
            found = errors(random_split(planted))
            is_found = (
                NEAR in found or found.get(EXACT, 0) > errors(random_split(table)).get(EXACT, 0) + len(table) / 100
            )
            yield f"{name}, {times}x: missed", is_found
            yield "all disguises: missed", is_found


def copied_into_test(table, turn, has_fresh_id=True):
    train, test = random_split(table).values()
    rows = pd.concat([train, test, train.sample(COPIED_ROWS, random_state=turn)], ignore_index=True)
    if has_fresh_id:
        rows["reference"] = FRESH_IDS[turn % len(FRESH_IDS)](len(rows), np.random.default_rng(turn))
    return {"train": rows[: len(train)], "test": rows[len(train) :]}


def fresh_id(table, turn):
    if len(measured_columns(table)) < MEASURED:
        return
    is_found = errors(copied_into_test(table, turn)).get(EXACT, 0) >= COPIED_ROWS
    yield "fresh ID, four columns of over 20 values: missed", is_found
    if sum(table[name].nunique() > len(table) / 10 for name in measured_columns(table)) >= MEASURED:
        yield "fresh ID, four columns with a value for every ten rows: missed", is_found


PARTS = {"untouched": untouched, "disguised": disguised, "fresh-id": fresh_id}


def peer_trials(count):
    """Copies are planted only in tables without equal rows, so that an alarm is about them."""
    for turn, (name, table) in enumerate(real_tables(count, most_rows=MOST_ROWS)):
        if len(measured_columns(table)) <= 1:
            yield Trial("untouched, at most one measured column", name, random_split(table))
        elif len(measured_columns(table)) >= MEASURED and not table.duplicated().any():
            yield Trial("three copies", name, copied_into_test(table, turn, has_fresh_id=False))
            yield Trial("three copies under a fresh ID", name, copied_into_test(table, turn))
            for kind, disguise in (("copied", lambda table, copies, random: copies), ("copied with jitter", jittered)):
                yield Trial(f"a tenth of the rows {kind}", name, random_split(with_copies(table, disguise)))


def compare(count, peer):
    for check, title in (("copies", "fails its default condition"), ("any copy", "counts any equal row")):
        print(f"\nleakcheck gives an error; deepchecks' TrainTestSamplesMix {title}")
        print_rates(peer_trials(count), lambda trial: bool(errors(trial.splits)), check, peer)


def measure_rates(count, parts, most_rows):
    tried, wrong = defaultdict(int), defaultdict(list)
    for turn, (name, table) in enumerate(real_tables(count, most_rows=most_rows)):
        for part in parts or PARTS:
            for measure, is_right in PARTS[part](table, turn):
                tried[measure] += 1
                wrong[measure] += [] if is_right else [name]
    for measure, total in sorted(tried.items()):
        print(f"{measure} in {len(wrong[measure])} of {total} ({len(wrong[measure]) / total:.1%})")
        print("   ", *dict.fromkeys(wrong[measure]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=int, nargs="?")
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--rows", type=int, default=MOST_ROWS, help="the most to take of a table")
    parser.add_argument("--deepchecks", metavar="PYTHON", help="an interpreter that has deepchecks and pyarrow")
    given = parser.parse_args()
    if given.deepchecks:
        compare(given.tables, given.deepchecks)
    else:
        measure_rates(given.tables, given.parts, given.rows)
