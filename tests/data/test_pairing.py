import pandas as pd
from helpers import RATE, clips_of, encode, tone
from hypothesis import given
from hypothesis import strategies as st

from preblock.corpora.audit import Span
from preblock.corpora.corpus import clips_table
from preblock.data import pairing
from preblock.data.history import heard_spans

ROWS = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 30), st.booleans()), min_size=1, max_size=25
)


@given(ROWS)
def test_both_rules_match_their_definitions(rows):
    clips = clips_of(rows)
    forward, paper = pairing.forward(clips), pairing.paper(clips)
    for clip in clips.itertuples():
        near = [
            c
            for c in clips.itertuples()
            if c.episode == clip.episode and c.start - clip.stop < 80_000
        ]
        after = sorted((c.start, c.Index) for c in near if c.start >= clip.stop)
        assert forward[clip.Index] == (after[0][1] if after else -1)
        assert paper[clip.Index] == next((c.Index for c in near if c.number == clip.number + 1), -1)


def test_the_counts_on_the_full_labels(sep28k_clips):
    forward, paper = (pairing.pair(sep28k_clips, rule) for rule in ("forward", "paper"))
    assert (forward["preblock"].count(), forward["preblock"].sum()) == (7847, 2460)
    assert (paper["preblock"].count(), paper["preblock"].sum()) == (14_786, 4448)
    assert forward["gap_s"].median() == 1.89
    assert forward["target_position"].value_counts().to_dict() == {"follows": 7847}
    assert paper["target_position"].value_counts().to_dict() == {
        "overlaps": 9070,
        "follows": 3562,
        "precedes": 2154,
    }


def with_spans(starts, silent=()):
    clips = clips_of([(0, start, 0) for start in starts])
    clips["span"] = [None if start in silent else Span(str(start), 0, 1, "") for start in starts]
    return clips


def names(history):
    return [span and span.path for span in history]


def test_forward_history_never_reaches_into_the_input(tmp_path):
    heard = heard_spans(with_spans([12, 0, 4, 10, 8, 40], silent=[8]), 3, "forward", tmp_path)
    assert names(heard[3]) == ["0", "4", "10"]
    assert names(heard[0]) == [None, None, "12"]  # 10 overlaps it, 8 has no audio, 4 is too early
    assert names(heard[5]) == [None, None, "40"]


def test_paper_history_follows_the_ids(tmp_path):
    assert names(heard_spans(with_spans([9, 0, 1]), 3, "paper", tmp_path)[2]) == ["9", "0", "1"]


def test_history_is_cut_from_the_episode_where_there_is_one(tmp_path):
    clips = with_spans([7, 2]).assign(recording=str(encode(tmp_path / "0.wav", tone(12))))
    late, early = heard_spans(clips, 3, "forward", tmp_path)
    assert [(span.start / RATE, span.stop / RATE) for span in late[:2]] == [(1, 4), (4, 7)]
    assert (early[0], early[1].start, early[1].stop) == (None, 0, 2 * RATE)


def test_clips_without_times_have_no_next():
    rows = pd.DataFrame({"clip": ["a", "b"], "episode": "one", "event": [0, 1]})
    for rule in pairing.RULES:
        assert (pairing.pair(clips_table(rows), rule)["target"] == pairing.NONE).all()
