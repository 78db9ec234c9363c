"""The five rules, on plain logs."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakcheck
from tests.support import ROOT, findings, only, run, run_json

SEARCH = "run,lr,val_acc,test_acc,notes\na,0.1,0.90,0.85,\nb,0.2,0.88,0.87,\nc,0.3,0.80,0.79,\n"
CURVE = [(0.70, 0.69), (0.80, 0.86), (0.88, 0.85), (0.87, 0.84)]
EPOCHS = "epoch,val_acc,test_acc,is_best\n0,.7,.69,\n1,.8,.86,{}\n2,.88,.85,{}\n3,.87,.84,\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def curve(**extra):
    return [{"epoch": at, "val_acc": val, "test_acc": test} | extra for at, (val, test) in enumerate(CURVE)]


def counts(report):
    log = report.to_dict()["log"]
    return log["runs"], log["configs_on_test"], log["test_evaluations"]


def alarms(report):
    assert not report.obstacle
    return {f"{each.severity} {each.rule}" for each in report.findings if each.severity != "note"}


REUSE = {"warning test-reuse"}
SELECTED = REUSE | {"error selected-on-test"}
SAME = REUSE | {"error validation-is-test"}
CASES = {
    "nothing kept": (SEARCH, (3, 3, 3), REUSE),
    "final run follows test": (SEARCH + "final,0.2,,0.87,\n", (4, 3, 4), SELECTED),
    "final run follows validation": (SEARCH + "final,0.1,,0.85,\n", (4, 3, 4), REUSE),
    "a refit that beats the search": (SEARCH + "final,0.3,,0.89,\n", (4, 3, 4), REUSE),
    "an unmarked refit": (SEARCH + "d,0.2,,0.86,\n", (4, 3, 4), SELECTED),
    "a note": (SEARCH.replace("0.87,", "0.87,submitted this one"), (3, 3, 3), SELECTED),
    "a denial": (SEARCH.replace("0.87,", "0.87,not final"), (3, 3, 3), REUSE),
    "final outranks best": (SEARCH.replace("0.87,", "0.87,final").replace("0.85,", "0.85,best"), (3, 3, 3), SELECTED),
    "tied on validation": (SEARCH.replace("0.88", "0.90") + "final,0.2,,0.87,\n", (4, 3, 4), REUSE),
    "a new model with no validation score": (SEARCH + "final,0.7,,0.88,\n", (4, 4, 4), REUSE),
    "no validation at all": ("model,test_f1,chosen\na,.5,no\nb,.6,no\nc,.8,yes\nd,.7,no\n", (4, 4, 4), SELECTED),
    "errors are better when lower": (
        "k,devRMSE,testRMSE,keep\n1,3.0,3.3,\n2,3.1,3.2,x\n3,4,4.1,\n",
        (3, 3, 3),
        SELECTED,
    ),
    "percentages and semicolons": (
        "Model;Val Acc;Test Acc;Comment\na;90,1%;86%;\nb;88%;87,5%;final\nc;80%;79%;\n",
        (3, 3, 3),
        SELECTED,
    ),
    "long form": (
        "run,lr,split,metric,value\n"
        + "".join(f"r{n},{n},{s},auc,0.{80 + n + (s == 'dev')}\n" for n in range(3) for s in ("dev", "test")),
        (3, 3, 3),
        REUSE,
    ),
    "seeds": ("lr,random_state,test_acc\n.1,1,.8\n.1,2,.81\n0.10,3,.82\n", (3, 1, 3), set()),
    "seeds and their mean": ("seed,lr,test_acc\n1,.1,.8\n2,.1,.82\nmean,,.81\nstd,,.01\n", (2, 1, 2), set()),
    "mean as a setting": ("pooling,test_acc\ncls,.8\nmax,.82\nmean,.81\n", (3, 3, 3), REUSE),
    "seeds in names": ("run,test_acc\nnet-seed1,.8\nnet-seed2,.81\nnet-seed3,.82\n", (3, 1, 3), set()),
    "folds": ("lr,fold,n_train,test_acc\n.1,0,80,.8\n.1,1,81,.81\n.1,2,79,.82\n", (3, 1, 3), set()),
    "refits": (
        "date,lr,output_dir,fit_time,test_acc\n2026-01-01,.1,a,3,.8\n2026-01-02,.1,b,4,.81\n2026-01-03,.1,c,5,.8\n",
        (3, 1, 3),
        set(),
    ),
    "the best seed": (
        "lr,seed,val_acc,test_acc,final\n.1,1,.85,.8,\n.1,2,.82,.83,1\n.1,3,.8,.82,\n",
        (3, 1, 3),
        {"error selected-on-test"},
    ),
    "datasets": ("dataset,lr,test_acc\niris,.1,.9\nwine,.2,.8\nadult,.3,.7\n", (3, 3, 3), set()),
    "experiments": ("experiment,run,lr,test_acc\nx,a,.1,.9\ny,a,.2,.8\nz,a,.3,.7\n", (3, 3, 3), set()),
    "experiment names a run": ("experiment,lr,test_acc\nx,.1,.9\ny,.2,.8\nz,.3,.7\n", (3, 3, 3), REUSE),
    "test sets in names": ("lr,test_acc,test_ood_acc,test2_acc\n.1,.9,.8,.7\n", (1, 3, 3), set()),
    "parts of a loss": ("lr,test_loss,test_kl_loss,test_f1_macro\n.1,.9,.8,.7\n", (1, 1, 1), set()),
    "a scheduled rate": ("epoch,lr,val_acc,test_acc\n0,.1,.5,.4\n1,.05,.6,.55\n2,.02,.7,.68\n", (1, 1, 3), REUSE),
    "a sweep sorted by epoch": (
        "epoch,lr,test_acc\n0,.1,.4\n0,.2,.5\n1,.1,.6\n1,.2,.7\n2,.1,.7\n2,.2,.8\n",
        (2, 2, 6),
        REUSE,
    ),
    "epoch kept by test": (EPOCHS.format("True", ""), (1, 1, 4), SELECTED),
    "epoch kept by validation": (EPOCHS.format("True", "True"), (1, 1, 4), REUSE),
    "a row for each checkpoint": ("run,lr,epoch,test_acc\na,.1,1,.7\nb,.1,2,.8\nc,.1,3,.9\n", (3, 3, 3), REUSE),
    "a row counter": ("id,lr,epoch,test_acc\n1,.1,1,.7\n2,.1,2,.8\n3,.1,3,.9\n", (1, 1, 3), REUSE),
    "a phase beside named splits": (
        "phase,k,val_acc,test_acc\ntrain,1,.8,\ntrain,2,.7,\ntest,1,,.79\n",
        (2, 1, 1),
        set(),
    ),
    "a study's export": (
        "number,value,params_k,user_attrs_test_acc\n0,.7,1,.7\n1,.8,2,.8\n2,.6,3,.6\n",
        (3, 3, 3),
        SELECTED,
    ),
    "a winner named at the end": (
        lines(
            *({"run": f"r{n}", "k": n, "val_f1": v, "test_f1": t} for n, (v, t) in enumerate(CURVE)), {"selected": "r1"}
        ),
        (4, 4, 4),
        SELECTED,
    ),
    "best_epoch": (lines(*curve(), {"best_epoch": 1}), (1, 1, 4), SELECTED),
    "best score reported": (lines(*curve(), {"best_test_acc": 0.86}), (1, 1, 4), SELECTED),
    "score of the best validated epoch": (lines(*curve(), {"best_test_acc": 0.85}), (1, 1, 4), REUSE),
    "a monitor": (lines(*curve(config={"monitor": "test_acc"})), (1, 1, 4), SELECTED),
    "settings on a first line": (lines({"lr": 1}, *curve(), {"lr": 2}, *curve()), (2, 2, 8), REUSE),
    "only best scores": (
        lines(*({"lr": n, "best_val_acc": 0.8, "best_test_acc": 0.79 + n / 100} for n in range(3))),
        (3, 3, 3),
        REUSE,
    ),
    "equal in every run": ("k,val_acc,test_acc\n" + "".join(f"{n},.8{n},.8{n}\n" for n in range(6)), (6, 6, 6), SAME),
    "equal at the ceiling": ("epoch,val_acc,test_acc\n" + "".join(f"{n},.9,.9\n" for n in range(9)), (1, 1, 9), REUSE),
    "one equal loss": ("val_loss,test_loss\n0.25613954663,0.25613954663\n", (1, 1, 1), {"error validation-is-test"}),
    "one equal rounded loss": ("val_loss,test_loss\n0.256,0.256\n", (1, 1, 1), set()),
    "a uniform guess": ("val_loss,test_loss\n0.69314718056,0.69314718056\n", (1, 1, 1), set()),
    "one file for both": (
        "val_file,test_file,val_acc,test_acc\nd.csv,d.csv,.8,.8\n",
        (1, 1, 1),
        {"error validation-is-test"},
    ),
    "too good": ("train_acc,test_acc\n99.9,99.8\n", (1, 1, 1), {"warning too-good"}),
    "good": ("train_acc,test_acc,train_recall,test_recall\n1,.96,1,1\n", (1, 1, 1), set()),
    "overfit": ("k,val_auc,test_auc\n1,.95,.84\n2,.9,\n", (2, 1, 1), {"warning validation-overfit"}),
    "a gap within noise": ("n_test,val_auc,test_auc\n40,.95,.84\n", (1, 1, 1), set()),
    "overfit error": ("val_rmse,test_rmse\n2,3.5\n", (1, 1, 1), {"warning validation-overfit"}),
    "cross_validate": ("fit_time,score_time,test_score\n1,1,.8\n1,1,.7\n1,1,.9\n", (1, 0, 0), set()),
}


@pytest.mark.parametrize(("text", "expected", "raised"), CASES.values(), ids=CASES)
def test_case(write, text, expected, raised):
    report = leakcheck.audit_logs(write("log.jsonl" if text.startswith("{") else "log.csv", text))
    assert (counts(report), alarms(report)) == (expected, raised)


@given(st.lists(st.tuples(st.integers(60, 64), st.integers(70, 74)), min_size=2, max_size=6), st.data())
def test_selection_agrees_with_its_definition(tmp_path_factory, scores, data):
    kept = data.draw(st.integers(0, len(scores) - 1))
    path = tmp_path_factory.mktemp("log") / "log.csv"
    rows = (f"{at},.{val},.{test},{at == kept}\n" for at, (val, test) in enumerate(scores))
    path.write_text("depth,val_acc,test_acc,is_final\n" + "".join(rows))
    validation, test = zip(*scores, strict=True)
    expected = test[kept] == max(test) > min(test) and validation[kept] < max(validation)
    assert bool(findings(leakcheck.audit_logs(path), "selected-on-test")) == expected


def test_the_examples():
    assert run("logs", ROOT / "examples/search/honest.csv", "--fail-on", "note").exit_code == 0
    report = leakcheck.audit_logs(ROOT / "examples/search/tuned-on-test.csv")
    assert only(report, "selected-on-test").message == (
        "20 configurations were scored on test and the best, 91.3%, was kept. "
        "Validation would have chosen 'tree-04', which scores 90.0%."
    )
    assert [chart.title for chart in report.charts] == [
        "Each look at the test set",
        "Validation against test, by configuration",
    ]


@pytest.mark.parametrize(("budget", "status"), [(3, 0), (2, 1), ("many", 2), (-1, 2)])
def test_budget(write, budget, status):
    assert run("logs", write("log.csv", SEARCH), "--budget", budget).exit_code == status


def test_unusual_names_are_listed_and_can_be_settled(write):
    path = write("log.csv", "k,local_auc,lb_auc,lb_loss,notes\n1,.9,.85,.3,\n2,.88,.87,.2,final\n3,.8,.79,.4,\n")
    unsettled = run("logs", path)
    assert unsettled.exit_code == 2
    assert "local_auc, lb_auc, lb_loss and k" in unsettled.stderr
    report = run_json("logs", path, "--test-metric", "lb_auc", "--validation-metric", "local_*")
    assert report["log"]["test_metrics"] == ["lb_auc", "lb_loss"]
    assert report["findings"][0]["rule"] == "selected-on-test"
    assert "Did you mean 'lb_auc'?" in run("logs", path, "--test-metric", "lb_acu").stderr


def test_names_that_say_nothing(write):
    path = write("log.csv", "k,A,B,notes\n1,.9,.85,\n2,.88,.87,final\n3,.8,.79,\n")
    assert alarms(leakcheck.audit_logs(path, test_metric="B", validation_metric="A")) == SELECTED


def test_an_unusual_split_in_long_form(write):
    path = write("log.csv", "k,split,acc\n" + "".join(f"{n},dev,.8{n}\n{n},blind,.79{n}\n" for n in range(3)))
    assert counts(leakcheck.audit_logs(path, test_metric="blind")) == (3, 3, 3)


def test_a_test_name_can_be_declared_validation(write):
    report = leakcheck.audit_logs(write("log.csv", SEARCH), validation_metric="test_acc")
    assert report.ok
    assert "No test score was recognised among val_acc, test_acc and lr" in report.assumptions[0]


def test_rows_lists_the_evaluations(write):
    run("logs", write("log.csv", SEARCH.replace("0.87", "") + "d,0.4,0.7,0.7,\n"), "--rows", "rows.csv")
    with open("rows.csv") as file:  # noqa: PTH123
        assert [(row["file"], row["row"]) for row in csv.DictReader(file)] == [("log.csv", at) for at in "023"]


def test_charts_stay_small(write):
    report = leakcheck.audit_logs(
        write("log.csv", "k,val_acc,test_acc\n" + "".join(f"{n},.8{n},.79{n}\n" for n in range(2000)))
    )
    assert len(report.charts) == 2
    assert all(len(series.x) <= 300 for chart in report.charts for series in chart.series)
