"""From logits to probabilities and thresholds, and how well probabilities hold."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_curve

from preblock.evaluation import resampling
from preblock.evaluation.estimate import Estimate

MIN_SLOPE = 1e-3
ECE_BINS = 15
FALSE_ALARM_RATES = {"on": 0.1, "off": 0.2}


def fit_platt(labels: pd.Series, logits: pd.Series) -> dict[str, float]:
    """Platt scaling, with his smoothed targets, which keep a separable fit finite.

    The slope stays positive: on few rows a free one can turn the model's ranking upside down.
    """
    positive, values = labels.dropna().to_numpy() == 1, logits[labels.notna()].to_numpy(float)
    targets = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
    centre, spread = values.mean(), values.std() or 1.0
    design = np.column_stack([(values - centre) / spread, np.ones(len(values))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = design @ weights
        return (np.logaddexp(0, scaled) - targets * scaled).sum(), (
            expit(scaled) - targets
        ) @ design

    bounds = [(MIN_SLOPE, None), (None, None)]
    slope, intercept = minimize(loss, [1.0, 0.0], jac=True, bounds=bounds, tol=1e-12).x
    return {"slope": float(slope / spread), "intercept": float(intercept - slope * centre / spread)}


def apply_platt(logits: pd.Series, platt: dict[str, float]) -> pd.Series:
    return expit(platt["slope"] * logits.astype(float) + platt["intercept"])


def event_thresholds(labels: pd.Series, scores: pd.Series) -> dict[str, float]:
    """Scores that a tenth ("on") and a fifth ("off") of the negative rows pass."""
    negatives = scores[labels == 0]
    return {name: float(negatives.quantile(1 - rate)) for name, rate in FALSE_ALARM_RATES.items()}


def youden_threshold(labels: pd.Series, scores: pd.Series) -> float:
    """The score at or above which catch rate minus false-alarm rate is greatest."""
    false_alarms, catches, thresholds = roc_curve(labels, scores)
    return float(thresholds[np.argmax(catches - false_alarms)])


def reliability(labels: pd.Series, scores: pd.Series) -> pd.DataFrame:
    """For each occupied bin of equal width: its rows, mean score and share of positives."""
    table = pd.DataFrame({"score": scores, "observed": labels}).groupby(_bins(scores))
    return table.mean().assign(rows=table.size())


def calibration_error(labels: pd.Series, scores: pd.Series, groups: pd.Series) -> Estimate:
    """ECE: over the bins, the mean distance between score and observed share."""
    group = resampling.codes(groups)
    excess = np.zeros((group.max() + 1, ECE_BINS))
    np.add.at(excess, (group, _bins(scores)), scores - labels)
    draws = np.abs(resampling.totals(excess)).sum(axis=1) / resampling.totals(np.bincount(group))
    value = np.abs(excess.sum(axis=0)).sum() / len(labels)
    return Estimate(float(value), len(labels), int(labels.sum()), len(excess), draws=draws)


def brier_score(labels: pd.Series, scores: pd.Series, groups: pd.Series) -> Estimate:
    return resampling.average((scores - labels) ** 2, groups)


def _bins(scores: pd.Series) -> np.ndarray:
    return np.minimum(scores.to_numpy() * ECE_BINS, ECE_BINS - 1).astype(int)
