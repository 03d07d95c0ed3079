"""Warnings before an event's true onset.

A row is a window that holds no event. It ends `lead_ms` before an onset, or, where that is
missing, on a 250 ms grid with no onset soon after. An onset without such a window has no score.
"""

import numpy as np
import pandas as pd

from preblock.audio import WINDOW_S
from preblock.metrics import auc, resampling
from preblock.metrics.estimate import Figures

HOP_S = 0.25
AIMS_PER_MIN = (0.5, 1, 2, 5)  # false warnings, which thresholds are chosen to give on validation
THRESHOLDS_TRIED = 200


def false_warnings(quiet: pd.DataFrame, above: pd.Series) -> np.ndarray:
    """Which rows begin one. A warning lasts 3 s, so an alarm that stays on counts again."""
    begins, last = np.zeros(len(quiet), bool), (None, 0.0)
    clips, ends_s = quiet["clip"].to_numpy(), quiet["end_s"].to_numpy()
    for at in np.flatnonzero(above):
        if clips[at] != last[0] or not 0 <= ends_s[at] - last[1] < WINDOW_S:
            begins[at], last = True, (clips[at], ends_s[at])
    return begins


def thresholds(held_out: pd.DataFrame) -> dict[str, float]:
    """For each aim, the lowest threshold down to which the false warnings stay within it."""
    quiet = held_out[held_out["lead_ms"].isna()]
    tried = quiet["score"].quantile(1 - np.linspace(0, 1, THRESHOLDS_TRIED) ** 2).to_numpy()
    counts = [false_warnings(quiet, quiet["score"] > each).sum() for each in tried]
    per_min = np.maximum.accumulate(counts) / (len(quiet) * HOP_S / 60)
    return {f"threshold_{aim}": float(tried[per_min <= aim][-1]) for aim in AIMS_PER_MIN}


def figures(rows: pd.DataFrame) -> Figures:
    found, is_quiet = {}, rows["lead_ms"].isna()
    quiet = rows[is_quiet]
    for lead_ms in leads_ms(rows):
        onsets = rows[rows["lead_ms"] == lead_ms]
        heard, at = onsets.dropna(subset="score"), f"{lead_ms}ms"
        both = pd.concat([heard, quiet])
        labels, strata = both["lead_ms"].notna(), both["speaker"].fillna(both["episode"])
        found[f"onset_auc_{at}"] = auc.pooled(labels, both["score"], both["group"])
        for name, score in (("onset", "score"), ("padding", "heard_s")):
            within = auc.within(labels, both[score], strata, both["group"])
            found[f"{name}_auc_within_speaker_{at}"] = within
        found[f"onsets_with_a_window_{at}"] = resampling.average(
            1.0 * onsets["score"].notna(), onsets["group"]
        )
        for aim in AIMS_PER_MIN:
            caught = 1.0 * (heard["score"] > heard[f"threshold_{aim}"])
            found[f"caught_{at}_aiming_at_{aim}"] = resampling.average(caught, heard["group"])
    for aim in AIMS_PER_MIN:
        begins = false_warnings(quiet, quiet["score"] > quiet[f"threshold_{aim}"])
        minutes = np.full(len(quiet), HOP_S / 60)
        found[f"false_warnings_per_min_aiming_at_{aim}"] = resampling.ratio(
            begins, minutes, quiet["group"]
        )
    return found


def leads_ms(rows: pd.DataFrame) -> list[int]:
    return sorted(map(int, rows["lead_ms"].dropna().unique()))
