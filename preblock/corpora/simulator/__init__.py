"""Synthetic speech with disfluencies at known times, written in the layouts of real corpora."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from preblock.audio import SAMPLE_RATE_HZ
from preblock.console import say
from preblock.corpora import sep28k, textgrids, timestamped
from preblock.corpora.corpus import Corpus, Timeline, clips_table
from preblock.corpora.simulator.dials import Dials
from preblock.errors import PreblockError
from preblock.files import cached, digest
from preblock.labels import EVENT_TYPES

VERSION = 1  # raise it when the same dials would give other audio
NAME = "simulated"
WORDS_FILE = "words.csv"


def read(root: str | Path | None = None, layout: str | None = None, **dials: Any) -> Corpus:
    """The corpus in `root`, else the one that these dials give, made once and then cached."""
    settings, layout = asdict(Dials(**dials)), layout or "sep28k"
    if layout not in READERS:
        raise PreblockError(f"corpus.layout is {layout}; choose from {', '.join(READERS)}")

    def build(folder: Path) -> None:
        say(f"Simulating {settings['episodes']} episodes of speech")
        # espeak-ng carries state from call to call, so only a new process repeats itself exactly.
        if subprocess.call([sys.executable, "-m", __name__, folder, layout, json.dumps(settings)]):
            raise PreblockError("the simulator stopped before it finished")

    entry = f"simulated/{layout}-{digest([VERSION, settings])}"
    return READERS[layout](root or cached(entry, build), NAME)


def _read_episodes(root: str | Path, name: str) -> Corpus:
    """Each speaker's turn is a stretch of the timeline."""
    corpus = sep28k.read(root, name)
    if not (corpus.root / WORDS_FILE).exists():
        return corpus
    said = pd.read_csv(corpus.root / WORDS_FILE).rename(columns=str.lower)
    said["episode"] = said["show"] + "/" + said["epid"].astype("str")
    said["clip"] = (said["speaker"] != said["speaker"].shift()).cumsum().astype("str")
    first = dict.fromkeys(["show", "episode", "speaker", "start"], "first")
    turns = said.groupby("clip").agg(first | {"stop": "last"})
    events = said[said["kind"].isin(EVENT_TYPES)]
    starts = turns["start"][events["clip"]].to_numpy()
    times_s = events[["start", "stop"]].sub(starts, axis=0) / SAMPLE_RATE_HZ
    turns["recording"] = turns["episode"].map(corpus.clips.groupby("episode")["recording"].first())
    timed = events[["clip"]].assign(start_s=times_s["start"], end_s=times_s["stop"])
    return replace(corpus, timeline=Timeline(clips_table(turns.reset_index()), timed))


READERS: dict[str, Callable[[str | Path, str], Corpus]] = {
    "sep28k": _read_episodes,
    "timestamped": timestamped.read,
    "textgrids": textgrids.read,
}
