"""The figures that every run logs and prints."""

from dataclasses import dataclass

import numpy as np

from preblock.labels import HEADS, TYPES, UPCOMING
from preblock.metrics import calibration, label_baselines
from preblock.metrics.estimate import UNDEFINED, Estimate
from preblock.metrics.predictions import (
    Predictions,
    by_clip_auc,
    pooled_auc,
    within_episode_auc,
    within_speaker_auc,
)

HEADER = ("", "AUC [95% interval]", "rows", "positive", "episodes", "note")
WITH_RATE = (
    ("detector_rate", "detector_rate", "detector's running rate"),
    ("preblock_with_rate", "preblock_with_rate_score", "preblock with that rate"),
)


@dataclass(frozen=True)
class Line:
    key: str
    title: str
    estimate: Estimate
    note: str = ""

    def cells(self) -> list[object]:
        each = self.estimate
        episodes = "" if self.key.endswith("by_clip") else each.groups
        return [self.title, each, f"{each.rows:,}", f"{each.positives:,}", episodes, self.note]


def lines(predictions: Predictions) -> list[Line]:
    """Intervals resample episodes; the paper's, which resample clips, are in the notes."""
    test, pairs, found = predictions.test, predictions.pairs, []
    for head in HEADS:
        by_clip = by_clip_auc(test, head, f"{head}_score")
        found += [
            Line(f"{head}_auc", head, pooled_auc(test, head, f"{head}_score")),
            Line(f"{head}_auc_by_clip", "  resampling clips", by_clip),
        ]
    for name, within in (("episode", within_episode_auc), ("speaker", within_speaker_auc)):
        estimate = within(pairs, "preblock", "preblock_score")
        note = f"largest is {estimate.largest_share:.0%} of it" if estimate.groups else ""
        found.append(Line(f"preblock_auc_within_{name}", f"  within {name}", estimate, note))
    if "detector_rate" in test:
        for key, score, title in WITH_RATE:
            found += [
                Line(f"{key}_auc", title, pooled_auc(pairs, "preblock", score)),
                Line(
                    f"{key}_auc_within_episode",
                    "  within episode",
                    within_episode_auc(pairs, "preblock", score),
                ),
            ]
    found += [
        Line(f"{name}_auc", name, pooled_auc(test, name, f"{name}_score"))
        for name in TYPES
        if f"{name}_score" in test
    ]
    nulls = label_baselines.within_episode_nulls(predictions.labels, pairs)
    for name, title in label_baselines.NAMES.items():
        estimate = within_episode_auc(pairs, "preblock", name)
        found += [
            Line(f"{name}_auc", title, pooled_auc(pairs, "preblock", name), "labels only"),
            Line(f"{name}_auc_within_episode", "  within episode", estimate, chance(nulls[name])),
        ]
    return found


def chance(null: np.ndarray) -> str:
    if not len(null):
        return f"chance is {UNDEFINED}"
    low, high = np.percentile(null, [2.5, 97.5])
    return f"chance is {low:.2f} to {high:.2f}"


def metrics(predictions: Predictions, summary: list[Line]) -> dict[str, float]:
    """The same keys for every run; an undefined figure is NaN.

    MLflow lists keys by name, so only the models' AUCs are under `test/`, where they come first.
    """
    test, found = predictions.test, dict[str, float]()
    for line in summary:
        is_detail = line.key.endswith("by_clip") or line.key.startswith(
            (*label_baselines.NAMES, "detector", *TYPES)
        )
        found |= line.estimate.metrics("test_detail" if is_detail else "test", line.key)
    for upcoming in UPCOMING:
        key = upcoming.replace("preblock", "test/preblock_auc")
        found[key] = pooled_auc(test, upcoming, "preblock_score").value
    for head in HEADS:
        known = test[test[head].notna()]
        labels, scores, groups = known[head], known[f"{head}_score"], known["group"]
        found |= {
            f"test_detail/{head}_ece": calibration.calibration_error(labels, scores, groups).value,
            f"test_detail/{head}_brier": calibration.brier_score(labels, scores, groups).value,
            f"test_detail/{head}_rows": len(known),
            f"test_detail/{head}_positives": labels.sum(),
        }
    return found
