import numpy as np
import pytest
from helpers import RATE
from hypothesis import given
from hypothesis import strategies as st

from preblock.inference import frames
from preblock.inference.frames import Frames

LEVELS = {"on": 0.5, "off": 0.3}


@given(st.integers(1, 12 * RATE), st.integers(1, 7))
def test_windows_put_every_frame_back_in_its_place(length, blocks):
    """The stand-in for a score is the frame's first sample, which counts the frames."""
    sound = (np.arange(length) // 640 + 1).astype("f")
    windows = list(frames.windows(np.array_split(sound, blocks), 0.04))
    stitched = frames.stitched([(first, each[::640, None]) for first, each in windows])
    np.testing.assert_allclose(stitched[:, 0], sound[::640], rtol=1e-5)
    assert len(windows) <= length / RATE / 2.4 + 1


def test_events_by_hand():
    scores = {name: np.zeros(200) for name in ("event", "block", "sound_rep", "word_rep")}
    scores["event"][:10] = scores["event"][15:25] = scores["block"][:25] = 0.6  # one, with a gap
    scores["event"][50:70] = 0.45  # never starts
    scores["event"][100] = 1  # too brief
    scores["event"][190:] = scores["sound_rep"][190:] = scores["word_rep"][170:] = 0.6
    found = frames.find_events(
        Frames(0.04, scores), {"event_frame": LEVELS, "word_rep_frame": LEVELS}, 7.99
    )
    assert [(each.start_s, each.end_s, each.type) for each in found] == [
        (0, 1, "block"),
        (6.8, 7.6, "word_rep"),
        (7.6, 7.99, "sound_rep"),
    ]
    assert found[0].peak == pytest.approx(0.6)
