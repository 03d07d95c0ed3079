"""Tables about using the scores: thresholds and calibration."""

from collections.abc import Callable, Iterator

import pandas as pd
from scipy.special import expit
from sklearn.isotonic import IsotonicRegression

from preblock.labels import TYPES, UPCOMING
from preblock.metrics import calibration, estimate, resampling
from preblock.metrics.predictions import Predictions
from preblock.report import published
from preblock.report.cohort import Cohort
from preblock.report.table import Row, Table, listed


def catch_rates(cohort: Cohort) -> Iterator[Table]:
    seeds = [_by_fold(run.predictions, _warns) for run in cohort.reference.runs]
    warned, pairs = pd.concat(seeds, axis=1).mean(axis=1), cohort.predictions.pairs
    rows: list[Row] = []
    for name, label in zip(("any event", *TYPES), ("preblock", *UPCOMING), strict=True):
        caught, false_alarms = (
            resampling.average(warned.where(pairs[label] == value), pairs["group"])
            for value in (1, 0)
        )
        rows.append(
            {
                "upcoming": name,
                "positive": caught.rows,
                "caught": caught,
                "false alarms": false_alarms,
                "difference": caught - false_alarms,
                "paper": cohort.published(published.CATCH_RATES, name),
            }
        )
    better = [row["upcoming"] for row in rows if row["difference"].above(0)]
    finding = (
        f"Warnings come more often before {listed(better)} than before other pairs."
        if better
        else "Warnings are not shown to come more often before an event than before other pairs."
    )
    method = (
        f"The share of pairs on which {cohort.reference.name} warns, at the Youden threshold of "
        "each fold's validation pairs. False alarms are warnings on pairs without that type."
    )
    yield Table("catch_rates", "Catch rates", rows, finding, method)


def probabilities(predictions: Predictions) -> dict[str, pd.Series]:
    """The test pairs' preblock probabilities by method, each fitted on its fold's validation."""
    return {
        "raw": expit(predictions.pairs["preblock_logit"].astype(float)),
        "Platt": predictions.pairs["preblock_score"],
        "isotonic": _by_fold(predictions, _isotonic),
        "validation rate, no audio": _by_fold(predictions, lambda val, _: val["preblock"].mean()),
    }


def calibration_table(cohort: Cohort) -> Iterator[Table]:
    labels, groups = (cohort.predictions.pairs[name] for name in ("preblock", "group"))
    seeds = [probabilities(run.predictions) for run in cohort.reference.runs]
    measures = {"Brier": calibration.brier_score, "ECE": calibration.calibration_error}
    rows: list[Row] = []
    for method in seeds[0]:
        ours = {
            name: estimate.mean([measure(labels, scores[method], groups) for scores in seeds])
            for name, measure in measures.items()
        }
        brier, ece = cohort.published(published.CALIBRATION, method) or (None, None)
        rows.append({"method": method, **ours, "paper's Brier": brier, "paper's ECE": ece})
    gain = rows[-1]["Brier"] - rows[1]["Brier"]
    finding = (
        f"Platt-scaled scores {'have' if gain.above(0) else 'are not shown to have'} a lower Brier "
        f"score than a constant: the gain is {gain}."
    )
    method = (
        f"The preblock head of {cohort.reference.name} on {len(labels):,} pairs. ECE uses "
        f"{calibration.ECE_BINS} bins; few rows inflate it, and resampling inflates it again."
    )
    yield Table("calibration", "Calibration", rows, finding, method)


def _by_fold(
    predictions: Predictions, apply: Callable[[pd.DataFrame, pd.DataFrame], object]
) -> pd.Series:
    """A value for each test pair, from its fold's validation pairs."""
    val, values = predictions.val.dropna(subset="preblock"), pd.Series(0.0, predictions.pairs.index)
    for fold, rows in predictions.pairs.groupby("fold"):
        values[rows.index] = apply(val[val["fold"] == fold], rows)
    return values


def _warns(val: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
    threshold = calibration.youden_threshold(val["preblock"], val["preblock_score"])
    return (test["preblock_score"] >= threshold).astype(float)


def _isotonic(val: pd.DataFrame, test: pd.DataFrame) -> object:
    fit = IsotonicRegression(out_of_bounds="clip").fit(val["preblock_logit"], val["preblock"])
    return fit.predict(test["preblock_logit"]).astype(float)
