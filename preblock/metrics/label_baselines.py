"""Predictions that use the corpus's labels and no audio. None counts the target's own label."""

import numpy as np
import pandas as pd

from preblock.metrics import auc, resampling
from preblock.metrics.estimate import UNDEFINED
from preblock.metrics.predictions import Predictions, of_one_speaker

PRIOR_CLIPS = 5
PERMUTATIONS = 200
NAMES = {
    "episode_rate": "episode's event rate",
    "speaker_rate": "speaker's event rate",
    "running_rate": "running event rate",
    "input_label": "input's own label",
}


class Timeline:
    """Sums over the clips that share a line with a pair's input, such as its episode."""

    def __init__(self, clips: pd.DataFrame, pairs: pd.DataFrame, line: pd.Series) -> None:
        stride = int(clips["stop"].max()) + 2  # lays the lines end to end
        starts, stops = ((line * stride + clips[edge]).to_numpy() for edge in ("start", "stop"))
        self._by_start, self._by_stop = np.argsort(starts), np.argsort(stops)
        starts, stops, zero = np.sort(starts), np.sort(stops), line[pairs.index].to_numpy() * stride
        target_start, target_stop = (
            zero + pairs[f"target_{edge}"].to_numpy(int) for edge in ("start", "stop")
        )
        self._first = np.searchsorted(stops, zero)
        self._before_target = np.searchsorted(stops, target_start, "right")
        self._after_target = np.searchsorted(starts, target_stop)
        self._end = np.searchsorted(stops, zero + stride)
        # Under the paper's rule a target can lie in the past, and must still not be counted.
        up_to_input = np.searchsorted(stops, zero + pairs["stop"].to_numpy(), "right")
        self._past = np.minimum(up_to_input, self._before_target)

    def sums(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of the clips that are past, of those that overlap the target, and of all on the line."""
        ended, begun = (
            np.append(0, values[order].cumsum()) for order in (self._by_stop, self._by_start)
        )
        overlapping = begun[self._after_target] - ended[self._before_target]
        past, whole = (ended[end] - ended[self._first] for end in (self._past, self._end))
        return past, overlapping, whole


class Baselines:
    """The pairs are indexed by their input's row. A clip with no speaker takes its episode's."""

    def __init__(self, clips: pd.DataFrame, pairs: pd.DataFrame) -> None:
        self._source = clips.index.get_indexer(pairs.index)
        self._speaker = resampling.codes(clips["speaker"].fillna(clips["episode"]))
        self._episode, self._voice = (
            Timeline(clips, pairs, _strata(clips, unit)) for unit in ("episode", "speaker")
        )
        self._counts = self._sums(np.ones(len(clips)))

    def scores(self, event: np.ndarray, prior_rate: float | np.ndarray) -> dict[str, np.ndarray]:
        sums, counts = self._sums(event), self._counts
        episode, speaker = np.where(counts[1:], sums[1:] / counts[1:].clip(1), prior_rate)
        running = (sums[0] + PRIOR_CLIPS * prior_rate) / (counts[0] + PRIOR_CLIPS)
        return dict(zip(NAMES, (episode, speaker, running, event[self._source]), strict=True))

    def _sums(self, values: np.ndarray) -> np.ndarray:
        past, overlapping, episode = self._episode.sums(values)
        speaker = np.bincount(self._speaker, values)[self._speaker[self._source]]
        return np.array([past, episode - overlapping, speaker - self._voice.sums(values)[1]])


def scores(clips: pd.DataFrame, rows: pd.DataFrame, prior_rate: float) -> pd.DataFrame:
    """The baselines' scores for those of `rows` that have a target."""
    pairs = rows[rows["preblock"].notna()]
    found = Baselines(clips, pairs).scores(clips["event"].to_numpy(float), prior_rate)
    table = pd.DataFrame(found, pairs.index).assign(prior_rate=prior_rate)
    return table if clips["speaker"].notna().any() else table.drop(columns="speaker_rate")


def nulls(clips: pd.DataFrame, pairs: pd.DataFrame, unit: str) -> pd.DataFrame:
    """Each baseline's AUCs within episode or speaker, when labels are permuted there.

    A rate made from an episode's labels ranks its rows backwards, so 0.5 is not its chance level.
    """
    pairs = (of_one_speaker(pairs) if unit == "speaker" else pairs).set_index("row")
    baselines, rng = Baselines(clips, pairs), np.random.default_rng(resampling.SEED)
    tested = clips["episode"].isin(pairs["episode"]).to_numpy()
    strata, target = _strata(clips[tested], unit), clips.index.get_indexer(pairs["target"])
    of_clip, of_pair = strata.to_numpy(), strata[pairs.index].to_numpy()
    event = clips["event"].to_numpy(float)
    permuted, found = event.copy(), []
    for _ in range(PERMUTATIONS if len(pairs) else 0):
        permuted[tested] = resampling.permute_within(event[tested], of_clip, rng)
        rates = baselines.scores(permuted, pairs["prior_rate"].to_numpy()).values()
        wins, comparisons = np.sum(
            [auc.wins_within(permuted[target] == 1, each, of_pair) for each in rates], axis=2
        ).T
        found += [wins / comparisons] if comparisons.all() else []
    return pd.DataFrame(found, columns=list(NAMES))


def chance(predictions: Predictions, unit: str) -> dict[str, str]:
    """For each baseline, where 95% of those AUCs lie."""
    return {
        name: "{:.2f} to {:.2f}".format(*null.quantile([0.025, 0.975])) if len(null) else UNDEFINED
        for name, null in nulls(predictions.labels, predictions.pairs, unit).items()
    }


def _strata(clips: pd.DataFrame, unit: str) -> pd.Series:
    """A number for each episode, or for each speaker in each episode."""
    return clips.groupby(sorted({"episode", unit}), sort=False, dropna=False).ngroup()
