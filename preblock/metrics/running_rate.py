"""`preblock_with_rate`: the audio's score, joined with the speaker's recent rate of events.

The rate is a mean of the detector's past scores that forgets with time, drawn toward a prior.
"""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from preblock.audio import SAMPLE_RATE_HZ
from preblock.metrics.calibration import fit_logistic

HALF_LIVES_S = (15, 30, 60, 120, 300, 600, 1800, 3600)
PRIOR_WINDOWS = (2, 5, 10, 20)

Rule = dict[str, float]


def choose_memory(clips: pd.DataFrame) -> Rule:
    """How fast to forget, and how firm a prior: what best predicts these episodes' own labels."""
    pairs, prior_rate = clips["preblock"].notna().to_numpy(), clips["event"].mean()
    upcoming, losses = clips["preblock"].to_numpy()[pairs] == 1, {}
    sums = {each: _past_sums(clips, clips["event"], each)[:, pairs] for each in HALF_LIVES_S}
    for half_life_s, prior in product(HALF_LIVES_S, PRIOR_WINDOWS):
        rate = _rate(sums[half_life_s], prior, prior_rate)
        losses[half_life_s, prior] = -np.log(np.where(upcoming, rate, 1 - rate)).sum()
    half_life_s, prior = min(losses, key=losses.__getitem__)
    return {"half_life_s": half_life_s, "prior_windows": prior}


def fit(memory: Rule, held_out: pd.DataFrame) -> Rule:
    """Weigh rate and audio on calibrated rows that the model did not train on."""
    rule = memory | {"prior_rate": float(held_out["event"].mean())}
    (rate, audio), intercept = fit_logistic(held_out["preblock"], _logits(rule, held_out))
    return rule | {"rate_slope": rate, "audio_slope": audio, "intercept": intercept}


def scored(rule: Rule, table: pd.DataFrame) -> pd.DataFrame:
    logits = _logits(rule, table)
    both = logits @ [rule["rate_slope"], rule["audio_slope"]] + rule["intercept"]
    return table.assign(detector_rate=expit(logits[:, 0]), preblock_with_rate_score=expit(both))


def _logits(rule: Rule, table: pd.DataFrame) -> np.ndarray:
    sums = _past_sums(table, table["event_score"], rule["half_life_s"])
    rate = _rate(sums, rule["prior_windows"], rule["prior_rate"])
    return np.column_stack([logit(rate), table["preblock_logit"]])


def _rate(sums: np.ndarray, prior_windows: float, prior_rate: float) -> np.ndarray:
    return (sums[0] + prior_windows * prior_rate) / (sums[1] + prior_windows)


def _past_sums(rows: pd.DataFrame, values: pd.Series, half_life_s: float) -> np.ndarray:
    """(2, rows): the faded sum of the values up to each row's end, and of their weights.

    Under the paper's rule a target can lie in the past, and what follows its start is left out.
    """
    age = np.log(2) / (half_life_s * SAMPLE_RATE_HZ)
    ends = rows["stop"].to_numpy() * age
    limits = np.fmin(ends, rows["target_start"].to_numpy() * age)
    with np.errstate(divide="ignore"):
        terms = np.log([values.to_numpy(float), np.ones(len(rows))]) + ends
    sums = np.zeros((2, len(rows)))
    for members in rows.groupby("episode").indices.values():
        order = members[np.argsort(ends[members])]
        running = np.logaddexp.accumulate(np.insert(terms[:, order], 0, -np.inf, 1), axis=1)
        past = np.searchsorted(ends[order], limits[members], "right")
        sums[:, members] = np.exp(running[:, past] - ends[members])
    return sums
