"""Runs in MLflow. The only module that knows it."""

import logging
import os
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from preblock.errors import PreblockError, one_line
from preblock.files import digest

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")

import mlflow
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

logging.getLogger("mlflow").setLevel(logging.WARNING)

RUN_FORMAT_VERSION = 1
EXPERIMENT = "preblock"
SQLITE = "sqlite:///"
FINISHED, RUNNING, FAILED, KILLED = "FINISHED", "RUNNING", "FAILED", "KILLED"
LOOPBACK = "127.0.0.1"
HOST = socket.gethostname()
MAX_PARAM_CHARS = 500  # the whole config is an artifact


class _Client:
    """MLflow's client, whose failures, such as a full disk or a server gone, are one line."""

    def __init__(self, uri: str) -> None:
        self._client = self._call(mlflow.MlflowClient, uri)

    def __getattr__(self, name: str) -> Any:
        return partial(self._call, getattr(self._client, name))

    @staticmethod
    def _call(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except (MlflowException, SQLAlchemyError) as error:
            cause = one_line(error).partition("[SQL:")[0]
            raise PreblockError(f"the MLflow store failed: {cause}") from error


_client = cache(_Client)


@dataclass(frozen=True)
class Run:
    """A run as it was when read. It pickles, so worker processes can log to it."""

    uri: str
    id: str
    name: str
    status: str
    tags: dict[str, str]
    metrics: dict[str, float]

    @property
    def source(self) -> dict[str, str]:
        return {"id": self.id, "name": self.name}

    def log_metrics(self, metrics: Mapping[str, float], step: int = 0, prefix: str = "") -> None:
        now_ms = int(time.time() * 1000)
        batch = [Metric(prefix + key, float(value), now_ms, step) for key, value in metrics.items()]
        _client(self.uri).log_batch(self.id, metrics=batch)

    def set_tag(self, key: str, value: object) -> None:
        _client(self.uri).set_tag(self.id, key, str(value))

    def set_status(self, status: str) -> None:
        if status == RUNNING:
            _client(self.uri).update_run(self.id, status)
        else:
            _client(self.uri).set_terminated(self.id, status)

    def log_folder(self, folder: Path, under: str | None = None) -> None:
        _client(self.uri).log_artifacts(self.id, str(folder), under)

    def log_path(self, path: Path, under: str) -> None:
        if path.is_dir():
            self.log_folder(path, f"{under}/{path.name}")
        else:
            _client(self.uri).log_artifact(self.id, str(path), under)

    def log_onnx(self, path: Path) -> None:
        """Log an exported file so that `mlflow.pyfunc.load_model("runs:/ID/model")` opens it."""
        import numpy as np
        import onnx
        from mlflow.types import Schema, TensorSpec

        def schema(values: Any) -> Any:
            shapes = {each.name: each.type.tensor_type.shape.dim for each in values}
            return Schema(
                [
                    TensorSpec(np.dtype("float32"), [dim.dim_value or -1 for dim in dims], name)
                    for name, dims in shapes.items()
                ]
            )

        model = onnx.load(path)
        with tempfile.TemporaryDirectory() as scratch:
            mlflow.onnx.save_model(
                model,
                folder := Path(scratch, "model"),
                signature=mlflow.models.ModelSignature(
                    *map(schema, (model.graph.input, model.graph.output))
                ),
                pip_requirements=["onnx", "onnxruntime"],
                onnx_execution_providers=["CPUExecutionProvider"],
                save_as_external_data=False,
            )
            self.log_folder(folder, "model")

    def listing(self, folder: str | None = None) -> list[str]:
        return [each.path for each in _client(self.uri).list_artifacts(self.id, folder)]

    @contextmanager
    def artifact(self, name: str) -> Iterator[Path]:
        """A scratch copy of one of the run's files."""
        with tempfile.TemporaryDirectory() as scratch:
            try:
                path = _client(self.uri).download_artifacts(self.id, name, scratch)
            except (PreblockError, OSError) as error:
                raise PreblockError(f"run {self.name} has no {name}: {one_line(error)}") from error
            yield Path(path)


class Store:
    """`MLFLOW_TRACKING_URI` where set, else SQLite under mlruns/ in the working directory."""

    def __init__(self, create: bool = False) -> None:
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{SQLITE}mlruns/mlflow.db"
        self.folder = Path("mlruns").absolute()
        self.is_local = self.uri.startswith(SQLITE)
        if self.is_local:
            database = Path(self.uri.removeprefix(SQLITE)).absolute()
            self.uri, self.folder = SQLITE + database.as_posix(), database.parent
            if not create and not database.exists():
                raise PreblockError(
                    f"no runs in {self.folder}; train with `python -m preblock.train`"
                )
        self.folder.mkdir(parents=True, exist_ok=True)
        # Parallel jobs would otherwise race to create the tables and the experiment.
        with self._lock("store"):
            self._client = _client(self.uri)
            self.experiment_id = self._experiment()
        self._mark_killed()

    def start(self, name: str, tags: Mapping[str, object], params: Mapping[str, object]) -> Run:
        ours = {"format_version": RUN_FORMAT_VERSION, "host": HOST}
        text = {key: str(value) for key, value in {**tags, **ours}.items() if value is not None}
        run_id = self._client.create_run(self.experiment_id, tags=text, run_name=name).info.run_id
        batch = [Param(key, str(value)[:MAX_PARAM_CHARS]) for key, value in params.items()]
        self._client.log_batch(run_id, params=batch)
        return self._run(self._client.get_run(run_id))

    def sweep_tags(self, sweep_id: str, name: str) -> dict[str, str]:
        """The tags that put a run under its sweep's parent, which is made on first use."""
        with self._lock("store"):
            if not (found := self.search(sweep_parent=sweep_id)):
                found = [self.start(name, {"sweep_parent": sweep_id}, {})]
                found[0].set_status(FINISHED)
        return {"mlflow.parentRunId": found[0].id, "sweep": sweep_id}

    def search(self, status: str | None = None, **tags: str) -> list[Run]:
        """Runs with these tags, newest first. Values are ours, never users' text."""
        terms = [f"tags.`{key}` = '{value}'" for key, value in tags.items()]
        terms += [f"attributes.status = '{status}'"] if status else []
        runs, token = list[Run](), None
        while True:
            page = self._client.search_runs(
                [self.experiment_id], " and ".join(terms), page_token=token
            )
            runs += map(self._run, page)
            if not (token := page.token):
                return runs

    def trained(self, status: str | None = FINISHED) -> list[Run]:
        return [run for run in self.search(status) if "key" in run.tags]

    def find(self, reference: str, finished: bool = True) -> Run:
        """A run by id, by name (the newest of that name) or "latest"."""
        runs = [run for run in self.trained(None) if reference in (run.id, run.name, "latest")]
        if not runs:
            raise PreblockError(f"no run {reference!r} in {self.folder}; `preblock ui` lists them")
        run = next((run for run in runs if (run.status == FINISHED) == finished), runs[0])
        if finished and run.status != FINISHED:
            raise PreblockError(f"run {run.name} is {run.status.lower()}, not finished")
        if int(run.tags["format_version"]) > RUN_FORMAT_VERSION:
            raise PreblockError(f"run {run.name} was made by a newer preblock; upgrade to open it")
        return run

    def work_folder(self, key: str) -> Path:
        """Where the run with this key keeps its checkpoints until it finishes."""
        return self.folder / "work" / (key if self.is_local else f"{key}-{digest(self.uri)}")

    def claim(self, key: str) -> FileLock:
        """Held while a run trains. The system frees it however the process ends."""
        return self._lock(key)

    def serve_ui(self, port: int) -> None:
        """Become MLflow's server, on loopback. A store that is a server has its UI already."""
        page = f"#/experiments/{self.experiment_id}/runs?workflowType=machine_learning"
        if self.uri.startswith(("http://", "https://")):
            print(f"Open {self.uri.rstrip('/')}/{page}")
            return
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                raise PreblockError(f"port {port} is in use; choose another with --port")
        print(f"Open http://{LOOPBACK}:{port}/{page}", flush=True)
        os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
        options = {"backend-store-uri": self.uri, "host": LOOPBACK, "port": port, "workers": 1}
        arguments = [f"--{name}={value}" for name, value in options.items()]
        quiet = ["--no-serve-artifacts", "--uvicorn-opts=--log-level=warning"]
        os.execv(sys.executable, [sys.executable, "-m", "mlflow", "server", *arguments, *quiet])

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.folder / "locks" / f"{name}.lock")

    def _experiment(self) -> str:
        if not (experiment := self._client.get_experiment_by_name(EXPERIMENT)):
            artifacts = (self.folder / "artifacts").as_uri() if self.is_local else None
            kind = {"mlflow.experimentKind": "custom_model_development"}
            return self._client.create_experiment(EXPERIMENT, artifacts, kind)
        if experiment.lifecycle_stage == "deleted":
            raise PreblockError(
                f"the MLflow experiment {EXPERIMENT!r} is deleted; restore it first"
            )
        return experiment.experiment_id

    def _mark_killed(self) -> None:
        """A process killed outright could not mark its run, but its claim is free."""
        for run in self.trained(RUNNING):
            claim = self.claim(run.tags["key"])
            if run.tags["host"] == HOST and Path(run.tags["work"]).parent.parent == self.folder:
                try:
                    with claim.acquire(blocking=False):
                        if self._client.get_run(run.id).info.status == RUNNING:
                            run.set_status(KILLED)
                except Timeout:
                    pass

    def _run(self, run: Any) -> Run:
        info = run.info
        return Run(
            self.uri, info.run_id, info.run_name, info.status, run.data.tags, run.data.metrics
        )
