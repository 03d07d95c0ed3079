"""`preblock report`: read what runs stored, and hand it to the report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from preblock import artifacts
from preblock.config import DATA, flatten, recipe
from preblock.errors import PreblockError
from preblock.evaluation.predictions import Predictions
from preblock.report import study_page
from preblock.report.cohort import RunRecord
from preblock.runtime import stored_weights
from preblock.tracking import Run


def write_report(
    runs: Sequence[Run],
    out: Path,
    title: str = "preblock report",
    about: str = "",
    headings: Mapping[str, str] | None = None,
) -> None:
    if not runs:
        raise PreblockError("no run has finished; train with `python -m preblock.train`")
    study_page.write([read_record(run) for run in runs], out, title, about, headings or {})


def read_record(run: Run) -> RunRecord:
    if "family" in run.tags:
        return _utterance_record(run)
    evaluations = {
        Path(name).stem: artifacts.table(run, name) for name in run.listing(artifacts.EVALUATIONS)
    }
    settings = flatten(recipe(artifacts.config(run)))
    return RunRecord(
        run.id, run.name, run.tags, run.metrics, settings, artifacts.predictions(run), evaluations
    )


def _utterance_record(run: Run) -> RunRecord:
    """Runs on different data share a section, so their data is among their settings."""
    config, responses = artifacts.config(run), {}
    settings = flatten(recipe(config) | {key: config.get(key) for key in (*DATA, "split")})
    settings = {key: value for key, value in settings.items() if not key.endswith(".root")}
    settings["data"] = run.tags["data_fingerprint"][:6]
    if "task.test_windows" in settings:
        with run.artifact(min(run.listing("weights"))) as path:
            arrays, _ = stored_weights.load(path, "response/")
        responses = {name.removeprefix("response/"): each for name, each in arrays.items()}
    predictions = Predictions(artifacts.table(run, artifacts.PREDICTIONS), pd.DataFrame())
    return RunRecord(
        run.id, run.name, run.tags, run.metrics, settings, predictions, responses=responses
    )
