"""Predictions that use an episode's labels and no audio."""

import numpy as np
import pandas as pd

from preblock.metrics import auc, resampling

PRIOR_CLIPS = 5
PERMUTATIONS = 200
NAMES = {
    "episode_rate": "episode's event rate",
    "running_rate": "running event rate",
    "input_label": "input's own label",
}


class Timeline:
    """Sums of an episode's labels before, and apart from, each pair's target."""

    def __init__(self, clips: pd.DataFrame, pairs: pd.DataFrame) -> None:
        episodes = pd.Index(clips["episode"].unique())
        stride = int(clips["stop"].max()) + 2  # lays the episodes end to end
        self.episode = episodes.get_indexer(clips["episode"])
        self.pair_episode = episodes.get_indexer(pairs["episode"])
        starts, stops = (
            self.episode * stride + clips[edge].to_numpy() for edge in ("start", "stop")
        )
        self._by_start, self._by_stop = np.argsort(starts), np.argsort(stops)
        starts, stops, zero = np.sort(starts), np.sort(stops), self.pair_episode * stride
        target_start, target_stop = (
            zero + pairs[f"target_{edge}"].to_numpy(int) for edge in ("start", "stop")
        )
        self._first = np.searchsorted(stops, zero)
        self._end = np.searchsorted(stops, zero + stride)
        self._before_target = np.searchsorted(stops, target_start, "right")
        self._after_target = np.searchsorted(starts, target_stop)
        # Under the paper's rule a target can lie in the past, and must still not be counted.
        up_to_input = np.searchsorted(stops, zero + pairs["stop"].to_numpy(), "right")
        self._past = np.minimum(up_to_input, self._before_target)

    def scores(self, event: np.ndarray, prior_rate: float | np.ndarray) -> dict[str, np.ndarray]:
        past, apart = self._sums(event)
        past_clips, apart_clips = self._sums(np.ones(len(event)))
        return {
            "episode_rate": np.where(
                apart_clips > 0, apart / np.maximum(apart_clips, 1), prior_rate
            ),
            "running_rate": (past + PRIOR_CLIPS * prior_rate) / (past_clips + PRIOR_CLIPS),
        }

    def _sums(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ended, begun = (
            np.append(0, values[order].cumsum()) for order in (self._by_stop, self._by_start)
        )
        before = ended[self._before_target] - ended[self._first]
        after = begun[self._end] - begun[self._after_target]
        return ended[self._past] - ended[self._first], before + after


def scores(clips: pd.DataFrame, rows: pd.DataFrame, prior_rate: float) -> pd.DataFrame:
    """The baselines' scores for those of `rows` that have a target."""
    pairs = rows[rows["preblock"].notna()]
    rates = Timeline(clips, pairs).scores(clips["event"].to_numpy(), prior_rate)
    return pd.DataFrame(rates, pairs.index).assign(
        input_label=pairs["event"], prior_rate=prior_rate
    )


def within_episode_nulls(clips: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each baseline's within-episode AUCs when labels are permuted within episodes.

    A rate made from an episode's labels ranks its rows backwards, so 0.5 is not its chance level.
    """
    clips = clips[clips["episode"].isin(pairs["episode"])]
    timeline, rng = Timeline(clips, pairs), np.random.default_rng(resampling.SEED)
    source, target = (clips.index.get_indexer(pairs[column]) for column in ("row", "target"))
    event = clips["event"].to_numpy()
    nulls: dict[str, list[float]] = {name: [] for name in NAMES}
    for _ in range(PERMUTATIONS):
        permuted = resampling.permute_within(event, timeline.episode, rng)
        rates = timeline.scores(permuted, pairs["prior_rate"].to_numpy())
        for name, score in (rates | {"input_label": permuted[source]}).items():
            wins, comparisons = auc.wins_within(permuted[target] == 1, score, timeline.pair_episode)
            if comparisons.any():
                nulls[name].append(wins.sum() / comparisons.sum())
    return {name: np.array(values) for name, values in nulls.items()}
