"""Recordings beside their corrected TextGrid or Audacity labels. Only reviewed spans count."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from preblock.audio import WINDOW_S
from preblock.corpora.corpus import (
    EVENT_COLUMNS,
    Corpus,
    Timeline,
    audio_under,
    clips_table,
    folder,
    to_samples,
)
from preblock.corpora.sheets import read_text
from preblock.corpora.textgrids import read_tiers
from preblock.errors import PreblockError
from preblock.files import files_under
from preblock.labels import EVENT_TYPES, EVENTS_TIER, REVIEWED, TITLES, TYPES

SHORTEST_S = 1.0
ENOUGH_OVERLAP_S = 0.25  # or half of a shorter mark
MAX_S = 48 * 3600
NAMES = {
    re.sub(r"[\W_]", "", each): name for name, title in TITLES.items() for each in (name, title)
}


class Mark(NamedTuple):
    start_s: float
    end_s: float
    text: str


def read(root: str | Path, speaker_folders: bool = False) -> Corpus:
    root, rows = folder(root), []
    notes = {str(path).casefold(): path for path in files_under(root, ".textgrid", ".txt")}
    paired: dict[Path, Path] = {}  # a TextGrid or label file -> the best copy of its sound
    for sound in audio_under(root):
        names = [
            f"{stem}{suffix}".casefold()
            for stem in (sound, sound.with_suffix(""))
            for suffix in READERS
        ]
        paired |= {notes[name]: sound for name in names if name in notes}
    used: dict[Path, Path] = {}
    stretches, events = [], []
    for path, sound in sorted(paired.items()):
        reviewed, labels = _read_marks(path)
        if windows := list(_windows(path, reviewed, labels)):
            if (other := used.setdefault(sound, path)) != path:
                raise PreblockError(f"{other} and {path.name} both review {sound.name}; keep one")
            name = sound.relative_to(root)
            speaker = name.parts[0] if speaker_folders and len(name.parts) > 1 else None
            source = {"episode": name.as_posix(), "speaker": speaker, "recording": str(sound)}
            rows += [window | source | {"number": at} for at, window in enumerate(windows)]
            for start_s, end_s in reviewed:
                clip = f"{name.as_posix()}@{start_s}"
                stretches.append(source | {"clip": clip, "start_s": start_s, "end_s": end_s})
                events += [
                    (clip, mark.start_s - start_s, mark.end_s - start_s)
                    for mark in labels
                    if mark.end_s > start_s
                    and mark.start_s < end_s
                    and {"event", *EVENT_TYPES}.intersection(_names(mark, path))
                ]
    if not rows:
        raise PreblockError(
            f"{root}: no recording has a {REVIEWED} span; mark what you have checked, and save "
            "the TextGrid or labels beside the audio, under its name"
        )
    table = pd.DataFrame(rows)
    # preblock marks neither word repetitions nor fillers, so their absence may mean nothing.
    table = table.drop(
        columns=[name for name in TYPES[len(EVENT_TYPES) :] if not table[name].any()]
    )
    table["clip"] = table["episode"] + "@" + table["start_s"].round(3).astype("str")
    timeline = Timeline(
        _clips(pd.DataFrame(stretches)), pd.DataFrame(events, columns=EVENT_COLUMNS)
    )
    return Corpus("annotated", root, _clips(table), timeline=timeline)


def _clips(rows: pd.DataFrame) -> pd.DataFrame:
    start, stop = to_samples(rows["start_s"]), to_samples(rows["end_s"])
    return clips_table(rows.assign(show="annotated", start=start, stop=stop))


def _read_marks(path: Path) -> tuple[list[list[float]], list[Mark]]:
    """The reviewed spans, and the labels."""
    marks = READERS[path.suffix.lower()](path)
    for mark in marks:
        if not 0 <= mark.start_s <= mark.end_s <= MAX_S:
            raise PreblockError(f"{path}: {mark.text!r} runs from {mark.start_s} to {mark.end_s} s")
    reviewed = [mark for mark in marks if mark.text.casefold() == REVIEWED]
    labels = [mark for mark in marks if mark.text and mark.text.casefold() != REVIEWED]
    return _merged(reviewed), labels


def _windows(
    path: Path, reviewed: list[list[float]], labels: list[Mark]
) -> Iterator[dict[str, object]]:
    starts_s, ends_s = np.reshape([mark[:2] for mark in labels], (-1, 2)).T
    enough_s = np.minimum(ENOUGH_OVERLAP_S, (ends_s - starts_s) / 2)
    for first_s, last_s in reviewed:
        for start_s in np.arange(first_s, last_s - SHORTEST_S + 1e-6, WINDOW_S):
            end_s = min(start_s + WINDOW_S, last_s)
            inside = np.minimum(ends_s, end_s) - np.maximum(starts_s, start_s) >= enough_s
            found = {name for at in np.flatnonzero(inside) for name in _names(labels[at], path)}
            row: dict[str, object] = {name: float(name in found) for name in TYPES}
            if "event" in found:  # of a type that the mark does not give
                row |= {name: np.nan for name in EVENT_TYPES if name not in found}
            event = bool(found & {"event", *EVENT_TYPES})
            yield row | {"event": event, "start_s": start_s, "end_s": end_s}


def _merged(spans: list[Mark]) -> list[list[float]]:
    merged: list[list[float]] = []
    for start_s, end_s, _ in sorted(spans):
        if merged and start_s <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end_s)
        else:
            merged.append([start_s, end_s])
    return merged


def _names(mark: Mark, path: Path) -> list[str]:
    keys = [re.sub(r"[\W_]", "", part) for part in re.split(r"[,;+/]", mark.text.casefold())]
    if any(key not in NAMES for key in keys):
        raise PreblockError(
            f"{path}: the label {mark.text!r} at {mark.start_s:.1f} s is not one of "
            f"{', '.join(TITLES)}"
        )
    return [NAMES[key] for key in keys]


def _read_textgrid(path: Path) -> list[Mark]:
    """Any text on the reviewed tier marks a span. Tiers of the user's own are left alone."""
    tiers = read_tiers(path)
    if tiers.get(REVIEWED) and EVENTS_TIER not in tiers:
        raise PreblockError(f"{path}: no tier named {EVENTS_TIER}")
    return [
        Mark(entry[0], entry[-2], REVIEWED if name == REVIEWED else entry[-1].strip())
        for name in (EVENTS_TIER, REVIEWED)
        for entry in tiers.get(name, ())
    ]


def _read_audacity(path: Path) -> list[Mark]:
    text, marks = read_text(path), []
    if not re.search(rf"(?im)\d\W+{REVIEWED}\W*$", text):
        return []  # not reviewed, or no label file at all, such as a transcript
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip() and not line.startswith("\\"):  # a backslash starts a range of frequencies
            start, end, label = [*line.split(maxsplit=2), "", ""][:3]
            try:
                times_s = [float(each.strip('"').replace(",", ".")) for each in (start, end)]
            except ValueError as error:
                raise PreblockError(
                    f"{path}, line {number}: expected start, end and label, with tabs between"
                ) from error
            marks.append(Mark(times_s[0], times_s[1], label.strip().strip('"')))
    return marks


READERS = {".textgrid": _read_textgrid, ".txt": _read_audacity}
