"""How often a model finds an event in read speech, by speakers that it has not heard."""

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view

from preblock.audio import SAMPLE_RATE_HZ, WINDOW_SAMPLES
from preblock.console import track
from preblock.data.features import read_spans
from preblock.evaluation import calibration, resampling
from preblock.runtime.events import Trigger
from preblock.tasks.checkpoint import Checkpoint
from preblock.tasks.hardware import best_device
from preblock.tasks.inference import BATCH_CLIPS, extractor

DECISIONS_A_SPEAKER = 48  # for a model with a pretrained encoder, which is slow
FALSE_ALARM_RATES = (0.01, 0.025, 0.05, 0.1, 0.2)  # on held-out clips; each is a sensitivity


@torch.no_grad()
def measure(
    checkpoint: Checkpoint, held_out: pd.DataFrame, read_speech: pd.DataFrame
) -> list[dict[str, float]]:
    """A row for each sensitivity of the event head. Each speaker's sentences are joined."""
    network, hop_s = checkpoint.network(), checkpoint.model["hop_s"]
    extract, by_speaker = extractor(checkpoint.model["front_end"], best_device()), []
    for _, rows in track(read_speech.groupby("speaker"), "Counting false events"):
        speech = np.concatenate([np.zeros(0, "f"), *read_spans(rows["span"].tolist())])
        if len(speech) < WINDOW_SAMPLES:
            continue
        windows = sliding_window_view(speech, WINDOW_SAMPLES)[:: round(hop_s * SAMPLE_RATE_HZ)]
        windows = windows[: DECISIONS_A_SPEAKER if checkpoint.has_encoder else None]
        batches = (
            windows[at : at + BATCH_CLIPS].copy() for at in range(0, len(windows), BATCH_CLIPS)
        )
        logits = [network(torch.from_numpy(extract(each)).float()[:, None]) for each in batches]
        event_logits = pd.Series(torch.cat(logits)[:, 0].numpy())
        by_speaker.append(calibration.apply_platt(event_logits, checkpoint.calibration["event"]))
    minutes = np.array([len(scores) * hop_s / 60 for scores in by_speaker])
    scores = calibration.apply_platt(held_out["event_logit"], checkpoint.calibration["event"])
    found = []
    for rate in FALSE_ALARM_RATES:
        thresholds = calibration.event_thresholds(held_out["event"], scores, rate)
        events = np.array([_count(each, Trigger(**thresholds)) for each in by_speaker])
        low, high = np.percentile(
            resampling.totals(events) / resampling.totals(minutes), [2.5, 97.5]
        )
        figures = {
            "caught": (scores[held_out["event"] == 1] >= thresholds["on"]).mean(),
            "per_minute": events.sum() / minutes.sum(),
            "per_minute_low": low,
            "per_minute_high": high,
            "minutes": minutes.sum(),
            "speakers": len(minutes),
        }
        found.append(thresholds | {name: round(float(each), 3) for name, each in figures.items()})
    return found


def _count(scores: pd.Series, trigger: Trigger) -> int:
    active = np.array([False, *map(trigger.update, scores)])
    return int((active[1:] & ~active[:-1]).sum())
