"""Runs whose predictions have a planted truth."""

import numpy as np
from helpers import clips_of

from preblock.data import pairing
from preblock.labels import TYPES
from preblock.metrics import label_baselines
from preblock.metrics.predictions import Predictions, calibrated, fit_calibration
from preblock.report.analyses import CLIPS, sections_of
from preblock.report.section import RunRecord


def record(name="baseline", seed=0, precursor=0.0, speakers=1, episodes=80, show="show", **tags):
    """A run whose score hears the speaker's rate, noise and `precursor` times the next label."""
    rng = np.random.default_rng(speakers)
    speaker = np.repeat(np.arange(episodes * speakers), 60 // speakers)
    rate = rng.uniform(0.05, 0.8, episodes * speakers)[speaker]
    clips = clips_of(
        [(f"{i // 60:03}", 3 * (i % 60), rng.random() < p) for i, p in enumerate(rate)]
    )
    clips = clips.assign(**dict.fromkeys(TYPES, clips["event"]), group=clips["episode"])
    clips["show"] = np.where(clips.index % 120 < 60, show, "other")
    if speakers > 1:
        clips["speaker"] = speaker.astype(str)
    table = pairing.pair(clips, "forward").join(
        label_baselines.scores(*[pairing.pair(clips, "forward")] * 2, 0.4)
    )
    noise = np.random.default_rng(seed).normal(size=len(table))
    table = table.assign(
        row=table.index,
        fold="holdout",
        part=np.where(table.index < len(table) // 3, "val", "test"),
        event_logit=table["event"] + noise,
        preblock_logit=5 * rate + noise + precursor * table["preblock"].fillna(0),
    )
    table = calibrated(table, fit_calibration(table[table["part"] == "val"])[0])
    shared = {"corpus": "sep28k", "pairing": "forward", "split": "episode", "simulated": "False"}
    shared |= dict.fromkeys(
        ["data_fingerprint", "split_fingerprint", "code_version", "checkpoint"], "x"
    )
    tags = shared | {"experiment": name, "seed": str(seed)} | tags
    metrics, settings = {"train/pairs_with_full_history": 99}, {"shuffle_labels": False}
    return RunRecord(f"{name}{seed}", name, tags, metrics, settings, Predictions(table, clips))


def tables(*records):
    """By name, those that their section shows."""
    (section,) = sections_of(records, {})
    return {table.name: table for each in CLIPS.tables for table in each(section) if table.rows}
