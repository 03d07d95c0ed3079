import numpy as np
import pandas as pd
import pytest
from helpers import clips_of
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.calibration import _sigmoid_calibration
from sklearn.metrics import brier_score_loss, roc_auc_score

from preblock.bench.bootstrap import scikit_learn_draws
from preblock.data import pairing
from preblock.metrics import auc, calibration, label_baselines, resampling

ROWS = st.lists(
    st.tuples(st.booleans(), st.integers(0, 5), st.integers(0, 3)), min_size=2, max_size=40
)


@given(ROWS)
def test_auc_equals_scikit_learn(rows):
    labels, scores, groups = np.transpose(rows)
    assume(0 < labels.sum() < len(labels))
    assert auc.pooled(labels, scores, groups).value == pytest.approx(roc_auc_score(labels, scores))


@given(ROWS)
def test_within_auc_counts_only_comparisons_inside_an_episode(rows):
    wins = [
        (a > b) + (a == b) / 2 for p, a, e in rows for q, b, f in rows if p and not q and e == f
    ]
    labels, scores, groups = np.transpose(rows)
    wanted = np.mean(wins) if wins else np.nan
    assert auc.within(labels, scores, groups, groups).value == pytest.approx(wanted, nan_ok=True)


@pytest.mark.parametrize("count", [20, 700])
def test_bootstrap_draws_equal_a_loop_over_scikit_learn(count, monkeypatch):
    monkeypatch.setattr(resampling, "RESAMPLES", 100)
    monkeypatch.setattr(resampling, "all_counts", resampling.all_counts.__wrapped__)
    rng = np.random.default_rng(1)
    labels, scores, groups = (
        rng.random(700) < 0.3,
        rng.integers(40, size=700),
        np.arange(700) % count,
    )
    np.testing.assert_allclose(
        auc.pooled(labels, scores, groups).draws, scikit_learn_draws(labels, scores, groups)
    )


def test_an_auc_with_one_class_is_undefined_and_few_episodes_give_no_interval():
    assert str(auc.pooled([1, 1, np.nan], [0.1, 0.2, 0.3])) == "undefined"
    assert str(auc.pooled([], [])) == "undefined"
    for episodes, text in ((9, "1.000 [no interval]"), (10, "1.000 [1.000, 1.000]")):
        labels, groups = [0, 1] * episodes, np.repeat(np.arange(episodes), 2)
        assert str(auc.within(labels, labels, groups, groups)) == text


def test_the_largest_episodes_share():
    groups = [*"aaaa", *"bb", "c"]
    found = auc.within([0, 0, 1, 1, 0, 1, 1], range(7), groups, groups)
    assert (found.groups, found.largest_share) == (2, 0.8)


def test_platt_equals_scikit_learn_but_never_flips_a_ranking():
    rng = np.random.default_rng(0)
    logits = pd.Series(rng.normal(1, 2, 500))
    labels = (rng.logistic(size=500) < 1.3 * logits - 0.7).astype(float)
    slope, intercept = _sigmoid_calibration(logits.to_numpy(), labels.to_numpy())
    assert calibration.fit_platt(labels, logits) == pytest.approx(
        {"slope": -slope, "intercept": -intercept}, abs=1e-3
    )
    assert 0 < calibration.fit_platt(labels, -logits)["slope"] < 0.01


def test_calibration_measures_by_hand():
    labels, scores = pd.Series([0, 1, 1, 1.0]), pd.Series([0.1, 0.1, 0.9, 1.0])
    groups = pd.Series(range(4))
    assert calibration.calibration_error(labels, scores, groups).value == pytest.approx(
        (0.8 + 0.1) / 4
    )
    assert calibration.brier_score(labels, scores, groups).value == pytest.approx(
        brier_score_loss(labels, scores)
    )
    assert calibration.youden_threshold(labels, scores) == 0.9


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.integers(0, 20), st.booleans()), min_size=2, max_size=20
    ),
    st.lists(st.sampled_from(["a", "b", None]), min_size=20, max_size=20),
    st.sampled_from(["forward", "paper"]),
)
def test_label_baselines_never_see_the_target(rows, speakers, rule):
    speaker = pd.Series(["a", *speakers][: len(rows)], dtype="str")
    clips = pairing.pair(clips_of(rows).assign(speaker=speaker), rule)
    for row, found in label_baselines.scores(clips, clips, 0.3).iterrows():
        clip = clips.loc[row]
        mates = clips[clips["episode"] == clip.episode]
        apart = mates[(mates["stop"] <= clip.target_start) | (mates["start"] >= clip.target_stop)]
        past = mates[mates["stop"] <= min(clip.stop, clip.target_start)]
        assert found.episode_rate == pytest.approx(apart["event"].mean() if len(apart) else 0.3)
        own = apart[apart["speaker"].fillna("") == speaker.fillna("")[row]]
        assert found.speaker_rate == pytest.approx(own["event"].mean() if len(own) else 0.3)
        assert found.running_rate == pytest.approx((past["event"].sum() + 1.5) / (len(past) + 5))


def test_knowing_the_speaker_predicts_as_well_as_the_papers_model(sep28k_clips):
    clips = pairing.pair(sep28k_clips, "forward")
    pairs = clips.join(label_baselines.scores(clips, clips, clips["event"].mean()), how="inner")

    def pooled(label, score):
        return round(roc_auc_score(pairs[label], pairs[score]), 2)

    assert (pooled("preblock", "episode_rate"), pooled("preblock", "running_rate")) == (0.62, 0.61)
    assert pooled("preblock", "speaker_rate") == 0.63
    types = ("block", "sound_rep", "word_rep", "interjection")
    assert [pooled(f"preblock_{name}", "episode_rate") for name in types] == [
        0.58,
        0.67,
        0.47,
        0.46,
    ]
    within = auc.within(
        pairs["preblock"], pairs["running_rate"], pairs["episode"], pairs["episode"]
    )
    assert round(within.value, 2) == 0.46
    null = label_baselines.nulls(clips, pairs.assign(row=pairs.index), "episode")["running_rate"]
    assert null.max() < 0.5
