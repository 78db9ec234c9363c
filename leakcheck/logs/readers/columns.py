"""What a column of a plain log is, going by its name."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from leakcheck.logs.ledger import Row
from leakcheck.logs.metrics import is_score
from leakcheck.logs.params import Kind, kind_of, spelled
from leakcheck.logs.values import number, seconds
from leakcheck.logs.words import MEASURES, is_named, split_in, vocabulary, words

PARAM_PREFIX = re.compile(r"(?:params?|config|cfg|hparams?|hyperparameters|hyperparams|args)[./]|params?_")
METRIC_PREFIX = re.compile(r"metrics\.|user_attrs_|summary\.")
# The columns that have a role, the likeliest first.
ROLES = {
    "id": "run id,run uuid,trial id,id",
    "name": "run name,tags mlflow run name,run,name,trial name,trial,trial number,number,exp name,exp id,exp",
    "experiment": "experiment,experiment name,experiment id,project,study,study name",
    "epoch": "epoch,ep",
    "step": "global step,trainer global step,step,iteration,iter,training iteration,round,checkpoint,ckpt",
    "time": "timestamp,time,datetime,date,wall time,start time,datetime start,created,created at,ts",
    "split": "split,phase,subset,set,partition,mode,stage,eval set,eval split,data split,dataset,data,event,type",
    "metric": "metric,metric name,key,tag,measure,variable,name",
    "value": "value,metric value,score,result",
}
SPELLINGS = {role: [tuple(each.split()) for each in text.split(",")] for role, text in ROLES.items()}
MEASUREMENTS = vocabulary("norm mem memory throughput speed flos flops std rank pvalue latency step steps epoch")


Record = tuple[Row | None, dict[str, Any]]


@dataclass
class Columns:
    roles: dict[str, str] = field(default_factory=dict)
    scores: dict[str, str] = field(default_factory=dict)  # each column's metric
    params: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)

    @property
    def axis(self) -> str:
        """The column that training advances along, if any."""
        return self.roles.get("epoch") or self.roles.get("step") or ""

    @property
    def naming(self) -> list[str]:
        return [self.roles[role] for role in ("experiment", "id", "name") if role in self.roles]

    @cached_property
    def with_split(self) -> set[str]:
        """The score columns whose own names say which split they score."""
        return {column for column, metric in self.scores.items() if split_in(words(metric))}

    def of_kind(self, kind: Kind) -> list[str]:
        return [column for column, key in self.params.items() if kind_of(key) is kind]

    def scores_in(self, values: dict[str, Any]) -> list[tuple[str, Any]]:
        """A record's metrics and their cells. In long form, its split and metric are cells too."""
        split, metric = values.get(self.roles.get("split", "")), values.get(self.roles.get("metric", ""))
        found = [(self.scores[key], cell) for key, cell in values.items() if cell is not None and key in self.scores]
        if metric:
            found.append((str(metric), values.get(self.roles.get("value", ""))))
        if not split:
            return found
        return [(name if split_in(words(name)) else f"{split}/{name}", cell) for name, cell in found]


def candidates(role: str, names: Collection[str]) -> list[str]:
    return [name for spelling in SPELLINGS[role] for name in names if words(name) == spelling and name != "_step"]


def columns_of(records: Sequence[Record], named: Sequence[str]) -> Columns:
    names = dict.fromkeys(name for _, values in records for name in values)

    def cells(name: str) -> Iterator[Any]:
        return (cell for _, values in records if (cell := values.get(name)) is not None)

    roles: dict[str, str] = {}
    for role in ("metric", "value", "split", "epoch", "step", "id", "name", "experiment", "time"):
        if (role == "metric" and not candidates("value", names)) or (role == "value" and "metric" not in roles):
            continue
        free = (name for name in candidates(role, names) if name not in roles.values())
        if column := next((name for name in free if _suits(role, name, cells(name), named)), None):
            roles[role] = column
    columns = _classified(names, roles, named)
    for column in [each for each in columns.scores if not any(number(cell) is not None for cell in cells(each))]:
        if any(map(spelled, cells(column))):  # loss=hinge
            columns.params[column] = columns.scores[column]
        del columns.scores[column]
    return columns


def _suits(role: str, name: str, cells: Iterator[Any], named: Sequence[str]) -> bool:
    match role:
        case "split":
            texts = set(map(str, cells))
            is_setting = len(texts) == 1 and name.lower() in ("dataset", "data", "mode", "type")
            return not is_setting and any(split_in(words(text)) or is_named(f"{text}/", named) for text in texts)
        case "metric":
            return any(is_score(text) or is_named(text, named) for text in set(map(str, cells)))
        case "time":
            return any(map(seconds, cells))
        case "epoch" | "step":
            return any(number(cell) is not None for cell in cells)
        case "id" if name.lower() == "id":  # a number here counts rows, not runs
            return any(number(cell) is None for cell in cells)
    return True


def _classified(names: Collection[str], roles: dict[str, str], named: Sequence[str]) -> Columns:
    columns = Columns(roles)
    for name in names:
        bare = METRIC_PREFIX.sub("", name, count=1) if METRIC_PREFIX.match(name) else name
        if name == roles.get("split") and kind_of(name) is Kind.NOTE:  # a stage may be "test" or "final"
            columns.labels[name] = name
        if name in roles.values() and not is_named(name, named):
            continue
        if name.startswith("tags."):
            columns.labels[name] = name.removeprefix("tags.")
        elif prefix := PARAM_PREFIX.match(name):
            columns.params[name] = name[prefix.end() :]
        elif kind_of(bare) in (Kind.NOTE, Kind.FLAG, Kind.KEPT_STEP) and not is_named(bare, named):
            columns.labels[name] = bare
        elif bare != name or is_score(name) or is_named(name, named) or words(name) == ("value",) or _is_measured(name):
            columns.scores[name] = bare
        elif name != "column_1":  # a frame's index
            columns.params[name] = name
    return columns


def _is_measured(name: str) -> bool:
    """A result that is no score, such as grad_norm or std_test_score."""
    present = set(words(name))
    is_setting = bool(
        present & {"weight", "fn", "function", "type", "name", "max", "warmup", "size", "threshold", "per"}
    )
    return bool(present & (MEASUREMENTS | MEASURES) or "time" in present) and not is_setting
