"""What `leakcheck run` adds to scripts that train for about ten seconds.

usage: python -m benchmarks.guard [NAME ...]
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

PRELUDE = """
import numpy as np, pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, train_test_split
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
random = np.random.default_rng(0)
def data(rows, columns):
    X = random.normal(size=(rows, columns))
    return X, X[:, 0] + random.normal(size=rows) > 0
"""
SCRIPTS = {
    "one-forest": """
X_train, X_test, y_train, y_test = train_test_split(*data(32_000, 20))
scaler = StandardScaler().fit(X_train)
RandomForestClassifier().fit(scaler.transform(X_train), y_train).score(scaler.transform(X_test), y_test)
""",
    "many-small-fits": """
X, y = data(150, 5)
for train, test in ShuffleSplit(7000).split(X):
    scaler = StandardScaler()
    GaussianNB().fit(scaler.fit_transform(X[train]), y[train]).score(scaler.transform(X[test]), y[test])
""",
    "tiny-fits": """
X, y = data(100, 5)
for _ in range(20_000):
    Ridge().fit(X[:80], y[:80]).predict(X[80:])
""",
    "search": """
grid = {"logisticregression__C": np.logspace(-2, 2, 700)}
GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), grid).fit(*data(300, 10))
""",
    "large-and-cheap": """
X, y = data(1_000_000, 50)
for train, test in KFold(8).split(X):
    scaler = StandardScaler()
    Ridge().fit(scaler.fit_transform(X[train]), y[train]).score(scaler.transform(X[test]), y[test])
""",
    "mixed-frame": """
X, y = data(1_500_000, 10)
frame = pd.DataFrame(X).add_prefix("x").assign(**{name: random.choice(list("abcdefgh"), len(y)) for name in "pqr"})
for train, test in KFold(5).split(frame):
    steps = make_column_transformer((OneHotEncoder(), list("pqr")), remainder=StandardScaler())
    make_pipeline(steps, LogisticRegression()).fit(frame.iloc[train], y[train]).score(frame.iloc[test], y[test])
""",
    "texts": """
texts = [" ".join(f"w{word}" for word in row) for row in random.zipf(1.3, (180_000, 60)).tolist()]
train, test, y_train, y_test = train_test_split(texts, random.integers(2, size=len(texts)))
words = TfidfVectorizer()
MultinomialNB().fit(words.fit_transform(train), y_train).score(words.transform(test), y_test)
""",
}


def seconds(*arguments: str) -> tuple[float, float]:
    """Wall and CPU time of a Python process and its children."""
    start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def main(names: list[str]) -> None:
    with TemporaryDirectory() as folder:
        for name in names or SCRIPTS:
            script = Path(folder, "train.py")
            script.write_text(PRELUDE + SCRIPTS[name])
            wall, cpu = seconds(str(script))
            watched_wall, watched_cpu = seconds("-m", "leakcheck", "run", str(script))
            print(
                f"{name:16} {wall:5.1f} s alone; watched: {watched_wall / wall:.3f}x wall, {watched_cpu / cpu:.3f}x CPU"
            )


if __name__ == "__main__":
    main(sys.argv[1:])
