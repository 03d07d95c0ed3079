"""`preblock report`: read what runs stored, and hand it to the report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from preblock import artifacts
from preblock.config import flatten, recipe
from preblock.errors import PreblockError
from preblock.report import study_page
from preblock.report.cohort import RunRecord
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
    evaluations = {
        Path(name).stem: artifacts.table(run, name) for name in run.listing(artifacts.EVALUATIONS)
    }
    settings = flatten(recipe(artifacts.config(run)))
    return RunRecord(
        run.id, run.name, run.tags, run.metrics, settings, artifacts.predictions(run), evaluations
    )
