"""`preblock evaluate`: score a run on another corpus, with no fine-tuning."""

import re
import tempfile
from pathlib import Path

import pandas as pd

from preblock.console import print_table
from preblock.corpora.corpus import Corpus
from preblock.data.module import unheard
from preblock.metrics import events, transfer
from preblock.tasks.checkpoint import Checkpoint
from preblock.tasks.detection.marks import marks_table, transcribed
from preblock.tasks.utterance_scoring import UtteranceScoring
from preblock.training import artifacts
from preblock.training.loading import find_checkpoint, load_model
from preblock.training.store import Run

HEADER = (
    "",
    "AUC [resampling speakers]",
    "[resampling utterances]",
    "rows",
    "positive",
    "speakers",
)


def evaluate(run: Run, corpus: Corpus) -> None:
    if corpus.timeline or corpus.counts is not None:
        run.log_metrics(evaluate_events(run.id, corpus))
    if corpus.clips["event"].notna().any():
        _evaluate_utterances(run, corpus)


def evaluate_events(reference: str, corpus: Corpus) -> dict[str, float]:
    """A run's or a bundled model's marks, against the events that the corpus times or counts."""
    checkpoint, source = find_checkpoint(reference)
    dataset = unheard(transcribed(corpus), checkpoint.lineage, "the model's training data")
    figures = events.defined(events.figures(marks_table(load_model(reference).detect, dataset)))
    title = f"{source['name']} on whole recordings of {corpus.name}"
    print_table(title, ("", "value [95% interval]"), list(figures.items()))
    return {
        k: v for key, each in figures.items() for k, v in each.metrics(corpus.name, key).items()
    }


def _evaluate_utterances(run: Run, corpus: Corpus) -> None:
    table = score_utterances(artifacts.checkpoint(run), corpus)
    name = _name(run, corpus, table["data_fingerprint"].iloc[0])
    with tempfile.TemporaryDirectory() as scratch:
        table.to_parquet(path := Path(scratch, f"{name}.parquet"))
        run.log_path(path, artifacts.EVALUATIONS)
    for cohort, rows in table.groupby("show"):
        results = list(transfer.results(rows))
        apart = re.sub(r"[^A-Za-z0-9]+", "_", cohort) + "/" if len(rows) < len(table) else ""
        for result in results:
            run.log_metrics(result.by_speaker.metrics(name, apart + result.key))
        lines = [
            [each.title, found, each.by_utterance or "", found.rows, found.positives, found.groups]
            for each in results
            for found in [each.by_speaker]
        ]
        kind = " (simulated speech)" if corpus.simulated else ""
        print_table(f"{run.name} on {name}: {cohort}{kind}", HEADER, lines)


def score_utterances(checkpoint: Checkpoint, corpus: Corpus) -> pd.DataFrame:
    task = UtteranceScoring(seed=0, model=checkpoint.model, accelerator="auto")
    dataset = unheard(task.prepare(corpus), checkpoint.lineage, "the model's training data")
    return task.predict(checkpoint, dataset).assign(data_fingerprint=dataset.fingerprint)


def _name(run: Run, corpus: Corpus, fingerprint: str) -> str:
    """The corpus's name, unless the run holds a table of other data under it."""
    if (first := f"{artifacts.EVALUATIONS}/{corpus.name}.parquet") in run.listing(
        artifacts.EVALUATIONS
    ) and fingerprint not in set(artifacts.table(run, first).get("data_fingerprint", [])):
        return f"{corpus.name}_{fingerprint[:6]}"
    return corpus.name
