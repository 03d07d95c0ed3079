"""The audio before each input, for models that hear more than one clip."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from preblock.audio import WINDOW_SAMPLES
from preblock.corpora.audit import Span, cut, inspect
from preblock.data import pairing
from preblock.data.dataset import Dataset
from preblock.data.pairing import MAX_GAP_SAMPLES, NONE
from preblock.labels import UPCOMING

TARGET_LABELS = ["preblock", *UPCOMING]


def heard_spans(clips: pd.DataFrame, count: int, rule: str, root: Path) -> list[list[Span | None]]:
    """For each clip, `count` spans that end with its own, oldest first. None is padding."""
    spans = [*clips["span"], None]  # so that row NONE has no span
    heard = [[span] for span in spans[:-1]]
    if count == 1:
        return heard
    previous = np.append(_by_id(clips) if rule == "paper" else _by_time(clips), NONE)
    earlier = previous[:-1]
    for _ in range(count - 1):
        for history, row in zip(heard, earlier, strict=True):
            history.insert(0, spans[row])
        earlier = previous[earlier]
    if rule != "paper":
        _cut_from_episodes(heard, clips, root)
    return heard


def within_part(train: Dataset, heard: list[list[Span | None]]) -> Dataset:
    """A fold's training rows, cut off from the held-out rows of an episode that is divided.

    A held-out clip is no target, and a row whose history may hold one is left out.
    """
    if not train.fold:
        return train
    clips, rows = train.all_clips, train.clips.copy()
    is_held_out = train.folds[train.fold] != "train"
    crosses = rows["target"].isin(clips.index[is_held_out])
    rows.loc[crosses, TARGET_LABELS], rows.loc[crosses, "target"] = np.nan, NONE
    held_out = clips[is_held_out & clips["episode"].isin(rows["episode"])]
    if (earlier := len(heard[0]) - 1) and len(held_out):
        sounds = {span.digest for span in held_out["span"] if span}
        by_clip = [any(each and each.digest in sounds for each in heard[row]) for row in rows.index]
        last = pairing.nearest(_timed(rows), "start", _timed(held_out), "start", "backward")
        since = rows["start"].to_numpy() - clips["stop"].reindex(last).to_numpy()
        rows = rows[~(np.array(by_clip) | (since < earlier * WINDOW_SAMPLES))]
    return replace(train, clips=rows)


def counts(train: Dataset, index: np.ndarray) -> dict[str, int]:
    """How many training pairs have what the ablations add. `index` is that of the windows."""
    pairs = train.clips[train.clips["target"] != NONE]
    history = index[pairs.index, :-1] != NONE
    return {
        "pairs": len(pairs),
        "pairs_with_target_audio": (index[pairs["target"], -1] != NONE).sum(),
        "pairs_with_some_history": history.any(axis=1).sum(),
        "pairs_with_full_history": (history.any(axis=1) & history.all(axis=1)).sum(),
    }


def _timed(clips: pd.DataFrame) -> pd.DataFrame:
    return clips.assign(timeline=clips["episode"])


def _by_id(clips: pd.DataFrame) -> np.ndarray:
    """The paper's history: the clip that has this one as its target."""
    target = pairing.paper(clips)
    previous = np.full(len(clips), NONE)
    previous[target[target != NONE]] = np.flatnonzero(target != NONE)
    return previous


def _by_time(clips: pd.DataFrame) -> np.ndarray:
    """The last clip with audio that ends before this one starts, and not long before."""
    timed = _timed(clips)
    audible = timed[timed["span"].notna() & (timed["stop"] > timed["start"])]
    previous = pairing.nearest(timed, "start", audible, "stop", "backward").to_numpy()
    gap = clips["start"].to_numpy() - clips["stop"].to_numpy()[previous]
    return np.where(gap < MAX_GAP_SAMPLES, previous, NONE)


def _cut_from_episodes(heard: list[list[Span | None]], clips: pd.DataFrame, root: Path) -> None:
    recordings = inspect(clips["recording"][clips["span"].notna()], root)
    for history, path, start in zip(heard, clips["recording"], clips["start"], strict=True):
        if history[-1] and path in recordings and recordings[path].samples >= max(start, 1):
            for steps in range(1, len(history)):
                stop = start - (steps - 1) * WINDOW_SAMPLES
                history[-1 - steps] = cut(
                    path, recordings[path], max(0, stop - WINDOW_SAMPLES), stop
                )
