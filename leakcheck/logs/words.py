"""The words of which people make the names of metrics, parameters and runs."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


TEST = vocabulary("test testing tst te holdout heldout")
VALIDATION = vocabulary("val valid validation validate validating vld va dev devel eval evaluation")
TRAIN = vocabulary("train training trn tr learn")
SPLITS = TEST | VALIDATION | TRAIN
CROSS_VALIDATION = vocabulary("cv oof oob crossval kfold fold inner")

# Better when higher, and at most 1 or 100.
SHARES = vocabulary(
    "acc auc aupr auprc prauc ap map f1 f2 fbeta fscore precision recall sensitivity specificity iou miou dice jaccard "
    "mcc matthews kappa qwk r2 em exact ndcg mrr hit hits top1 top3 top5 pearson spearman correlation corr ssim gini"
)
GAINS = SHARES | vocabulary("score bleu rouge rouge1 rouge2 rougel meteor chrf psnr reward return likelihood elbo")
# Better when lower. The first kind grows with the square of an error, or faster.
LOSSES = vocabulary("loss logloss mlogloss nll entropy crossentropy ce bce xent mse msle l2 brier deviance cost")
ERRORS = LOSSES | vocabulary("error merror rmse rmsle mae mape smape mase l1 wer cer eer ece fid perplexity bpc crps")
MEASURES = GAINS | ERRORS
MODIFIERS = vocabulary(
    "macro micro weighted balanced binary categorical sparse top log roc pr mean average avg median neg root squared "
    "absolute percentage cross total overall class match rate"
)

_SYNONYMS = {"accuracy": "acc", "accu": "acc", "auroc": "auc", "rocauc": "auc", "err": "error", "ppl": "perplexity"}
_WHOLE = {"map", "miou", "rougel"}  # their capitals start no new word
_GLUED = re.compile(f"(test|holdout|validation|valid|val|dev|train)({'|'.join([*MEASURES, *_SYNONYMS])}|set|data)")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_JOINED = {("held", "out"), ("hold", "out"), ("t", "test"), ("f", "1"), ("f", "2"), ("r", "2"), ("l", "1"), ("l", "2")}
_JOINED |= {("top", "1"), ("top", "3"), ("top", "5"), ("rouge", "1"), ("rouge", "2"), ("unit", "test")}


@lru_cache(maxsize=1 << 16)
def words(name: str) -> tuple[str, ...]:
    """'Test/top1Accuracy' gives test, top1 and acc; 'latest' stays one word."""
    found: list[str] = []
    for token in re.findall(r"[^\W_]+", name.replace("²", "2")):
        is_whole = token.lower().rstrip("0123456789") in _WHOLE
        for piece in map(str.lower, _PIECE.findall(token.lower() if is_whole else token)):
            if found and (found[-1], piece) in _JOINED:
                found[-1] += piece
            else:
                found += glued.groups() if (glued := _GLUED.fullmatch(piece)) else [piece]
    return tuple(_SYNONYMS.get(word, word) for word in found)


def split_in(parts: Iterable[str]) -> str | None:
    """The split that these words name. `eval_test_loss` is a test score, and `cv_test_loss` is not."""
    present = set(parts)
    if present & CROSS_VALIDATION:
        return "train" if present & TRAIN else "validation"
    for split, spellings in (("test", TEST), ("train", TRAIN), ("validation", VALIDATION)):
        if present & spellings:
            return split
    return None


def is_named(metric: str, patterns: Iterable[str]) -> bool:
    """Whether the user's --test-metric or --validation-metric means this metric."""
    name = metric.casefold()
    wanted = (pattern.casefold().removeprefix("metrics.") for pattern in patterns)
    return any(name == each or fnmatchcase(name, each) or name.startswith(each + "/") for each in wanted)
