"""F1 and recall of yes-or-no labels: by flag for the taggers, and by type for the layer SVMs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from preblock.labels import FLAGS
from preblock.metrics import resampling
from preblock.metrics.estimate import Estimate, Figures

AVERAGES = ("unweighted", "weighted")
RULES = "rules"


def f1(labels: pd.Series, predicted: pd.Series, groups: pd.Series) -> Estimate:
    found = resampling.ratio(2.0 * (labels & predicted), 1.0 * labels + predicted, groups)
    return replace(found, positives=int(labels.sum()))


def figures(rows: pd.DataFrame, unit: str) -> Figures:
    """The model's flags are its scores from 0.5 up."""
    found = _figures(rows, {flag: rows[f"{flag}_score"] >= 0.5 for flag in FLAGS}, unit)
    if f"fp_{RULES}" in rows:
        found |= _figures(
            rows, {flag: rows[f"{flag}_{RULES}"] for flag in FLAGS}, f"{RULES}_{unit}"
        )
    return found


def type_figures(rows: pd.DataFrame) -> Figures:
    """At the layer that validation chose."""
    return {
        f"{name}_f1{suffix}": f1(own["label"] == present, own["predicted"] == present, own["group"])
        for name, own in rows[rows["chosen"]].groupby("type", sort=False)
        for suffix, present in (("", 1), ("_absent", 0))
    }


def _figures(rows: pd.DataFrame, predicted: dict[str, pd.Series], prefix: str) -> Figures:
    """A flag that no row carries has no figures, and is left out of the averages."""
    flags = [flag for flag in FLAGS if (rows[flag] == 1).any()]
    counts = pd.DataFrame(
        {
            (kind, flag): values
            for flag in flags
            for kind, values in {
                "hits": (rows[flag] == 1) & predicted[flag],
                "true": rows[flag] == 1,
                "called": rows[flag].notna() & predicted[flag],
            }.items()
        }
    )
    by_group = counts.groupby(rows["group"]).sum() if flags else counts
    found = {}
    for metric in ("recall", "f1"):
        for name in (*FLAGS, *AVERAGES):
            among = flags if name in AVERAGES else [each for each in flags if each == name]
            estimate = (
                _average(by_group, among, metric, name == "weighted") if among else Estimate()
            )
            found[f"{prefix}_{name}_{metric}"] = replace(estimate, rows=len(rows))
    return found


def _average(by_group: pd.DataFrame, flags: list[str], metric: str, weighted: bool) -> Estimate:
    def statistic(*totals: np.ndarray) -> np.ndarray:
        hits, true, called = np.split(np.array(totals), 3)
        values = hits / true if metric == "recall" else 2 * hits / (true + called)
        return (values * true).sum(axis=0) / true.sum(axis=0) if weighted else values.mean(axis=0)

    columns = np.column_stack([by_group[kind][flags] for kind in ("hits", "true", "called")])
    positives = by_group["true"][flags].to_numpy().sum()
    return resampling.from_totals(columns, by_group.index, statistic, positives)
