import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_val_predict, cross_val_score

from leakcheck import InputError, LeakFreeKFold, LeakFreeShuffleSplit, PurgedTimeSplit, audit_cv
from tests.splitting.making import communities, table

pytestmark = pytest.mark.filterwarnings("ignore:leakcheck dropped")
FRAME = table().to_pandas()
X, Y, GROUPS = FRAME[["a", "b"]].to_numpy(), FRAME["y"].to_numpy(), FRAME["author"].to_numpy()
every_splitter = pytest.mark.parametrize("kind", [LeakFreeKFold, LeakFreeShuffleSplit, PurgedTimeSplit])


def search(cv):
    return GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=cv, error_score="raise")


def is_apart(folds, values):
    return all(len(train) and len(test) and not np.isin(values[test], values[train]).any() for train, test in folds)


@every_splitter
@pytest.mark.parametrize("wrap", [np.asarray, list, pd.Series, pd.Index, lambda values: values.astype(str)])
def test_groups_stay_apart(kind, wrap):
    splitter = pickle.loads(pickle.dumps(kind(3)))
    folds = list(splitter.split(X, Y, wrap(GROUPS)))
    assert len(folds) == splitter.get_n_splits() == 3
    assert is_apart(folds, GROUPS)
    assert repr(splitter).startswith(f"{kind.__name__}(")


@every_splitter
def test_nested_without_routing(kind):
    scores = cross_val_score(search(kind(2)), X, Y, cv=kind(2), groups=GROUPS, params={"groups": GROUPS})
    assert np.isfinite(scores).all()


@every_splitter
def test_nested_with_routing(kind):
    class Watched(kind):
        def split(self, X, y=None, groups=None):
            given.append(len(groups))
            return super().split(X, y, groups)

    given = []
    with sklearn.config_context(enable_metadata_routing=True):
        scores = cross_val_score(search(Watched(2)), X, Y, cv=Watched(2), params={"groups": GROUPS})
    assert np.isfinite(scores).all()
    assert len(given) == 3


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame, sparse.csr_matrix, lambda rows: np.tile(rows, (1, 1500))])
def test_copies_stay_together(wrap):
    original = np.arange(600) % 400
    assert is_apart(LeakFreeKFold().split(wrap(X[original]), Y), original)


def test_near_copies_stay_together_unless_skipped():
    random, original = np.random.default_rng(0), np.arange(600) % 500
    features = random.normal(size=(500, 8))[original] + random.normal(scale=1e-4, size=(600, 8))
    assert is_apart(LeakFreeKFold().split(features, Y), original)
    assert not is_apart(LeakFreeKFold(skip="near-duplicate-rows").split(features, Y), original)


def test_roles_name_columns_and_groups_may_have_several():
    for folds in (
        list(LeakFreeKFold(3, group="author").split(FRAME, Y, FRAME["item"])),
        list(LeakFreeKFold(3).split(X, Y, FRAME[["author", "item"]])),
    ):
        assert is_apart(folds, GROUPS)
        assert is_apart(folds, FRAME["item"].to_numpy())


def test_every_row_is_predicted_though_a_component_is_cut():
    nodes, edges = communities()
    splitter = LeakFreeKFold(4, edges=edges)
    features = nodes["a", "b"].to_numpy()
    assert len(cross_val_predict(LogisticRegression(), features, nodes["y"].to_numpy(), cv=splitter)) == len(nodes)
    for train, test in splitter.split(features):
        assert not (np.isin(edges, train).any(axis=1) & np.isin(edges, test).any(axis=1)).any()


def test_folds_are_as_even_as_those_of_scikit_learn():
    frame = table(5000, 300, classes=4)
    arguments = frame["a", "b"].to_numpy(), frame["y"].to_numpy(), frame["author"].to_numpy()

    def spread(splitter):
        return np.std([np.bincount(arguments[1][test]) for _, test in splitter.split(*arguments)], axis=0).mean()

    assert spread(LeakFreeKFold()) <= spread(StratifiedGroupKFold())


def test_shuffles_differ_and_have_the_size_asked_for():
    tests = [tuple(test) for _, test in LeakFreeShuffleSplit(6, test_size=150).split(X, Y, GROUPS)]
    assert len(set(tests)) == 6
    assert all(abs(len(test) - 150) <= 6 for test in tests)


def test_each_fold_is_trained_on_all_the_past_that_is_clear():
    day, end = FRAME["day"].to_numpy(), FRAME["end"].to_numpy()
    for train, test in PurgedTimeSplit(4, time="day", label_end="end", gap=2).split(FRAME):
        start = day[test].min()
        assert train.tolist() == np.flatnonzero((day <= start - 2) & (end < start)).tolist()
        assert test.tolist() == np.flatnonzero((day >= start) & (day <= day[test].max())).tolist()


def test_time_comes_from_the_index_or_is_routed():
    dates = pd.to_datetime(FRAME["day"].to_numpy(), unit="D")
    for train, test in PurgedTimeSplit(3, gap="7D").split(pd.DataFrame(X, index=dates)):
        assert (dates[test].min() - dates[train].max()).days >= 7
    with sklearn.config_context(enable_metadata_routing=True):
        cv = PurgedTimeSplit(2, gap="7d")
        assert np.isfinite(cross_val_score(search(cv), X, Y, cv=cv, params={"time": dates.to_numpy()})).all()


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda: LeakFreeKFold(1), "at least 2"),
        (lambda: LeakFreeKFold(time="day"), "use PurgedTimeSplit"),
        (lambda: LeakFreeKFold(grup="author"), "Did you mean 'group'"),
        (lambda: LeakFreeKFold().split(X, Y, GROUPS[:9]), "9 values for 600 rows"),
        (lambda: LeakFreeKFold().split(X, Y, GROUPS % 3), "3 groups"),
        (lambda: LeakFreeShuffleSplit(test_size=600).split(X), "none of the 600 rows"),
        (lambda: PurgedTimeSplit(gap=200).split(X), "no training rows"),
    ],
)
def test_misuse_is_explained(use, words):
    with pytest.raises(InputError, match=words):
        list(use())


def test_boundary_rows_are_left_out_where_they_may_be_near_copies():
    """Each community holds a family of similar texts, whose edges list only some of its pairs."""
    random, (nodes, edges) = np.random.default_rng(0), communities()
    edges = np.vstack([edges, random.integers(len(nodes), size=(15, 2))])
    words, rows = random.integers(10**6, size=(len(nodes), 60)), np.arange(len(nodes))
    words[rows % 50 < 40, 1:] = words[rows // 50 * 50, 1:][rows % 50 < 40]
    texts = pd.DataFrame({"body": [" ".join(f"w{word}" for word in row) for row in words]})
    with pytest.warns(UserWarning, match="leakcheck dropped"):
        folds = list(LeakFreeKFold(4, text="body", edges=pd.DataFrame(edges, columns=["a", "b"])).split(texts))
    assert not audit_cv(folds, texts, text="body", select="duplicate-text").findings
