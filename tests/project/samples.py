"""Small datasets and logs in which every cell can be recognised in an output."""

import random

from tests.support import ROOT

HEADER = "author,length,score,y"
SECRET = "zq"  # in every author's name, and in nothing that leakcheck says
DATASET = '[[datasets]]\ndata = ["train.csv", "test.csv"]\ngroup = ["author"]\n'
LEAKY_LOG = (ROOT / "examples/search/tuned-on-test.csv").read_text()
HONEST_LOG = (ROOT / "examples/search/honest.csv").read_text()


def row(author, number):
    seeded = random.Random(f"{author} {number}")
    return f"{SECRET}{author},{seeded.gauss(100, 20):.4f},{seeded.random():.6f},{seeded.randrange(2)}"


def rows(authors, numbers=range(2)):
    return [row(author, number) for author in authors for number in numbers]


def table(lines, header=HEADER):
    return "\n".join([header, *lines]) + "\n"


TRAIN, CLEAN_TEST = rows(range(60)), rows(range(100, 130))


def leaks(authors):
    """Test rows by authors whom train has too."""
    return rows(authors, [9])


def write_split(write, leaking=(), folder=""):
    write(f"{folder}train.csv", table(TRAIN))
    write(f"{folder}test.csv", table(CLEAN_TEST + leaks(leaking)))


def rules_in(report, severity="error"):
    return [each["rule"] for each in report["findings"] if each["severity"] == severity]
