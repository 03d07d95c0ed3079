"""A model on continuous speech, as users meet it: its false events, and its event times."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view

from preblock import audio
from preblock.audio import SAMPLE_RATE_HZ, WINDOW_S, WINDOW_SAMPLES, Samples
from preblock.console import track
from preblock.corpora import simulator
from preblock.corpora.simulator.layout import WORDS_FILE
from preblock.data.features import read_spans
from preblock.inference.events import Event, Trigger, find_events
from preblock.inference.stream import Decision
from preblock.labels import EVENT_TYPES
from preblock.metrics import calibration, resampling
from preblock.tasks.checkpoint import Checkpoint
from preblock.tasks.front_end import BATCH_CLIPS, extractor

ENCODER_SAMPLES_A_SPEAKER = 25 * SAMPLE_RATE_HZ  # a pretrained encoder is slow
FALSE_ALARM_RATES = (0.01, 0.025, 0.05, 0.1, 0.2)  # on held-out clips; each is a sensitivity
TIMED_CORPUS = {"episodes": 8, "event_rate": 0.25, "precursor_strength": 0, "seed": 1}


class Listener:
    """Decisions straight from a checkpoint, since the results go into its exported form."""

    def __init__(self, checkpoint: Checkpoint, accelerator: str) -> None:
        self.checkpoint, self.hop_s = checkpoint, checkpoint.model["hop_s"]
        self.network = checkpoint.network()
        self.extract = extractor(checkpoint.model["front_end"], accelerator, True).load()

    @torch.no_grad()
    def decide(self, speech: Samples) -> list[Decision]:
        speech = audio.fit_to_window(speech, max(len(speech), WINDOW_SAMPLES))
        windows = sliding_window_view(speech, WINDOW_SAMPLES)[:: round(self.hop_s * SAMPLE_RATE_HZ)]
        logits = [
            self.network(torch.from_numpy(self.extract(list(batch))).float()[:, None])[:, 0]
            for batch in np.split(windows, range(BATCH_CLIPS, len(windows), BATCH_CLIPS))
        ]
        scores = enumerate(self.calibrated(pd.Series(torch.cat(logits).numpy())))
        return [Decision(WINDOW_S + hops * self.hop_s, {"event": each}) for hops, each in scores]

    def calibrated(self, logits: pd.Series) -> pd.Series:
        return calibration.apply_platt(logits, self.checkpoint.calibration["event"])

    def events(self, decisions: list[Decision], thresholds: dict[str, float]) -> list[Event]:
        return find_events(decisions, Trigger(**thresholds), self.hop_s)


def sensitivities(
    listener: Listener, held_out: pd.DataFrame, read_speech: pd.DataFrame
) -> Iterator[dict[str, float]]:
    """For each pair of thresholds, the clips' events caught, and the events in read speech."""
    limit = ENCODER_SAMPLES_A_SPEAKER if listener.checkpoint.has_encoder else None
    speakers = [
        listener.decide(np.concatenate(list(read_spans(rows["span"].tolist())))[:limit])
        for _, rows in track(read_speech.groupby("speaker"), "Counting false events")
    ]
    minutes = np.array([len(decisions) * listener.hop_s / 60 for decisions in speakers])
    scores = listener.calibrated(held_out["event_logit"])
    for rate in FALSE_ALARM_RATES:
        thresholds = calibration.event_thresholds(held_out["event"], scores, rate)
        events = np.array([len(listener.events(each, thresholds)) for each in speakers])
        draws = resampling.totals(events) / resampling.totals(minutes)
        yield thresholds | _rounded(
            caught=(scores[held_out["event"] == 1] >= thresholds["on"]).mean(),
            false_per_minute=events.sum() / minutes.sum(),
            false_per_minute_low=np.percentile(draws, 2.5),
            false_per_minute_high=np.percentile(draws, 97.5),
            minutes=minutes.sum(),
            speakers=len(minutes),
        )


def timing(listener: Listener) -> dict[str, float]:
    """How far the marks lie from the simulator's events, each against the mark most upon it."""
    root, errors_s = simulator.read(None, "sep28k", **TIMED_CORPUS).root, []
    truth = pd.read_csv(root / WORDS_FILE).query(f"Kind in {EVENT_TYPES}")
    for (show, episode), rows in track(truth.groupby(["Show", "EpId"]), "Timing events"):
        decisions = listener.decide(audio.load(root / "wavs" / show / f"{episode}.wav"))
        marks = listener.events(decisions, listener.checkpoint.thresholds["event"])
        for start_s, end_s in rows[["Start", "Stop"]].to_numpy() / SAMPLE_RATE_HZ:
            overlaps_s = [min(end_s, each.end_s) - max(start_s, each.start_s) for each in marks]
            if max(overlaps_s, default=0) > 0:
                mark = marks[int(np.argmax(overlaps_s))]
                errors_s += [abs(mark.start_s - start_s), abs(mark.end_s - end_s)]
    if not errors_s:
        return {}
    median_s, p90_s = np.percentile(errors_s, [50, 90])
    return _rounded(events=len(truth), found=len(errors_s) / 2, median_s=median_s, p90_s=p90_s)


def _rounded(**figures: float) -> dict[str, float]:
    return {name: round(float(value), 3) for name, value in figures.items()}
