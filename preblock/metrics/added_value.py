"""What the audio adds to the speaker's running rate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from preblock.metrics import estimate, resampling
from preblock.metrics.calibration import fit_logistic
from preblock.metrics.estimate import Estimate
from preblock.metrics.predictions import Predictions, pooled_auc, within_episode_auc

PERMUTATIONS = 10


@dataclass(frozen=True)
class AddedValue:
    combined: Estimate  # pooled AUC of rate and audio together
    pooled_gain: Estimate
    within_episode_gain: Estimate


def added_value(predictions: Predictions) -> AddedValue:
    """Rate and audio, weighted on validation, less the same with audio permuted within episodes.

    Permuting keeps what the audio says about the speaker, and removes what it says about when.
    """
    pairs, val = predictions.pairs, predictions.val.dropna(subset="preblock")
    weights = {
        fold: fit_logistic(rows["preblock"], _features(rows)) for fold, rows in val.groupby("fold")
    }
    slopes = np.array([weights[fold][0] for fold in pairs["fold"]])
    intercepts = np.array([weights[fold][1] for fold in pairs["fold"]])
    rate, audio = (slopes * _features(pairs)).T
    rows = pairs[["preblock", "episode", "group"]]

    def aucs(audio: np.ndarray) -> tuple[Estimate, Estimate]:
        scored = rows.assign(both=intercepts + rate + audio)
        return pooled_auc(scored, "preblock", "both"), within_episode_auc(
            scored, "preblock", "both"
        )

    episode, rng = resampling.codes(pairs["episode"]), np.random.default_rng(resampling.SEED)
    nulls = [aucs(resampling.permute_within(audio, episode, rng)) for _ in range(PERMUTATIONS)]
    pooled, within = aucs(audio)
    pooled_null, within_null = map(estimate.mean, zip(*nulls, strict=True))
    return AddedValue(pooled, pooled - pooled_null, within - within_null)


def _features(rows: pd.DataFrame) -> np.ndarray:
    return np.column_stack(
        [logit(rows["running_rate"].clip(1e-6, 1 - 1e-6)), rows["preblock_logit"]]
    )
