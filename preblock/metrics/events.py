"""Marks against a transcriber's events.

A row is a `recording`, a true `event` in one, or a model's `mark`, as its `kind` says, with `clip`,
`group`, `start_s` and `end_s`. A recording also says whether it is `timed`, and holds the
transcriber's `count`. One with a count of 0 has no true events, so all its marks are false.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from preblock.metrics import correlation, resampling
from preblock.metrics.estimate import MIN_GROUPS, Estimate

COLLAR_S = 0.25
MIN_OVERLAP = 0.3  # intersection over union
STRETCH_S = 20  # with too few speakers, such stretches or whole recordings are resampled
TRIGGER_GRACE_S = 0.5
TIMES = ["start_s", "end_s"]


def pair(marks: np.ndarray, events: np.ndarray) -> list[tuple[int, int]]:
    """(mark, event), one to one and best overlap first. Each is (count, start and end)."""
    starts_s, ends_s = (np.broadcast_arrays(marks[:, None, at], events[:, at]) for at in (0, 1))
    shared_s = np.minimum(*ends_s) - np.maximum(*starts_s) + 2 * COLLAR_S
    overlap = shared_s / (np.maximum(*ends_s) - np.minimum(*starts_s) + 2 * COLLAR_S)
    paired: dict[int, int] = {}
    for mark, event in sorted(np.argwhere(overlap >= MIN_OVERLAP), key=lambda at: -overlap[*at]):
        if mark not in paired and event not in paired.values():
            paired[int(mark)] = int(event)
    return list(paired.items())


def figures(rows: pd.DataFrame) -> dict[str, Estimate]:
    recordings = rows[rows["kind"] == "recording"]
    marks = rows.loc[rows["kind"] == "mark", "clip"].value_counts()
    found = recordings["clip"].map(marks).fillna(0)
    fluent = recordings["count"] == 0
    minutes = (recordings["end_s"] - recordings["start_s"]) / 60
    unit = "group" if recordings["group"].nunique() >= MIN_GROUPS else "clip"
    estimates = {
        "event_count_r": correlation.pearson(found, recordings["count"], recordings[unit]),
        "false_events_per_min": resampling.ratio(
            found[fluent], minutes[fluent], recordings[unit][fluent]
        ),
    }
    timed = recordings.loc[recordings["timed"].astype(bool), "clip"]
    spans = rows[rows["clip"].isin(timed) & (rows["kind"] != "recording")]
    return estimates | (_timed_figures(spans) if len(spans) else {})


def defined(found: dict[str, Estimate]) -> dict[str, Estimate]:
    return {key: each for key, each in found.items() if not np.isnan(each.value)}


def trigger_figures(rows: pd.DataFrame) -> dict[str, Estimate]:
    """For marks that start when a trigger fires, which catches an event during it or just after."""
    events, marks = (rows[rows["kind"] == kind] for kind in ("event", "mark"))
    fired_s = {clip: own["start_s"].to_numpy(float) for clip, own in marks.groupby("clip")}
    late_s = pd.Series(np.nan, events.index)
    for row, clip, start_s, end_s in events[["clip", *TIMES]].itertuples():
        times_s = fired_s.get(clip, np.zeros(0))
        if len(within_s := times_s[(times_s >= start_s) & (times_s <= end_s + TRIGGER_GRACE_S)]):
            late_s[row] = within_s.min() - start_s
    groups, hit = _groups(events, events["start_s"]), late_s.notna()
    return {
        "trigger_recall": resampling.average(1.0 * hit, groups),
        "trigger_delay_s": _median(late_s[hit].to_numpy(), groups[hit]),
    }


def _timed_figures(spans: pd.DataFrame) -> dict[str, Estimate]:
    spans = spans.reset_index(drop=True)
    is_mark, late_s = spans["kind"] == "mark", pd.Series(np.nan, spans.index)
    place_s = spans["start_s"].copy()
    for _, own in spans.groupby("clip"):
        marks, events = (own.loc[own["kind"] == kind, TIMES] for kind in ("mark", "event"))
        for mark, event in pair(marks.to_numpy(float), events.to_numpy(float)):
            late_s[marks.index[mark]] = marks.iat[mark, 0] - events.iat[event, 0]
            place_s[marks.index[mark]] = events.iat[event, 0]  # a pair is resampled as one
    groups, hit = _groups(spans, place_s), late_s.notna()
    recall = resampling.ratio(hit, ~is_mark, groups)
    return {
        "timed_event_f1": resampling.ratio(2 * hit, np.ones(len(spans)), groups),
        "timed_event_precision": resampling.ratio(hit, is_mark, groups),
        "timed_event_recall": replace(recall, positives=int((~is_mark).sum())),
        "onset_error_s": _median(late_s[hit].abs().to_numpy(), groups[hit]),
    }


def _groups(spans: pd.DataFrame, place_s: pd.Series) -> pd.Series:
    if spans["group"].nunique() >= MIN_GROUPS:
        return spans["group"]
    return spans["clip"] + "@" + (place_s // STRETCH_S).astype("str")


def _median(values: np.ndarray, groups: pd.Series) -> Estimate:
    if not len(values):
        return Estimate()
    group = resampling.codes(groups)
    times = np.concatenate(list(resampling.counts(group.max() + 1)))
    draws = np.array([np.median(np.repeat(values, each[group])) for each in times])
    return Estimate(float(np.median(values)), len(values), groups=times.shape[1], draws=draws)
