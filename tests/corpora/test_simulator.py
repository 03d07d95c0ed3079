import numpy as np
import pandas as pd
import pytest

from preblock import PreblockError, audio
from preblock.corpora import sep28k, simulator
from preblock.corpora.simulator import cast
from preblock.labels import EVENT_TYPES, TYPES

TINY = {"episodes": 2, "clips_per_episode": 20}


@pytest.fixture
def said(simulated):
    words = pd.read_csv(simulated.root / "words.csv")
    return words.assign(episode=words["Show"] + "/" + words["EpId"].astype(str))


def test_the_real_reader_reads_it_and_knows_that_it_is_simulated(simulated):
    corpus = sep28k.read(simulated.root)
    assert corpus.simulated
    assert corpus.clips[list(TYPES)].sum().min() > 0
    clip = corpus.clips.iloc[17]
    np.testing.assert_array_equal(
        audio.load(clip.file), audio.load(clip.recording)[clip.start : clip.stop]
    )


def test_labels_agree_with_the_times_and_no_event_leaks_into_another_clip(simulated, said):
    assert set(said["Kind"]) == {"word", "revision", *TYPES}
    events = said[said["Kind"].isin(EVENT_TYPES)]
    for clip in simulated.clips.itertuples():
        touching = events.query(
            "episode == @clip.episode and Start < @clip.stop and Stop > @clip.start"
        )
        assert len(touching) == clip.event
        assert (touching["Stop"] <= clip.stop).all()


def test_a_block_is_quiet_and_a_prolongation_is_not(simulated, said):
    def level(kind):
        found = said[said["Kind"] == kind].head(5)
        sounds = [
            (audio.load(simulated.root / f"wavs/{each.episode}.wav"), each)
            for each in found.itertuples()
        ]
        return np.mean(
            [sound[each.Start + 1600 : each.Stop].std() / sound.std() for sound, each in sounds]
        )

    assert level("block") < 0.2
    assert level("prolongation") > 0.8


def test_the_precursor_lies_where_the_dial_puts_it():
    plain = simulator.read(**TINY, precursor_strength=0, precursor_lead_s=7)
    planted = simulator.read(**TINY, precursor_lead_s=7)
    words = pd.read_csv(plain.root / "words.csv").query("Show == 'SimulatedA'")
    before, after = (audio.load(each.root / "wavs/SimulatedA/0.wav") for each in (plain, planted))
    cue = np.zeros(len(before), bool)
    for start in words[words["Kind"].isin(EVENT_TYPES)]["Start"]:
        cue[max(0, start - 7 * 16000) : max(0, start - round(5.8 * 16000))] = True
    assert np.corrcoef(before[~cue], after[~cue])[0, 1] > 0.999
    assert np.corrcoef(before[cue], after[cue])[0, 1] < 0.5


def test_two_speakers_take_turns_at_different_rates():
    clips = simulator.read(**TINY, speakers_per_episode=2).clips
    assert clips.groupby("episode")["speaker"].nunique().tolist() == [2, 2]
    assert clips.groupby("speaker")["episode"].nunique().max() == 1


def test_no_voice_or_sentence_recurs():
    rng = np.random.default_rng(0)
    voices, sentences = cast.voices(rng), cast.sentences(rng)
    assert len({next(voices).name.split("+")[1] for _ in range(80)}) == 80
    assert len({" ".join(next(sentences)) for _ in range(5000)}) == 5000


def test_a_dial_out_of_range_is_named():
    with pytest.raises(PreblockError, match="speakers_per_episode"):
        simulator.read(speakers_per_episode=3)
