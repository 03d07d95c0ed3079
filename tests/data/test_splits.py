from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import clips_of
from hypothesis import given, settings
from hypothesis import strategies as st

from preblock import PreblockError
from preblock.corpora import sep28k
from preblock.corpora.corpus import Corpus
from preblock.data import history, pairing, splits
from preblock.data.dataset import Dataset
from preblock.data.lineage import Lineage
from preblock.files import digest


def split(corpus, splitter, **options):
    if isinstance(corpus, pd.DataFrame):
        corpus = Corpus("made", Path(), corpus)
    dataset = Dataset.of_text(corpus)
    return splits.split(dataset, partial(splitter, **options), dataset.clips["event"])


def parts_of(dataset):
    return [[dataset.of_fold(fold, part).clips for part in splits.PARTS] for fold in dataset.folds]


def overlap(first, second):
    both = first.merge(second, on="episode")
    return ((both["start_x"] < both["stop_y"]) & (both["start_y"] < both["stop_x"])).any()


def interviews(seed, episodes):
    """A host and a guest in each episode, in clips that may overlap."""
    rng = np.random.default_rng(seed)
    rows = [(e, rng.uniform(0, 60), rng.random() < 0.3) for e in range(episodes) for _ in range(12)]
    clips = clips_of(rows)
    return clips.assign(speaker=clips["episode"].mask(rng.random(len(clips)) < 0.5, "host"))


@pytest.fixture(scope="module")
def podcasts(real_data):
    return sep28k.read(real_data / "sep28k")


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(12, 40))
def test_no_episode_or_speaker_is_in_two_parts(seed, episodes):
    rng = np.random.default_rng(seed)
    clips = clips_of([(e, 3 * n, rng.random() < 0.3) for e in range(episodes) for n in range(2)])
    clips["speaker"] = rng.integers(8 * episodes, size=len(clips)).astype(str)
    clips["show"] = (clips["episode"].astype(int) % 3).astype(str)
    for dataset in (
        split(clips, splits.by_episode, seed=seed, val_share=0.15, test_share=0.15),
        split(clips, splits.k_fold, seed=seed, folds=3, val_share=0.2),
        split(clips, splits.by_show, seed=seed, val_share=0.2),
    ):
        folds = parts_of(dataset)
        for first, second in (pair for parts in folds for pair in combinations(parts, 2)):
            assert not any({*first[each]} & {*second[each]} for each in ("episode", "speaker"))
        if len(folds) > 1:
            assert sorted(row for *_, test in folds for row in test.index) == list(clips.index)


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(10, 25))
def test_speaker_folds_share_no_speaker_and_no_sound(seed, episodes):
    clips = interviews(seed, episodes)
    folds = parts_of(split(clips, splits.by_speaker, seed=seed, folds=3, val_share=0.2))
    for first, second in (pair for parts in folds for pair in combinations(parts, 2)):
        assert not {*first["speaker"]} & {*second["speaker"]}
        assert not overlap(first, second)
    tested = sorted(row for *_, test in folds for row in test.index)
    assert tested == list(clips.index[clips["speaker"] != "host"])


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_a_held_out_clip_is_neither_the_target_nor_the_history_of_a_training_clip(seed):
    dataset = split(interviews(seed, 10), splits.by_speaker, seed=seed, folds=2, val_share=0.2)
    dataset = dataset.with_table(pairing.pair(dataset.all_clips, "forward"))
    whole = dataset.of_fold("fold0", "train")
    held_out = dataset.clips[dataset.folds["fold0"] != "train"]
    train = history.within_part(whole, [[None] * 3] * len(dataset)).clips
    assert len(train)
    assert not train["target"].isin(held_out.index).any()
    assert train["preblock"].isna().equals(train["target"] == pairing.NONE)
    tested = dataset.clips[dataset.folds["fold0"].isin(["val", "test"])]
    assert not overlap(train.assign(start=train["start"] - 96_000), tested)


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_shared_sound_is_what_comparing_every_pair_of_clips_finds(seed):
    dataset = Dataset.of_text(
        Corpus("made", Path(), interviews(seed, 2).assign(speaker=[*"ab"] * 12))
    )
    halves = [dataset.where(dataset.clips["number"] % 4 == each) for each in (0, 1)]
    heard = pd.concat([each.clips for each in halves])
    wanted = [overlap(dataset.clips.loc[[row]], heard) for row in dataset.clips.index]
    assert (Lineage.of(halves[0]) | Lineage.of(halves[1])).shares_sound(dataset).tolist() == wanted


def test_a_split_by_speaker_needs_speakers():
    with pytest.raises(PreblockError, match="names none"):
        split(
            interviews(0, 9).assign(speaker=None), splits.by_speaker, seed=0, folds=3, val_share=0.2
        )


def test_the_papers_split_on_the_full_labels(podcasts):
    options = {"val_share": 0.15, "test_share": 0.15}
    (fold,) = splits.described(split(podcasts, splits.by_episode, seed=42, **options))
    assert [len(fold[part]) for part in splits.PARTS] == [269, 58, 58]
    quartile = (podcasts.clips.groupby("episode")["event"].mean().rank() - 1) * 4 // 385
    assert quartile[fold["test"]].value_counts().to_numpy() == pytest.approx(14.5, abs=4)
    assert splits.described(split(podcasts, splits.by_episode, seed=0, **options)) != [fold]
    assert (
        digest(fold["test"]) == "c2e78757632224c9"
    )  # every user, in every release, tests on these


def test_speaker_folds_of_the_podcasts_are_even_and_the_main_host_always_trains(podcasts):
    folds = parts_of(split(podcasts, splits.by_speaker, seed=42, folds=5, val_share=0.18))
    sizes, host = [len(test) for *_, test in folds], podcasts.clips["speaker"].mode()[0]
    assert len(sizes) == 5
    assert max(sizes) < 1.02 * min(sizes)
    for train, val, test in folds:
        assert host in {*train["speaker"]}
        assert 0.1 < len(val) / (len(podcasts.clips) - len(test)) < 0.2
        assert not {*train["speaker"], *val["speaker"]} & {*test["speaker"]}


def test_the_published_split_is_tested_whole_and_trains_on_no_sound_of_its_test(podcasts):
    ((train, val, test),) = parts_of(split(podcasts, splits.published, seed=42, val_share=0.18))
    assert len(test) == 6562
    assert 13_000 < len(train) < 15_213
    assert not overlap(train, test)
    assert not overlap(val, test)
