"""Our bootstrap beside a loop over scikit-learn, on the same resamples."""

import time
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from preblock.metrics import auc, resampling

TITLE = f"{resampling.RESAMPLES:,} bootstrap resamples of an AUC"
CASES = ((993, 36), (4227, 58))  # rows and episodes: the paper's test split, and 15% of SEP-28k


def measure(model: str | None) -> list[dict[str, Any]]:
    rng, results = np.random.default_rng(0), []
    for rows, episodes in CASES:
        labels = rng.random(rows) < 0.3
        scores = rng.normal(0.3 * labels).round(3)  # with ties
        for unit, groups in (("clips", np.arange(rows)), ("episodes", np.arange(rows) % episodes)):
            start_s = time.perf_counter()
            ours = auc.pooled(labels, scores, groups).draws
            middle_s = time.perf_counter()
            theirs = scikit_learn_draws(labels, scores, groups)
            ours_s, theirs_s = middle_s - start_s, time.perf_counter() - middle_s
            results.append(
                {
                    "rows": rows,
                    "resampling": unit,
                    "preblock_s": ours_s,
                    "scikit_learn_s": theirs_s,
                    "ratio": theirs_s / ours_s,
                    "largest_difference": float(np.abs(ours - theirs).max()),
                }
            )
    return results


def scikit_learn_draws(labels: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    draws, count = [], groups.max() + 1
    for some in resampling.members(count):
        for members in some:
            rows = np.repeat(np.arange(len(labels)), np.bincount(members, minlength=count)[groups])
            draws.append(roc_auc_score(labels[rows], scores[rows]))
    return np.array(draws)
