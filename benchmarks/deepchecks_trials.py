"""Runs deepchecks, with its default conditions, on the trials that trials.py wrote. It has its own interpreter."""

import json
import os
import sys
import warnings
from functools import partial

os.environ.update(DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY="true", DISABLE_LATEST_VERSION_CHECK="true")
warnings.simplefilter("ignore")

import pandas as pd  # noqa: E402
from deepchecks.tabular import Dataset, checks  # noqa: E402

DRIFT_LIMIT, LABEL_DRIFT_LIMIT, PREDICTIVE_LIMIT, MIX_LIMIT = 0.2, 0.15, 0.8, 0.05
LABEL_TYPES = {"classification": "multiclass", "regression": "regression"}


def drifted(train, test):
    features = checks.FeatureDrift().run(train, test, with_display=False).value
    names = [name for name, each in features.items() if (each["Drift score"] or 0) >= DRIFT_LIMIT]
    label = checks.LabelDrift().run(train, test, with_display=False).value if train.has_label() else {}
    return [*names, train.label_name] if label.get("Drift score", 0) >= LABEL_DRIFT_LIMIT else names


def predictive(train, _test):
    scores = checks.FeatureLabelCorrelation(random_state=0).run(train, with_display=False).value
    return [name for name, score in scores.items() if score >= PREDICTIVE_LIMIT]


def mixed(train, test, limit=MIX_LIMIT):
    share = checks.TrainTestSamplesMix().run(train, test, with_display=False).value["ratio"]
    return train.features if share > limit else []


CHECKS = {"shift": drifted, "proxy": predictive, "copies": mixed, "any copy": partial(mixed, limit=0)}


def failing_columns(check, stem, target, task):
    frames = [pd.read_parquet(f"{stem}-{name}.parquet") for name in ("train", "test")]
    words = [name for name in frames[0].select_dtypes(exclude="number") if name != target]
    try:
        return check(*(Dataset(each, target, cat_features=words, label_type=LABEL_TYPES.get(task)) for each in frames))
    except Exception as error:
        print(f"deepchecks could not run: {error!r}", file=sys.stderr)
        return None


if __name__ == "__main__":
    name, folder = sys.argv[1:]
    trials = enumerate(json.load(sys.stdin))
    print(json.dumps([failing_columns(CHECKS[name], f"{folder}/{number}", *roles) for number, roles in trials]))
