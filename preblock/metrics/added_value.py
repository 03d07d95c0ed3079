"""What the audio adds to the speaker's running rate."""

import numpy as np
import pandas as pd
from scipy.special import logit

from preblock.metrics import estimate, resampling
from preblock.metrics.calibration import fit_logistic
from preblock.metrics.estimate import Figures
from preblock.metrics.predictions import WITHIN, Predictions, pooled_auc, strata

PERMUTATIONS = 10


def added_value(predictions: Predictions) -> Figures:
    """Rate and audio, weighted on validation, less the same with the audio's scores permuted.

    They are permuted within an episode's speaker. That keeps what the audio says about who speaks,
    and removes what it says about when.
    """
    pairs, val = predictions.pairs, predictions.val.dropna(subset="preblock")
    weights = {
        fold: fit_logistic(rows["preblock"], _features(rows)) for fold, rows in val.groupby("fold")
    }
    slopes = np.array([weights[fold][0] for fold in pairs["fold"]])
    intercepts = np.array([weights[fold][1] for fold in pairs["fold"]])
    rate, audio = (slopes * _features(pairs)).T
    rows = pairs[["preblock", "episode", "speaker", "target_speaker", "group"]]
    measures = {"pooled": pooled_auc} | {f"within-{unit}": each for unit, each in WITHIN.items()}

    def aucs(audio: np.ndarray) -> Figures:
        scored = rows.assign(both=intercepts + rate + audio)
        return {name: measure(scored, "preblock", "both") for name, measure in measures.items()}

    stratum, rng = strata(pairs, "speaker").to_numpy(), np.random.default_rng(resampling.SEED)
    nulls = [aucs(resampling.permute_within(audio, stratum, rng)) for _ in range(PERMUTATIONS)]
    real, null = aucs(audio), estimate.means(nulls)
    return {"rate and audio": real["pooled"]} | {
        f"{name} gain": each - null[name] for name, each in real.items() if each.rows
    }


def _features(rows: pd.DataFrame) -> np.ndarray:
    return np.column_stack(
        [logit(rows["running_rate"].clip(1e-6, 1 - 1e-6)), rows["preblock_logit"]]
    )
