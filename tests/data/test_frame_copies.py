import numpy as np
import pandas as pd
import pytest
from helpers import RATE, clips_of, tone
from hypothesis import given
from hypothesis import strategies as st

from preblock.corpora.corpus import Timeline
from preblock.data import edits, frame_copies
from preblock.data.channels import CONDITIONS
from preblock.data.frame_copies import EDITS, SOFT_LABELS
from preblock.labels import TYPED_HEADS


def level_db(sound):
    return 10 * np.log10(np.mean(np.square(sound, dtype=float)))


@given(st.sampled_from([*EDITS, *CONDITIONS, "original"]), st.integers(100, 90_000), st.booleans())
def test_any_sound_becomes_one_finite_window_and_always_the_same(change, length, silent):
    sound = np.random.default_rng(length).normal(0, 0.1 * (not silent), length).astype("f")
    made, origin = frame_copies.make(change, 0, sound, [])
    assert (made.shape, origin.shape) == ((3 * RATE,), (75,))
    assert np.isfinite(made).all()
    assert np.array_equal(made, frame_copies.make(change, 0, sound, [])[0])


def test_the_conditions_do_what_they_are_named_for():
    def through(name, sound):
        return frame_copies.make(name, 0, sound, [tone(5, 3000)])[0]

    sound = tone(3, 1000)
    assert level_db(through("quiet", sound)) == pytest.approx(level_db(sound) - 40, abs=0.1)
    assert level_db(through("noise", sound) - sound) == pytest.approx(level_db(sound) - 15, abs=0.1)
    assert len(np.unique(through("eight_bits", sound * 3))) <= 256
    passed = [level_db(through("telephone", tone(3, hz))) for hz in (100, 1000, 5000)]
    assert passed[1] == pytest.approx(level_db(sound), abs=0.5)
    assert max(passed[0], passed[2]) < passed[1] - 30
    echoes = through("room", np.eye(1, 3 * RATE, dtype="f")[0])
    decay_db = level_db(echoes[100:1700]) - level_db(echoes[4100:5700])
    assert decay_db == pytest.approx(30, abs=3)  # in half of the reverberation time


@pytest.mark.parametrize("seed", range(6))
def test_an_edit_knows_where_each_sample_came_from(seed):
    rng = np.random.default_rng(seed)
    sound = tone(3) * (np.arange(3 * RATE) % 8000 > 3000)
    for edit in (edits.stutter, edits.hiss, edits.pause):
        samples, origin = edit(edits.track(sound), rng)
        kept = origin >= 0
        assert (~kept).sum() >= len(samples) - len(sound) > 0
        assert np.mean(samples[kept] == sound[origin[kept].astype(int)]) > 0.99  # but for fades


def test_labels_follow_the_frames():
    rows = pd.DataFrame([[0, 1, 0, 0, 0, 0, 2 / 3]], columns=SOFT_LABELS, dtype=float)
    origin = np.r_[0:30, [edits.BLOCK] * 10, 30:65][None]
    window, frames = frame_copies.labels(rows, np.full((1, 75), np.nan), "hissed", origin)
    by_head = dict(zip(TYPED_HEADS, frames[0].T, strict=True))
    assert np.flatnonzero(by_head["event"]).tolist() == list(range(30, 40))
    assert np.array_equal(by_head["block"], by_head["event"])
    assert not by_head["sound_rep"].any()
    assert np.isnan(by_head["interjection"][:30]).all()  # there is one, but nobody knows where
    np.testing.assert_allclose(window[0], [*[np.nan] * 5, 0, 2 / 3])


def test_timed_events_label_the_frames_of_the_clips_in_their_stretch():
    rows = clips_of([("a", 10, 1), ("a", 13, 1), ("a", 30, 0), ("b", 10, 0)])
    stretch = clips_of([("a", 10, 1)]).assign(clip="reviewed", stop=16 * RATE)
    events = pd.DataFrame({"clip": ["reviewed"], "start_s": [2.8], "end_s": [3.2]})
    timed = frame_copies.timed_frames(rows, Timeline(stretch, events))
    assert np.flatnonzero(timed[:2].ravel()).tolist() == list(range(70, 80))
    assert np.isnan(timed[2:]).all()
