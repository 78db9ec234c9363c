import pytest

from leakcheck.logs.metrics import meanings

SPLITS = {
    "test": "test_acc|Accuracy/test|testAccuracy|TEST-F1|testacc|eval_test_loss|holdout_rmse|held_out_auc|test/mAP50|"
    "test_acc_epoch|accuracy_score_X_test|Test Top-1|metrics/test.r2|te_loss|test_custom",
    "validation": "val_loss|valid_0-l2|validation_0-logloss|eval/f1|dev_bleu|cv_test_auc|oof_auc|mean_test_score|"
    "split3_test_score|test-rmse-mean",
    "train": "training_score|Loss/train",
    None: "latest_loss|pytest_passed|contest_id|ttest_pvalue|fastest|test_size|n_test|test_runtime|std_test_score|"
    "rank_test_score|test_samples_per_second|test_loss_step|val_test_gap|test_batch_size",
}


@pytest.mark.parametrize(("split", "names"), SPLITS.items())
def test_the_split_that_a_name_scores(split, names):
    found = {name: meanings([name], (), (), {}).get(name) for name in names.split("|")}
    assert {name: meaning and meaning.split for name, meaning in found.items()} == dict.fromkeys(found, split)


@pytest.mark.parametrize(
    ("name", "sign"),
    [("test_WER", -1), ("Test LogLoss", -1), ("test_ppl", -1), ("test_neg_log_loss", 1), ("test_r2", 1), ("test_x", 0)],
)
def test_direction(name, sign):
    assert meanings([name], (), (), {})[name].measure.sign == sign
