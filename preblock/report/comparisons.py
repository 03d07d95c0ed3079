"""Tables that compare models: with each other, with the baseline and with labels alone."""

from collections.abc import Iterator
from statistics import stdev

import numpy as np

from preblock.labels import HEADS
from preblock.metrics import estimate, label_baselines, summary, transfer
from preblock.metrics.added_value import added_value
from preblock.metrics.estimate import Estimate
from preblock.metrics.predictions import (
    by_clip_auc,
    pooled_auc,
    within_episode_auc,
    within_speaker_auc,
)
from preblock.report import published
from preblock.report.cohort import BASELINE, MIN_INFORMED_PAIRS, Cohort, Variant
from preblock.report.table import Row, Table, above_chance, listed

PREBLOCK = ("preblock", "preblock_score")
WORTHWHILE_GAIN = 0.02  # of AUC


def heads(cohort: Cohort) -> Iterator[Table]:
    for head in HEADS:
        rows, score = [], f"{head}_score"
        for variant in cohort.variants:
            values = [each.value for each in variant.by_seed(head, score)]
            found, several = variant.auc(head, score), len(values) > 1
            rows.append(
                {
                    "model": variant.name,
                    "seeds": len(values),
                    "AUC": found,
                    "deviation": stdev(values) if several else None,
                    "range": f"{min(values):.3f} to {max(values):.3f}" if several else None,
                    "first seed, resampling clips": Variant("", variant.runs[:1]).auc(
                        head, score, by_clip_auc
                    ),
                    "rows": found.rows,
                    "positive": found.positives,
                    "paper": cohort.published(published.TEST_AUC, variant.name, head),
                }
            )
        title = {
            "event": "Detection: the event head",
            "preblock": "Prediction: the preblock head, pooled",
        }
        finding = above_chance({row["model"]: row["AUC"] for row in rows})
        method = "Mean, deviation and range are over seeds."
        if head == "preblock":
            method += (
                " Knowing the speaker is enough to pass 0.5 here; the next table removes that."
            )
        yield Table(head, title[head], rows, finding, method)


def precursor(cohort: Cohort) -> Iterator[Table]:
    predictions, rows = cohort.predictions, list[Row]()
    has_speakers = predictions.pairs["speaker"].notna().all()
    nulls = label_baselines.within_episode_nulls(predictions.labels, predictions.pairs)
    models = [(each.name, each, "preblock_score", None) for each in cohort.variants]
    labels = [
        (f"labels only: {title}", cohort.labels_only, name, summary.chance(nulls[name]))
        for name, title in label_baselines.NAMES.items()
    ]
    for name, variant, score, chance in models + labels:
        speaker = variant.auc("preblock", score, within_speaker_auc) if has_speakers else None
        rows.append(
            {
                "model": name,
                "pooled": variant.auc("preblock", score),
                "within episode": variant.auc("preblock", score, within_episode_auc),
                "within speaker": speaker,
                "note": chance,
            }
        )
    unit = "speaker" if has_speakers else "episode"
    strictest = {row["model"]: row[f"within {unit}"] for row in rows[: len(models)]}
    within = rows[0]["within episode"]
    method = (
        f"Within episode, only pairs from one episode are compared: {within.groups} episodes "
        f"contribute, and the largest supplies {np.nan_to_num(within.largest_share):.0%} of the "
        "comparisons. A rate made from an episode's labels ranks its rows backwards, so its chance "
        "level comes from permuting labels within episodes."
    )
    yield Table(
        "precursor",
        "Is there a precursor?",
        rows,
        _precursor_finding(cohort, strictest, unit),
        method,
    )


def _precursor_finding(cohort: Cohort, within: dict[str, Estimate], unit: str) -> str:
    if not any(each.has_interval for each in within.values()):
        return f"No precursor is shown: too few episodes contribute for a within-{unit} interval."
    if not (above := [name for name, each in within.items() if each.above(0.5)]):
        return f"No precursor is shown: no model's within-{unit} interval lies above 0.5."
    claim = f"The within-{unit} interval lies above 0.5 for {listed(above)}"
    if cohort.tags["pairing"] == "paper":
        return (
            f"{claim}, but these targets may overlap or precede the input, so it is no prediction."
        )
    if unit == "episode":
        return f"{claim}; a precursor would do that, and so would telling host from guest."
    return f"{claim}, which supports a precursor."


def ablations(cohort: Cohort) -> Iterator[Table]:
    baseline, rows = cohort.reference, []
    if baseline.runs[0].tags["experiment"] != BASELINE:
        return
    for variant in cohort.variants[1:]:
        ours, theirs = _on_shared_seeds(variant, baseline)
        gain = ours.auc(*PREBLOCK) - theirs.auc(*PREBLOCK)
        rows.append(
            {
                "model": variant.name,
                "preblock gain": gain,
                "within-episode gain": ours.auc(*PREBLOCK, within_episode_auc)
                - theirs.auc(*PREBLOCK, within_episode_auc),
                "event gain": ours.auc("event", "event_score") - theirs.auc("event", "event_score"),
                "informed pairs": variant.informed_pairs,
                "verdict": verdict(gain) if variant.testable else "not testable on this data",
                "paper (validation)": cohort.published(published.ABLATIONS, variant.name),
            }
        )
    verdicts: dict[str, list[str]] = {}
    for row in rows:
        verdicts.setdefault(row["verdict"], []).append(row["model"])
    finding = "; ".join(f"{listed(names)}: {outcome}" for outcome, names in verdicts.items()) + "."
    method = (
        f"Each gain is the paired difference in AUC from {baseline.name}, on the same resamples. "
        f'"Did not help" means that the interval rules out a gain of {WORTHWHILE_GAIN}. Informed '
        "pairs are the training pairs that had the target's audio or a full history; with under "
        f"{MIN_INFORMED_PAIRS} an ablation is not testable."
    )
    if rows:
        yield Table("ablations", "Does anything beat the baseline?", rows, finding, method)


def verdict(gain: Estimate) -> str:
    if gain.above(0):
        return "helped"
    if gain.below(0):
        return "did worse"
    return "did not help" if gain.below(WORTHWHILE_GAIN) else "too few rows to tell"


def _on_shared_seeds(one: Variant, other: Variant) -> tuple[Variant, Variant]:
    """Both with the seeds that they have in common, if there are any."""
    seeds = [{run.tags["seed"] for run in each.runs} for each in (one, other)]
    if seeds[0] == seeds[1] or not (shared := seeds[0] & seeds[1]):
        return one, other
    first, second = (
        Variant(each.name, [run for run in each.runs if run.tags["seed"] in shared])
        for each in (one, other)
    )
    return first, second


def beyond_the_rate(cohort: Cohort) -> Iterator[Table]:
    rows: list[Row] = []
    for variant in cohort.variants:
        seeds = [added_value(run.predictions) for run in variant.runs]
        rows.append(
            {
                "model": variant.name,
                "rate alone": cohort.labels_only.auc("preblock", "running_rate", pooled_auc),
                "rate and audio": estimate.mean([each.combined for each in seeds]),
                "pooled gain": estimate.mean([each.pooled_gain for each in seeds]),
                "within-episode gain": estimate.mean([each.within_episode_gain for each in seeds]),
            }
        )
    adding = [row["model"] for row in rows if row["pooled gain"].above(0)]
    finding = (
        f"The pooled gain's interval lies above zero for {listed(adding)}."
        if adding
        else "No model's audio is shown to add to the speaker's running rate."
    )
    method = (
        "Rate and audio are combined by a logistic regression fitted on validation. A gain is the "
        "paired difference from the same combination with audio scores permuted within episodes."
    )
    yield Table("beyond_rate", "What the audio adds to the running rate", rows, finding, method)


def cross_corpus(cohort: Cohort) -> Iterator[Table]:
    rows: list[Row] = [
        {
            "run": run.name,
            "corpus": f"{corpus}: {result.cohort}"
            + " (simulated)" * bool(table["simulated"].any()),
            "score": result.title,
            "AUC": result.by_speaker,
            "resampling utterances": result.by_utterance,
            "rows": result.by_speaker.rows,
            "positive": result.by_speaker.positives,
            "speakers": result.by_speaker.groups,
            "paper": published.CROSS_CORPUS.get(result.cohort, {}).get(result.key),
        }
        for run in cohort.runs
        for corpus, table in run.evaluations.items()
        for result in transfer.results(table)
    ]
    if rows:
        finding = above_chance(
            {f"{row['score']} ({row['run']}, {row['corpus']})": row["AUC"] for row in rows}
        )
        method = (
            "Whole utterances, with no fine-tuning; intervals resample speakers. Longer utterances "
            "hold more disfluencies, so a head must beat length alone to have shown anything."
        )
        yield Table("cross_corpus", "On other corpora", rows, finding, method)
