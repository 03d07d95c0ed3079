import numpy as np
import pandas as pd
import pytest
from helpers import RATE, tone
from hypothesis import given
from hypothesis import strategies as st
from preblock.data.copies import SOFT_LABELS, copies

from preblock.corpora.audit import Span
from preblock.data import augmentation


def level_db(sound):
    return 10 * np.log10(np.mean(np.square(sound, dtype=float)))


@given(
    st.sampled_from(["varied", "spliced", "paused", "between", "steady"]),
    st.integers(100, 90_000),
    st.booleans(),
)
def test_any_sound_becomes_one_finite_window_and_always_the_same(change, length, silent):
    sound = np.random.default_rng(length).normal(0, 0.1 * (not silent), length).astype("f")
    made = augmentation.apply(change, sound, str(length))
    assert made.shape == (3 * RATE,)
    assert np.isfinite(made).all()
    assert np.array_equal(made, augmentation.apply(change, sound, str(length)))


def test_the_worse_microphones_do_what_they_are_named_for():
    sound = tone(3, 1000)
    assert level_db(augmentation.apply("gain", sound, "")) == pytest.approx(level_db(sound) - 20)
    assert level_db(augmentation.apply("noise", sound, "") - sound) == pytest.approx(
        level_db(sound) - 20, abs=0.1
    )
    passed = [
        level_db(augmentation.apply("telephone", tone(3, hz), "")) - level_db(sound)
        for hz in (100, 1000, 5000)
    ]
    assert passed[1] == pytest.approx(0, abs=0.5)
    assert max(passed[0], passed[2]) < -30
    assert -60 < level_db(augmentation.apply("opus", sound, "") - sound) - level_db(sound) < -6


def test_copies_keep_lose_or_clear_their_labels():
    rows = pd.DataFrame([[0.0] * 7, [1.0] * 7], columns=SOFT_LABELS)
    rows = rows.assign(episode="a", span=[Span("x", 0, 1, name) for name in "ab"])
    first, half, spliced, paused = copies(rows, {"varied": 1.5, "spliced": 1, "paused": 1})
    assert first[SOFT_LABELS].equals(rows[SOFT_LABELS])
    assert len({span.digest for span in (*first["span"], *half["span"])}) == 3
    assert spliced[SOFT_LABELS].isna().all(axis=None)
    assert paused.index.tolist() == [0]
    assert paused["event_share"].tolist() == [0]
