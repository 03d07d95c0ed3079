"""A recording as one page that works offline, and several as a table and a trend."""

import os
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import asdict
from importlib import resources
from urllib.parse import quote

import numpy as np

from preblock import audio
from preblock.apps.analyze.recording import OTHER_TYPES, Recording, Summary, clock
from preblock.labels import MARKED, TITLES
from preblock.report import pages

MP3_BITS_PER_S = 32_000  # every browser plays MP3, and seeks exactly at a constant rate
SCRIPTS = (
    "wavesurfer/wavesurfer.min.js",
    "wavesurfer/regions.min.js",
    "wavesurfer/timeline.min.js",
    "recording.js",
)
SHARED = {"titles": TITLES, "clock": clock}


def as_html(recording: Recording) -> str:
    detection, folder = recording.detection, resources.files("preblock.apps.analyze")
    levels = recording.levels if len(recording.levels) else np.zeros(1)
    heights = (255 * levels / (np.percentile(levels, 99.9) + 1e-4)).clip(0, 255).astype(np.uint8)
    data = {
        "duration_s": recording.duration_s,
        "heights": b64encode(heights.tobytes()).decode(),
        "events": [asdict(event) for event in detection.events],
        "threshold": detection.threshold,
        **_curve(recording),
    }
    sound = audio.encode(audio.blocks(recording.path), "mp3", "libmp3lame", MP3_BITS_PER_S)
    return pages.render(
        "preblock.apps.analyze",
        "recording.html",
        recording=recording,
        model=recording.model,
        summary=recording.summary(),
        others={
            name: len(recording.of_type(name))
            for name in OTHER_TYPES
            if MARKED[name] in recording.model.thresholds
        },
        data=data,
        sound=b64encode(sound).decode(),
        scripts=[folder.joinpath(name).read_text("utf-8") for name in SCRIPTS],
        licence=folder.joinpath("wavesurfer/LICENSE").read_text("utf-8"),
        **SHARED,
    )


def _curve(recording: Recording) -> dict[str, object]:
    """The scores that the marks come from."""
    if frames := recording.detection.frames:
        first_s, step_s = frames.step_s / 2, frames.step_s
        scores = frames.curve().tolist()
    else:
        decisions, step_s = recording.detection.decisions, recording.model.hop_s
        first_s = decisions[0].time_s - min(decisions[0].time_s, recording.model.window_s) / 2
        scores = [each.scores["event"] for each in decisions]
    return {"first_s": first_s, "step_s": step_s, "scores": [round(each, 2) for each in scores]}


def overview(summaries: Mapping[str, Summary], model: object) -> str:
    """`summaries` are by the path of each recording's page, from this one's folder."""
    rates = [
        60 * each.events / each.speaking_s if each.speaking_s else None
        for each in summaries.values()
    ]
    top = 2 * int(max(each or 0 for each in rates) / 2 + 1)
    return pages.render(
        "preblock.apps.analyze",
        "recordings.html",
        summaries={quote(os.fsencode(page)): each for page, each in summaries.items()},
        rates=rates,
        top=top,
        model=model,
        **SHARED,
    )
