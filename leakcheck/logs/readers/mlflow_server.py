"""An MLflow tracking server, over its REST API. Only searches and reads are sent."""

import json
import os
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import unquote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from leakcheck.errors import InputError
from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.metrics import is_score
from leakcheck.logs.readers import mlflow
from leakcheck.logs.values import number
from leakcheck.logs.words import is_named
from leakcheck.progress import announce
from leakcheck.wording import without_secrets

PAGE = 1000
BULK_RUNS, BULK_VALUES = 100, 25_000  # the server's limits for one request
TIMEOUT_SECONDS = 120
API = "api/2.0/mlflow"

Json = dict[str, Any]


class _NoRedirects(HTTPRedirectHandler):
    """Credentials go to the address that the user named, and to no other."""

    def redirect_request(self, *arguments: Any, **keywords: Any) -> None:
        return None


class Server:
    def __init__(self, address: str):
        self.address = without_secrets(address).partition("#")[0].rstrip("/")  # less the page that a browser was on
        self.headers = {"Content-Type": "application/json"} | _authorisation(address)
        self.opener = build_opener(_NoRedirects)

    def ask(self, endpoint: str, body: Json | None = None, **query: Any) -> Json:
        url = f"{self.address}/{endpoint}" + (f"?{urlencode(query, doseq=True)}" if query else "")
        request = Request(url, None if body is None else json.dumps(body).encode(), self.headers)
        with self.opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            answer: Json = json.load(response)
        return answer

    def pages(self, endpoint: str, things: str, body: Json | None = None, **query: Any) -> Iterator[Json]:
        arguments = query if body is None else body
        while True:
            answer = self.ask(f"{API}/{endpoint}", body, **query)
            yield from answer.get(things, [])
            if not answer.get("next_page_token"):
                return
            arguments["page_token"] = answer["next_page_token"]

    def search(self, things: str, **body: Any) -> Iterator[Json]:
        return self.pages(f"{things}/search", things, body | {"max_results": PAGE})

    def history(self, id: str, metric: str) -> Iterator[Json]:
        points = self.pages("metrics/get-history", "metrics", run_id=id, metric_key=metric, max_results=BULK_VALUES)
        return (point | {"run_id": id} for point in points)

    def registered(self) -> set[str]:
        """The runs of the registered models. A server need not have a registry."""
        try:
            versions = self.pages("model-versions/search", "model_versions", max_results=PAGE)
            return {version.get("run_id", "") for version in versions}
        except HTTPError as refusal:
            refusal.close()
            return set()

    def histories(self, ids: Sequence[str], metric: str) -> list[Json]:
        """One request serves many runs, where the server's store allows it and the answer fits."""
        try:
            answer = self.ask(f"ajax-{API}/metrics/get-history-bulk", run_id=ids, metric_key=metric)
            points: list[Json] = answer.get("metrics", [])
            if len(points) < BULK_VALUES:
                return points
        except HTTPError as refusal:
            refusal.close()
        return [point for id in ids for point in self.history(id, metric)]


def _authorisation(address: str) -> dict[str, str]:
    parts = urlsplit(address)
    user = unquote(parts.username or "") or os.environ.get("MLFLOW_TRACKING_USERNAME")
    password = unquote(parts.password or "") or os.environ.get("MLFLOW_TRACKING_PASSWORD", "")
    if user:
        return {"Authorization": "Basic " + b64encode(f"{user}:{password}".encode()).decode()}
    token = os.environ.get("MLFLOW_TRACKING_TOKEN", "").strip()
    return {"Authorization": f"Bearer {token}"} if token else {}


def claims(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def read(address: str, ledger: Ledger) -> None:
    try:
        server = Server(address)
    except ValueError:
        raise InputError(f"{address} is no address. Give one such as http://localhost:5000.") from None
    try:
        _read(server, ledger)
    except HTTPError as error:
        error.close()
        remedy = "Give the address that MLFLOW_TRACKING_URI would hold."
        if error.code in (401, 403):
            remedy = "Set MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD."
        raise InputError(f"{server.address} answered {error.code} {error.reason}. {remedy}") from None
    except (OSError, HTTPException) as error:
        raise InputError(f"cannot reach {server.address}: {getattr(error, 'reason', error)}") from None
    except (ValueError, KeyError, AttributeError):
        raise InputError(f"{server.address} does not answer as an MLflow tracking server does") from None


def _read(server: Server, ledger: Ledger) -> None:
    experiments = {each["experiment_id"]: each["name"] for each in server.search("experiments", view_type="ALL")}
    ids = list(experiments)
    runs: dict[str, Run] = {}
    wanted = defaultdict(list)
    for start in range(0, len(ids), BULK_RUNS):
        found = server.search("runs", experiment_ids=ids[start : start + BULK_RUNS], run_view_type="ALL")
        for record in (each for each in found if each["info"]["run_id"] not in ledger.by_id):
            run = _run(record, experiments, server.address)
            runs[run.id] = run
            announce(f"Fetching runs ({len(runs):,})")
            for latest in record.get("data", {}).get("metrics", []):
                if is_score(latest["key"]) or latest["key"] == "epoch" or is_named(latest["key"], ledger.named):
                    wanted[latest["key"]].append(run.id)
                else:
                    _log(run, latest)
    for run in sorted(runs.values(), key=lambda each: each.started or 0):
        ledger.add(run)
    for id in server.registered() & runs.keys():
        runs[id].labels["registered"] = True
    for metric, ids in wanted.items():
        announce(f"Fetching the history of {metric}")
        for start in range(0, len(ids), BULK_RUNS):
            points = server.histories(ids[start : start + BULK_RUNS], metric)
            for point in sorted(points, key=lambda each: (int(each.get("timestamp", 0)), int(each.get("step", 0)))):
                _log(runs[point["run_id"]], point)


def _log(run: Run, point: Json) -> None:
    run.log(point["key"], number(point.get("value")), int(point.get("step", 0)), int(point.get("timestamp", 0)) / 1000)


def _run(record: Json, experiments: Mapping[str, str], address: str) -> Run:
    info, data = record["info"], record.get("data", {})
    run = Run(info["run_id"], info.get("run_name") or info["run_id"], experiments[info["experiment_id"]], address)
    run.started = int(info.get("start_time", 0)) / 1000
    run.deleted, run.running = info.get("lifecycle_stage") == "deleted", info.get("status") == "RUNNING"
    run.params = _mapping(data.get("params", []))
    for key, value in _mapping(data.get("tags", [])).items():
        mlflow.tag(run, key, value)
    for used in record.get("inputs", {}).get("dataset_inputs", []):
        run.datasets.append(mlflow.dataset(_mapping(used.get("tags", [])).get(mlflow.CONTEXT), used["dataset"]))
    return run


def _mapping(pairs: Sequence[Json]) -> Json:
    return {pair["key"]: pair.get("value", "") for pair in pairs}
