import numpy as np
import pytest
from helpers import clips_of
from hypothesis import given
from hypothesis import strategies as st

from preblock.data import splits
from preblock.files import digest


def grouped(clips):
    return clips.assign(group=splits.groups(clips))


@given(st.integers(0, 10**6), st.integers(12, 40))
def test_no_episode_or_speaker_is_in_two_parts(seed, episodes):
    rng = np.random.default_rng(seed)
    clips = clips_of([(e, 3 * n, rng.random() < 0.3) for e in range(episodes) for n in range(2)])
    clips["speaker"] = rng.integers(8 * episodes, size=len(clips)).astype(str)
    clips["show"] = (clips["episode"].astype(int) % 3).astype(str)
    clips = grouped(clips)
    for folds in (
        splits.by_episode(clips, seed, 0.15, 0.15),
        splits.k_fold(clips, seed, 3, 0.2),
        splits.by_show(clips, seed, 0.2),
    ):
        for fold in folds:
            for column in ("episode", "speaker"):
                parts = [
                    set(clips[column][clips["episode"].isin(getattr(fold, p))])
                    for p in splits.PARTS
                ]
                assert sum(map(len, parts)) == len(set.union(*parts))
        if len(folds) > 1:
            assert sorted(e for fold in folds for e in fold.test) == sorted(set(clips["episode"]))


def test_the_papers_split_on_the_full_labels(sep28k_clips):
    clips = grouped(sep28k_clips)
    (fold,) = splits.by_episode(clips, 42, 0.15, 0.15)
    assert [len(fold.train), len(fold.val), len(fold.test)] == [269, 58, 58]
    quartile = (clips.groupby("episode")["event"].mean().rank() - 1) * 4 // 385
    assert quartile[fold.test].value_counts().to_numpy() == pytest.approx(14.5, abs=4)
    assert splits.by_episode(clips[::-1].assign(file=None), 42, 0.15, 0.15) == [fold]
    assert splits.by_episode(clips, 0, 0.15, 0.15) != [fold]
    assert digest(fold.test) == "c2e78757632224c9"  # every user, in every release, tests on these
