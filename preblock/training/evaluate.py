"""`preblock evaluate`: score a run on another corpus, with no fine-tuning."""

import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from preblock.audio import SAMPLE_RATE_HZ, WINDOW_SAMPLES, Samples, fit_to_window
from preblock.console import print_table, say, track
from preblock.corpora.corpus import Corpus
from preblock.data.splits import groups
from preblock.data.utterance_module import UtteranceDataModule
from preblock.errors import PreblockError
from preblock.metrics import transfer
from preblock.metrics.predictions import LABEL_COLUMNS, calibrated, logit_columns
from preblock.tasks.checkpoint import Checkpoint
from preblock.tasks.inference import extractor
from preblock.training import artifacts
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
    table = score_utterances(artifacts.checkpoint(run), corpus)
    with tempfile.TemporaryDirectory() as scratch:
        table.to_parquet(path := Path(scratch, f"{corpus.name}.parquet"))
        run.log_path(path, artifacts.EVALUATIONS)
    for cohort, rows in table.groupby("show"):
        results = list(transfer.results(rows))
        apart = re.sub(r"[^A-Za-z0-9]+", "_", cohort) + "/" if len(rows) < len(table) else ""
        for result in results:
            run.log_metrics(result.by_speaker.metrics(corpus.name, apart + result.key))
        lines = [
            [each.title, found, each.by_utterance or "", found.rows, found.positives, found.groups]
            for each in results
            for found in [each.by_speaker]
        ]
        kind = " (simulated speech)" if corpus.simulated else ""
        print_table(f"{run.name} on {corpus.name}: {cohort}{kind}", HEADER, lines)


@torch.no_grad()
def score_utterances(checkpoint: Checkpoint, corpus: Corpus) -> pd.DataFrame:
    data = UtteranceDataModule(corpus)
    say(f"{len(data.rows):,} of {len(data.clips):,} utterances have audio")
    familiar = checkpoint.lineage.has_heard(data.clips).groupby(groups(data.clips)).transform("any")
    if left_out := familiar[data.rows.index].sum():
        data.rows = data.rows[~familiar[data.rows.index]]
        if data.rows.empty:
            raise PreblockError("the model trained on all of these episodes; use another corpus")
        say(f"Leaving out {left_out:,} from episodes or speakers that the model trained on")
    network, model = checkpoint.network(), checkpoint.model
    extract, logits = extractor(model["front_end"], torch.device("cpu")), []
    for samples in track(data.predict_dataloader(), "Scoring"):
        heard = _windows(samples[0].numpy(), model) if "hop_s" in model else samples.numpy()
        features = torch.from_numpy(np.concatenate([extract(each[None]) for each in heard])).float()
        padding = [torch.zeros_like(features)] * (model["clips"] - 1)
        logits.append(network(torch.stack([*padding, features], dim=1)).amax(dim=0).numpy())
    rows = data.rows.assign(group=data.rows["speaker"].fillna(data.rows["episode"]))
    table = rows[[*LABEL_COLUMNS, "preblock", "gap_s"]].assign(
        duration_s=[(span.stop - span.start) / SAMPLE_RATE_HZ for span in rows["span"]],
        simulated=corpus.simulated,
        **logit_columns(np.array(logits)),
    )
    return calibrated(table, checkpoint.calibration)


def _windows(samples: Samples, model: dict[str, Any]) -> list[Samples]:
    """For a model that hears just one window at a time; an utterance scores as its highest."""
    ends = range(len(samples), WINDOW_SAMPLES, -round(model["hop_s"] * SAMPLE_RATE_HZ))
    return [fit_to_window(samples[:end]) for end in (*ends, WINDOW_SAMPLES)]
