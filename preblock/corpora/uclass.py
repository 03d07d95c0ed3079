"""UCLASS: monologues by young people who stutter, some transcribed and a few timed by syllable."""

import re
from itertools import pairwise
from pathlib import Path

import pandas as pd

from preblock.corpora.corpus import (
    EVENT_COLUMNS,
    Corpus,
    Timeline,
    audio_by_stem,
    clips_table,
    folder,
)
from preblock.errors import PreblockError
from preblock.files import files_under

NAME = re.compile(r"([fm]_\d+)_\d+y\d+m_\d+")  # sex and speaker, age, take
POINT = re.compile(r'^\s*(\d[\d.e+-]*)\s+"(?!TextTier)((?:[^"]|"")*)"', re.MULTILINE)
BRACKETS = re.compile(r"[{(][^})]*[})]")  # the transcribers at times close one with the other
MP3_DELAY_S = 0.05
JOINED_WITHIN_S = 0.1


def read(root: str | Path) -> Corpus:
    """A clip is a whole recording."""
    root = folder(root)
    rows = [
        {"clip": stem, "episode": stem, "speaker": match[1], "show": "uclass", "file": path}
        for stem, path in audio_by_stem(root).items()
        if (match := NAME.fullmatch(stem))
    ]
    clips = clips_table(pd.DataFrame(rows))
    sounds = dict(zip(clips["clip"], clips["file"], strict=True))
    grids, transcripts = (
        {
            clip: path
            for path in files_under(root, suffix)
            if (clip := path.name.lower().removesuffix(ending)) in sounds
        }
        for suffix, ending in ((".grid", ".syll.grid"), (".phon", ".phon"))
    )
    # Whoever has a transcript is held out, in all their recordings.
    tested = clips["speaker"][clips["clip"].isin([*grids, *transcripts])]
    clips["part"] = clips["speaker"].isin(tested).map({True: "test", False: "train"})
    events = [
        (clip, start_s + delay_s, end_s + delay_s)
        for clip, path in grids.items()
        for delay_s in [MP3_DELAY_S * sounds[clip].lower().endswith(".mp3")]
        for start_s, end_s in timed_events(path)
    ]
    counts = [
        (clip, stuttered_words(path.read_text("latin-1"))) for clip, path in transcripts.items()
    ]
    timeline = Timeline(
        clips[clips["clip"].isin(list(grids))], pd.DataFrame(events, columns=EVENT_COLUMNS)
    )
    return Corpus(
        "uclass",
        root,
        clips,
        timeline=timeline if grids else None,
        counts=pd.DataFrame(counts, columns=["clip", "events"]) if counts else None,
    )


def is_stuttered(text: str) -> bool:
    """Capitals are sounds that were repeated or held, except Q, which is a silence."""
    return "{U block" in text or bool(re.search("[A-PR-Z]|[a-z]Q+[a-z]", BRACKETS.sub("", text)))


def stuttered_words(transcript: str) -> int:
    """A word runs from its / or : to the next, so it takes in the attempts at it."""
    plain = BRACKETS.sub(lambda found: "B" * found[0].startswith("{U block"), transcript)
    return sum(map(is_stuttered, re.split("[/:]", plain)))


def timed_events(grid: Path) -> list[list[float]]:
    """Each point starts a syllable, which lasts until the next point."""
    points = [(float(time_s), text) for time_s, text in POINT.findall(grid.read_text("latin-1"))]
    if not points:
        raise PreblockError(f"{grid}: no timed syllables in it")
    events: list[list[float]] = []
    for (start_s, text), (end_s, _) in pairwise(points):
        if is_stuttered(text):
            if events and start_s - events[-1][1] < JOINED_WITHIN_S:
                events[-1][1] = end_s
            else:
                events.append([start_s, end_s])
    return events
