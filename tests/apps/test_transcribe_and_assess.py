"""With the real whisper-base, on real read speech."""

import json
from pathlib import Path

import jiwer
import numpy as np
import pytest
from helpers import RATE, cli, encode, error_line, run, tone

from preblock import audio
from preblock.apps.assess import assess_all
from preblock.apps.transcribe.command import transcribe_all
from preblock.corpora import speechocean762
from preblock.data.speech import Speech
from preblock.inference import recogniser
from preblock.metrics.transcripts import normalised

pytestmark = pytest.mark.xdist_group("whisper")


@pytest.fixture(scope="module")
def readings(real_data):
    """The six best and six worst rated test utterances, best first."""
    speech = Speech.of(speechocean762.read(real_data / "speechocean762"), needs_audio=False)
    clips = speech.clips.assign(
        rating=speech.ratings("fluency").mean(axis=1) + speech.ratings("pronunciation").mean(axis=1)
    )
    clips = clips.query("part == 'test'").sort_values(["rating", "clip"], ascending=False)
    return clips.iloc[[*range(6), *range(-6, 0)]]


def test_a_long_silence_and_noise_add_no_words_and_move_no_times(readings, capsys):
    first, second = map(audio.load, readings["file"][:2])
    hush = np.random.default_rng(0).normal(0, 0.002, 40 * RATE)
    encode(talk := Path("talk.wav"), 0.03 * np.r_[first, hush, second])
    encode(quiet := Path("quiet.wav"), hush)
    Path("bad.wav").write_text("no sound")
    assert transcribe_all([talk, Path("bad.wav"), quiet], "base", "json", None, True) == 1
    found, nothing = json.loads(capsys.readouterr().out)
    assert (nothing["text"], nothing["words"]) == ("", [])
    meant, written = (
        " ".join(normalised(text, {})) for text in (" ".join(readings["text"][:2]), found["text"])
    )
    assert jiwer.wer(meant, written) < 0.2
    starts_s = np.array([word["start_s"] for word in found["words"]]) - len(first) / RATE
    assert not ((starts_s > 0.5) & (starts_s < 39.5)).any()
    assert starts_s[-1] > 40


def test_words_keep_their_times_from_one_part_of_a_recording_to_the_next(
    readings, monkeypatch, capsys
):
    sounds = [audio.fit_to_window(audio.load(path), 15 * RATE) for path in readings["file"][:4]]
    command = [encode(Path("talk.wav"), np.concatenate(sounds))], "base", "json", None, False
    monkeypatch.setattr(recogniser, "PART_S", 12)  # each cut is first looked for in a sentence
    assert transcribe_all(*command) == 0
    words = json.loads(capsys.readouterr().out)[0]["words"]
    for number, text in enumerate(readings["text"][:4]):
        own = " ".join(each["word"] for each in words if each["start_s"] // 15 == number)
        assert jiwer.wer(*(" ".join(normalised(each, {})) for each in (text, own))) < 0.4


def test_a_repeated_start_is_taken_out_and_corrected_subtitles_are_not_replaced(readings):
    encode(Path("twice.wav"), np.tile(audio.load(readings["file"].iloc[0]), 2))
    command = ["transcribe", "twice.wav", "--format=srt", "--out=."]
    assert cli(*command).returncode == 0
    number, times, *text = Path("twice.srt").read_text().splitlines()
    assert (number, times[:6]) == ("1", "00:00:")
    assert normalised(" ".join(text), {}) == normalised(readings["text"].iloc[0], {})
    Path("twice.srt").write_text("corrected")
    assert "--force" in error_line(cli(*command))


def test_intended_asr_scores_both_systems_on_the_same_words(simulated_words):
    small = [f"corpus.root={simulated_words.root}", "clips_per_speaker=1", "split.test_share=0.08"]
    found = run("experiment=intended_asr", "model.hub_id=openai/whisper-base", *small).metrics
    assert found["test/iswer_change"] == pytest.approx(
        found["test/iswer_preblock"] - found["test/iswer_plain"]
    )
    assert found["test/iswer_preblock"] < 0.8


def assessed(capsys, *paths, text=None):
    bad = assess_all(list(map(Path, paths)), text, True)
    printed = capsys.readouterr()
    return printed.err if bad else json.loads(printed.out)


def test_the_best_rated_readings_score_above_the_worst(readings, capsys):
    """The bundled heads learned from these speakers, so this checks the path, not the accuracy."""
    found = assessed(capsys, *readings["file"])
    for scale in ("fluency", "pronunciation"):
        scores = [each[scale] for each in found]
        assert 10 >= max(scores) >= min(scores[:6]) > max(scores[6:]) + 1 >= 1
    assert "no measure of stuttering severity" in found[0]["notice"]


def test_level_silence_and_format_hardly_move_a_rating(readings, capsys):
    sound = audio.load(readings["file"].iloc[0])
    encode(Path("a.wav"), sound)
    encode(
        Path("b.wav"), np.outer([0, 0.1], np.pad(sound, 5 * RATE).repeat(3)), 3 * RATE, "pcm_s24le"
    )
    plain, changed = assessed(capsys, "a.wav", "b.wav")
    for scale in ("fluency", "pronunciation"):
        assert changed[scale] == pytest.approx(plain[scale], abs=0.4)


def test_pauses_between_sentences_do_not_lower_a_rating(readings, capsys):
    best = readings["file"][:6]
    joined = encode(Path("all.wav"), np.concatenate([audio.load(path) for path in best]))
    *alone, together = assessed(capsys, *best, joined)
    assert together["fluency"] == pytest.approx(
        np.mean([each["fluency"] for each in alone]), abs=0.6
    )


def test_the_word_that_was_not_said_scores_lowest(readings, capsys):
    path, words = readings["file"].iloc[0], readings["text"].iloc[0].split()
    words[2] = "giraffe"
    found = assessed(capsys, path, text=" ".join(words))[0]["words"]
    assert [each["word"] for each in found] == words
    assert min(found, key=lambda each: each["score"])["word"] == "giraffe"
    assert [each["phone"] for each in found[2]["phones"]] == ["JH", "ER", "AE", "F"]
    assert "too long for its audio" in assessed(capsys, path, text="giraffe " * 100)
    assert "'zzyzzq': not in the lexicon" in error_line(cli("assess", path, "--text", "a zzyzzq"))


@pytest.mark.parametrize("kind", ["zeros", "hiss", "beeps", "bursts", "a click"])
def test_what_is_not_speech_gets_no_rating(kind, capsys):
    noise, gate = np.random.default_rng(0).normal(0, 0.1, 4 * RATE), tone(4, 2) > 0
    sounds = {
        "zeros": 0 * noise,
        "hiss": noise,
        "beeps": tone(4) * gate,
        "bursts": noise * gate,
        "a click": noise[:50],
    }
    assert "no speech" in assessed(capsys, encode(Path("a.wav"), sounds[kind]))
