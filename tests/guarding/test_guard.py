"""`leakcheck.guard()`: how a leak surfaces, and that watching leaves no mark."""

import builtins
import gc
import inspect
import pickle
import sys
import weakref

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import LinearSVC
from sklearn.utils import _param_validation

import leakcheck
from leakcheck.api.guard import LeakError, LeakWarning
from leakcheck.guarding import budget, ledger

X, y = make_classification(100, 5, random_state=0)


def holdout(rows):
    return GaussianNB().fit(rows[:80], y[:80]).score(rows[80:], y[80:])


def leak():
    return holdout(StandardScaler().fit_transform(X))


def test_a_leak_raises_when_the_block_ends():
    with pytest.raises(LeakError, match="StandardScaler at") as caught, leakcheck.guard() as guard:
        score = leak()
    assert score == leak()
    assert caught.value.report is guard.report
    assert guard.report.findings[0].rows == 20


def test_a_leak_warns_when_told_not_to_raise():
    with pytest.warns(LeakWarning, match="Leak found"), leakcheck.guard(raises=False):
        leak()


def test_the_blocks_own_error_wins_and_carries_the_leak():
    with pytest.raises(ZeroDivisionError) as caught, leakcheck.guard():
        leak() / 0
    assert "Leak found" in caught.value.__notes__[0]


def test_a_clean_exit_does_not_hide_a_leak():
    with pytest.raises(LeakError), leakcheck.guard():
        leak()
        sys.exit(0)


@pytest.mark.filterwarnings("ignore:(?s).*worker processes")
def test_honest_code_is_silent():
    with leakcheck.guard() as guard:
        holdout(X)
    assert guard.report.ok


def test_an_empty_block_is_no_pass():
    with pytest.warns(LeakWarning, match="nothing to check"), leakcheck.guard() as guard:
        pass
    assert not guard.report.ok


def test_guards_nest():
    with pytest.raises(LeakError), leakcheck.guard():
        holdout(X)
        with pytest.raises(LeakError), leakcheck.guard() as inner:
            leak()
    assert inner.report.to_dict()["run"]["fits"] == 2


def test_everything_is_restored_even_after_an_error():
    def state():
        owners = (*Pipeline.__mro__, *StandardScaler.__mro__, KFold, builtins, _param_validation)
        return [dict(vars(owner)) for owner in owners], [cell.cell_contents for cell in scale.__closure__]

    leak()
    before = state()
    with pytest.raises(KeyError), leakcheck.guard():

        class Late:
            def fit(self): ...
            def predict(self): ...

        holdout(X)
        assert state() != before
        raise KeyError
    assert state() == before
    assert inspect.isfunction(vars(Late)["fit"])


def test_results_and_saved_models_are_unchanged():
    def train():
        np.random.seed(0)
        pipe = make_pipeline(StandardScaler(), RandomForestClassifier(3))
        scores = cross_val_score(pipe, X, y, cv=KFold(2, shuffle=True))
        offers = hasattr(make_pipeline(LinearSVC()), "predict_proba"), inspect.signature(pipe.fit), Pipeline.fit.__doc__
        scaler = pickle.dumps(pipe.fit(X, y)[0])
        return scores.tolist(), pipe.predict_proba(X).tolist(), scaler, offers, np.random.random()

    with leakcheck.guard():
        watched = train()
    assert watched == train()


def test_a_metaclass_still_sees_the_frame_that_defines_its_class():
    class Nosy(type):
        def __new__(cls, *arguments):
            definers.append(sys._getframe(1).f_code.co_name)
            return super().__new__(cls, *arguments)

    definers = []
    with leakcheck.guard():
        holdout(X)

        class Settings(metaclass=Nosy): ...

    assert definers == [inspect.currentframe().f_code.co_name]


def test_neither_models_nor_data_are_kept_alive():
    with leakcheck.guard():
        rows = X.copy()
        model = GaussianNB().fit(rows, y)
        references = weakref.ref(rows), weakref.ref(model)
        del rows, model
        gc.collect()
        assert [reference() for reference in references] == [None, None]
        holdout(X)


def test_it_says_what_it_could_not_see():
    earlier = GaussianNB().fit(X, y)
    with pytest.warns(LeakWarning), leakcheck.guard() as guard:
        earlier.score(X[80:], y[80:])
        CountVectorizer().fit(text for text in ["one two"])
        holdout(np.exp(StandardScaler().fit_transform(X)))
    said = "\n".join(guard.report.assumptions)
    assert "in passing: generator at" in said
    assert "not seen being fitted, and so are unchecked: GaussianNB at" in said
    assert "any later call, and so is unchecked: StandardScaler at" in said


def test_a_long_loop_is_thinned_but_new_lines_are_still_watched(monkeypatch):
    monkeypatch.setattr(budget, "FREE_SECONDS", -100)
    with pytest.raises(LeakError) as caught, leakcheck.guard():
        for _ in range(30):
            holdout(X)
        leak()
    assert caught.value.report.to_dict()["run"]["scorings"] == budget.ALWAYS_WATCHED + 1
    assert any("later turns of a loop" in line for line in caught.value.report.assumptions)


def test_a_fault_of_ours_spares_the_code_and_is_no_pass(monkeypatch):
    monkeypatch.delenv("LEAKCHECK_DEBUG", raising=False)
    monkeypatch.setattr(ledger, "table_of", lambda data: 1 / 0)
    with pytest.warns(LeakWarning, match="leakcheck failed"), leakcheck.guard() as guard:
        score = holdout(X)
    assert score == holdout(X)
    assert guard.report.exit_code == 2
