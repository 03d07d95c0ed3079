"""Tables about models with a head for each type: detection, robustness and the running rate."""

from collections.abc import Iterator

import pandas as pd

from preblock.labels import TYPES
from preblock.metrics import calibration, estimate, resampling
from preblock.metrics.predictions import within_episode_auc
from preblock.report.cohort import Cohort, RunRecord
from preblock.report.table import Row, Table, above_chance, listed

MICROPHONES = {
    "gain": "gain of -20 dB",
    "telephone": "telephone band",
    "opus": "Opus at 16 kbit/s",
    "noise": "noise at 20 dB SNR",
}
TOLERATED_DROP = 0.03  # of AUC


def by_head(cohort: Cohort) -> Iterator[Table]:
    rows: list[Row] = []
    for variant in cohort.variants:
        heads = [head for head in TYPES if variant.has(f"{head}_score")]
        for head in ("event", *heads) if heads else ():
            found = variant.auc(head, f"{head}_score")
            seeds = [_at_threshold(run, head) for run in variant.runs]
            rows.append(
                {"model": variant.name, "head": head, "positive": found.positives, "AUC": found}
                | {name: estimate.mean([each[name] for each in seeds]) for name in seeds[0]}
            )
    if rows:
        finding = above_chance({f"{row['model']} {row['head']}": row["AUC"] for row in rows})
        method = (
            f"F1 is at the score that {calibration.FALSE_ALARM_RATE:.0%} of each fold's negative "
            f"validation clips pass. ECE uses {calibration.ECE_BINS} bins."
        )
        yield Table("by_head", "Detection by type", rows, finding, method)


def _at_threshold(run: RunRecord, head: str) -> dict[str, estimate.Estimate]:
    test, score = run.predictions.test.dropna(subset=head), f"{head}_score"
    thresholds = {
        fold: calibration.event_thresholds(rows[head], rows[score])["on"]
        for fold, rows in run.predictions.val.groupby("fold")
    }
    marked = (test[score] >= test["fold"].map(thresholds)).astype(float)
    # F1 is the share of hits among the marks and the positives, taken together.
    hits = pd.concat([test[head].where(marked == 1), marked.where(test[head] == 1)])
    return {
        "F1": resampling.average(hits, pd.concat([test["group"]] * 2)),
        "ECE": calibration.calibration_error(test[head], test[score], test["group"]),
    }


def robustness(cohort: Cohort) -> Iterator[Table]:
    rows: list[Row] = []
    for variant in cohort.variants:
        for change, title in MICROPHONES.items():
            if variant.has(score := f"event_score_{change}"):
                clean = variant.auc("event", "event_score", where=f"{score}.notna()")
                changed = variant.auc("event", score)
                rows.append(
                    {
                        "model": variant.name,
                        "through": title,
                        "clips": clean.rows,
                        "clean": clean,
                        "changed": changed,
                        "change": changed - clean,
                    }
                )
    if rows:
        doubts = [
            f"{row['model']} ({row['through']})"
            for row in rows
            if not row["change"].above(-TOLERATED_DROP)
        ]
        finding = f"The intervals rule out a drop of {TOLERATED_DROP}" + (
            f" except for {listed(doubts)}." if doubts else " in every row."
        )
        method = "Event AUC on the same test clips before and after the change, as a pair."
        yield Table("robustness", "Through worse microphones", rows, finding, method)


def with_rate(cohort: Cohort) -> Iterator[Table]:
    scores = {
        "audio alone": "preblock_score",
        "rate alone": "detector_rate",
        "both": "preblock_with_rate_score",
    }
    rows: list[Row] = [
        {
            "model": variant.name,
            "score": title,
            "pairs": len(cohort.predictions.pairs),
            "pooled": variant.auc("preblock", score),
            "within episode": variant.auc("preblock", score, within_episode_auc),
        }
        for variant in cohort.variants
        if variant.has("detector_rate")
        for title, score in scores.items()
    ]
    if rows:
        pooled = {f"{row['score']} ({row['model']})": row["pooled"] for row in rows}
        method = (
            "The rate comes from the detector's scores on the episode's earlier clips that have "
            "audio. A rate tends to rank its own episode's rows backwards, so within episode its "
            "chance level is under 0.5."
        )
        finding = above_chance(pooled, "The pooled interval")
        yield Table("with_rate", "Prediction with the detector's own rate", rows, finding, method)
