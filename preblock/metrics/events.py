"""Marks against a transcriber's events.

A row is a `recording`, a true `event` in one, or a model's `mark`, as its `kind` says, with `clip`,
`group`, `start_s` and `end_s`. A recording also says whether it is `timed`, and holds the
transcriber's `count`. One with a count of 0 has no true events, so all its marks are false.
"""

import numpy as np
import pandas as pd

from preblock.metrics import correlation, resampling
from preblock.metrics.estimate import MIN_GROUPS, Estimate

COLLAR_S = 0.25
MIN_OVERLAP = 0.3  # intersection over union
STRETCH_S = 20  # resampled where there are too few speakers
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
    estimates = {
        "event_count_r": correlation.pearson(found, recordings["count"], recordings["group"]),
        "false_events_per_min": resampling.ratio(
            found[fluent], minutes[fluent], recordings["group"][fluent]
        ),
    }
    timed = recordings.loc[recordings["timed"].astype(bool), "clip"]
    spans = rows[rows["clip"].isin(timed) & (rows["kind"] != "recording")]
    return estimates | (_timed_figures(spans) if len(spans) else {})


def _timed_figures(spans: pd.DataFrame) -> dict[str, Estimate]:
    spans = spans.reset_index(drop=True)
    is_mark, late_s = spans["kind"] == "mark", pd.Series(np.nan, spans.index)
    place_s = spans["start_s"].copy()
    for _, own in spans.groupby("clip"):
        marks, events = (own.loc[own["kind"] == kind, TIMES] for kind in ("mark", "event"))
        for mark, event in pair(marks.to_numpy(float), events.to_numpy(float)):
            late_s[marks.index[mark]] = marks.iat[mark, 0] - events.iat[event, 0]
            place_s[marks.index[mark]] = events.iat[event, 0]  # a pair is resampled as one
    groups = spans["group"]
    if groups.nunique() < MIN_GROUPS:
        groups = spans["clip"] + "@" + (place_s // STRETCH_S).astype("str")
    hit = late_s.notna()
    return {
        "event_f1": resampling.ratio(2 * hit, np.ones(len(spans)), groups),
        "event_precision": resampling.ratio(hit, is_mark, groups),
        "event_recall": resampling.ratio(hit, ~is_mark, groups),
        "onset_error_s": _median(late_s[hit].abs().to_numpy(), groups[hit]),
    }


def _median(values: np.ndarray, groups: pd.Series) -> Estimate:
    if not len(values):
        return Estimate()
    group = resampling.codes(groups)
    times = np.concatenate(list(resampling.counts(group.max() + 1)))
    draws = np.array([np.median(np.repeat(values, each[group])) for each in times])
    return Estimate(float(np.median(values)), len(values), groups=times.shape[1], draws=draws)
