"""Which clip is "next". Pairs come from the labels alone, so a target needs no audio."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from preblock.audio import SAMPLE_RATE_HZ
from preblock.errors import PreblockError
from preblock.labels import TYPES, UPCOMING

MAX_GAP_SAMPLES = 5 * SAMPLE_RATE_HZ
NONE = -1


def forward(clips: pd.DataFrame) -> np.ndarray:
    """The first clip that starts at or after each clip's end, and within five seconds of it."""
    return _unless_far(clips, first_after(clips, clips["episode"]))


def paper(clips: pd.DataFrame) -> np.ndarray:
    """The clip with the next id. Its gap is signed, so it may overlap or precede the input."""
    return _unless_far(clips, np.where(clips["stop"] > 0, by_number(clips, +1), NONE))


RULES: dict[str, Callable[[pd.DataFrame], np.ndarray]] = {"forward": forward, "paper": paper}


def pair(clips: pd.DataFrame, rule: str) -> pd.DataFrame:
    if rule not in RULES:
        raise PreblockError(f"pairing={rule} is unknown; choose {' or '.join(RULES)}")
    return with_targets(clips, RULES[rule](clips))


def with_targets(clips: pd.DataFrame, target: np.ndarray) -> pd.DataFrame:
    """Add each target's row number, place and labels, all missing where there is no target."""
    found = (
        clips[["speaker", "start", "stop", "event", *TYPES]].reindex(target).set_axis(clips.index)
    )
    position = np.select(
        [found["start"] >= clips["stop"], found["stop"] <= clips["start"]],
        ["follows", "precedes"],
        "overlaps",
    )
    return clips.assign(
        target=target,
        target_speaker=found["speaker"],
        target_start=found["start"],
        target_stop=found["stop"],
        target_position=pd.Series(position, clips.index, dtype="str").where(target != NONE),
        gap_s=(found["start"] - clips["stop"]) / SAMPLE_RATE_HZ,
        preblock=found["event"],
        **{upcoming: found[name] for upcoming, name in zip(UPCOMING, TYPES, strict=True)},
    )


def first_after(clips: pd.DataFrame, timeline: pd.Series) -> np.ndarray:
    """The row of the first clip on the same timeline with start >= each clip's stop."""
    timed = clips.assign(timeline=timeline)[clips["stop"] > clips["start"]]
    return (
        nearest(timed, "stop", timed, "start", "forward")
        .reindex(clips.index, fill_value=NONE)
        .to_numpy()
    )


def nearest(
    clips: pd.DataFrame, time: str, candidates: pd.DataFrame, their_time: str, direction: str
) -> pd.Series:
    """For each clip, the candidate on its `timeline` that is nearest in one direction."""

    def by_time(table: pd.DataFrame, column: str, name: str) -> pd.DataFrame:
        columns = {name: table.index, "timeline": table["timeline"], "time": table[column]}
        return pd.DataFrame(columns).sort_values("time", kind="stable")

    found = pd.merge_asof(
        by_time(clips, time, "row"),
        by_time(candidates, their_time, "match"),
        on="time",
        by="timeline",
        direction=direction,
    )
    return found.set_index("row")["match"].fillna(NONE).astype("int64").reindex(clips.index)


def by_number(clips: pd.DataFrame, step: int) -> np.ndarray:
    """The row of the clip whose id is `step` further on in the same episode."""
    ids = pd.MultiIndex.from_arrays([clips["episode"], clips["number"]])
    return ids.get_indexer(pd.MultiIndex.from_arrays([clips["episode"], clips["number"] + step]))


def _unless_far(clips: pd.DataFrame, target: np.ndarray) -> np.ndarray:
    gap = clips["start"].to_numpy()[target] - clips["stop"].to_numpy()
    return np.where(gap < MAX_GAP_SAMPLES, target, NONE)
