"""Recordings beside their corrected annotations. Only reviewed spans count."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from preblock.audio import WINDOW_S
from preblock.console import say
from preblock.corpora.corpus import (
    EVENT_COLUMNS,
    Corpus,
    Timeline,
    audio_under,
    clips_table,
    folder,
    speaker_names,
    storable,
    to_samples,
)
from preblock.corpora.marks import READERS, label_names, read_marks
from preblock.corpora.textgrids import Mark
from preblock.errors import PreblockError
from preblock.files import files_under, readable
from preblock.labels import EVENT_TYPES, REVIEWED, TYPES

SHORTEST_S = 1.0
ENOUGH_OVERLAP_S = 0.25  # or half of a shorter mark
EVENTS = {"event", *EVENT_TYPES}


class Review(NamedTuple):
    path: Path
    spans: list[Mark]
    labels: list[Mark]


def read(root: str | Path, speaker_folders: bool = True) -> Corpus:
    root, rows, stretches, events = folder(root), [], [], []
    for sound, review in _reviews(root).items():
        name = Path(readable(sound.relative_to(root)))
        speaker = name.parts[0] if speaker_folders and len(name.parts) > 1 else None
        source = {"episode": name.as_posix(), "speaker": speaker, "recording": str(storable(sound))}
        rows += [window | source | {"number": at} for at, window in enumerate(_windows(review))]
        for start_s, end_s, _ in review.spans:
            clip = f"{name.as_posix()}@{start_s}"
            stretches.append(source | {"clip": clip, "start_s": start_s, "end_s": end_s})
            events += [
                (clip, mark.start_s - start_s, mark.end_s - start_s)
                for mark in review.labels
                if mark.end_s > start_s
                and mark.start_s < end_s
                and EVENTS.intersection(label_names(mark, review.path))
            ]
    if not rows:
        raise PreblockError(
            f"{root}: no recording has a {REVIEWED} span; mark what you have checked, and save "
            "the TextGrid or labels beside the audio, under its name"
        )
    table = pd.DataFrame(rows)
    if speakers := table["speaker"].nunique():
        say(f"Each folder is one speaker ({speakers} in all); if not, corpus.speaker_folders=false")
    # A type that nobody marked may be one that nobody listened for.
    table = table.drop(columns=[name for name in TYPES if not table[name].any()])
    table["clip"] = table["episode"] + "@" + table["start_s"].round(3).astype("str")
    timeline = Timeline(
        _clips(pd.DataFrame(stretches)), pd.DataFrame(events, columns=EVENT_COLUMNS)
    )
    return Corpus("annotated", root, _clips(table), timeline=timeline)


def _reviews(root: Path) -> dict[Path, Review]:
    """By recording. Every file that is left out is named, with the reason."""
    sounds = audio_under(root)
    by_name = {_key(name): sound for sound in sounds for name in (sound.with_suffix(""), sound)}
    why = dict.fromkeys(sounds, "no TextGrid, EAF or labels of the same name lie beside it")
    reviews: dict[Path, Review] = {}
    for path in files_under(root, *READERS):
        if not (sound := by_name.get(_key(path.with_suffix("")))):
            why[path] = "no recording of the same name lies beside it"
            continue
        review = Review(path, *read_marks(path))
        if not review.spans:
            why[sound] = f"{path.name} marks no span as {REVIEWED}"
        elif not any(_windows(review)):
            why[sound] = f"every {REVIEWED} span of {path.name} is under {SHORTEST_S:g} s"
        elif (other := reviews.setdefault(sound, review).path) != path:
            raise PreblockError(f"{other} and {path.name} both review {sound.name}; keep one")
    for sound in sounds:
        if (best := by_name[_key(sound.with_suffix(""))]) != sound and best in reviews:
            why[sound] = f"{reviews[best].path.name} is taken to review {best.name}"
    for path in sorted(why.keys() - reviews.keys()):
        say(f"Not using {path.relative_to(root)}: {why[path]}")
    return reviews


def _key(path: Path) -> str:
    """macOS and Windows spell an accent in two ways, and ignore letter case."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _clips(rows: pd.DataFrame) -> pd.DataFrame:
    start, stop = to_samples(rows["start_s"]), to_samples(rows["end_s"])
    speaker = speaker_names(rows["speaker"].astype("str"))
    return clips_table(rows.assign(show="annotated", speaker=speaker, start=start, stop=stop))


def _windows(review: Review) -> Iterator[dict[str, object]]:
    path, spans, labels = review
    starts_s, ends_s = np.reshape([mark[:2] for mark in labels], (-1, 2)).T
    enough_s = np.minimum(ENOUGH_OVERLAP_S, (ends_s - starts_s) / 2)
    for first_s, last_s, _ in spans:
        for start_s in np.arange(first_s, last_s - SHORTEST_S + 1e-6, WINDOW_S):
            end_s = min(start_s + WINDOW_S, last_s)
            inside = np.minimum(ends_s, end_s) - np.maximum(starts_s, start_s) >= enough_s
            found = {
                name for at in np.flatnonzero(inside) for name in label_names(labels[at], path)
            }
            row: dict[str, object] = {name: float(name in found) for name in TYPES}
            if "event" in found:  # of a type that the mark does not give
                row |= {name: np.nan for name in EVENT_TYPES if name not in found}
            yield row | {"event": bool(found & EVENTS), "start_s": start_s, "end_s": end_s}
