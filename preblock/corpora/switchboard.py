"""Switchboard, as the preprocessing of the Timestamped paper's authors writes it."""

from pathlib import Path

import numpy as np
import pandas as pd

from preblock.corpora import words
from preblock.corpora.corpus import Corpus, audio_by_stem, clips_table, folder, to_samples
from preblock.corpora.sheets import read_sheet

TRANSCRIPTS = "transcripts.csv"
COLUMNS = (
    "fname",
    "speaker",
    "seg_idx",
    "word_idx",
    "word",
    "start",
    "end",
    "FP",
    "RP",
    "RV",
    "PW",
)
USUAL_SPLIT = {"train": r"sw0?[23]", "val": r"sw0?4[5-9]", "test": r"sw0?4[01]"}  # by call


def read(root: str | Path) -> Corpus:
    """A segment's audio starts with its first word. A speaker is one side of one call."""
    root = folder(root)
    named = (path for path in root.iterdir() if path.name.lower() == TRANSCRIPTS)
    sheet = read_sheet(next(named, root / TRANSCRIPTS), COLUMNS)
    call = sheet.text("fname").str.lower().str.removesuffix(".trans")
    speaker = call + "_" + sheet.text("speaker").str.lower()
    number = sheet.numbers("seg_idx", whole=True).astype("int64")
    said = words.timed_words(sheet, "start", "end").assign(
        clip=speaker + number.astype("str").str.zfill(3),
        episode=call,
        speaker=speaker,
        order=sheet.numbers("word_idx", whole=True),
        source=sheet.places,
    )
    sheet.refuse(said.duplicated(["clip", "order"]), "word_idx", "is listed twice in its segment")
    said = said.sort_values(["clip", "order"], kind="stable")
    first = dict.fromkeys(["episode", "speaker", "source"], "first")
    rows = said.groupby("clip").agg(first | {"start_s": "min", "end_s": "max"})
    said[["start_s", "end_s"]] -= said["clip"].map(rows["start_s"]).to_numpy()[:, None]
    table = words.words_table(said)
    rows = rows.join(words.clip_labels(table)).reset_index()
    sounds = root / "wav" if (root / "wav").is_dir() else root  # wav_sil/ has other times
    in_part = [rows["episode"].str.match(pattern) for pattern in USUAL_SPLIT.values()]
    rows = rows.assign(
        show="Switchboard",
        start=to_samples(rows["start_s"]),
        stop=to_samples(rows["end_s"]),
        part=pd.Series(np.select(in_part, list(USUAL_SPLIT), "unused")),
        file=rows["clip"].map(audio_by_stem(sounds)),
    )
    clips = clips_table(rows)
    timeline = words.word_timeline(clips, table, words.is_sound_rep(table))
    return Corpus("switchboard", root, clips, words=table, timeline=timeline)
