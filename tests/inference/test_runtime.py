import tracemalloc

import numpy as np
import onnx
import pytest
from helpers import RATE, encode, python
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

import preblock
from preblock import PreblockError, audio
from preblock.inference.events import Event, Trigger, find_events
from preblock.inference.stream import Decision


@pytest.fixture(scope="module")
def model(onnx_file):
    return preblock.load(onnx_file)


@pytest.fixture(scope="module")
def speech(simulated):
    return audio.load(simulated.clips["recording"][0])[: 6 * RATE]


@given(st.lists(st.integers(0, 6 * RATE), max_size=30))
def test_chunking_changes_no_decision(model, speech, cuts):
    stream = model.stream()
    streamed = [each for chunk in np.split(speech, sorted(cuts)) for each in stream.push(chunk)]
    assert streamed == model.scan(speech)


@pytest.mark.parametrize("rate", [8_000, 44_100, 48_000])
def test_samples_at_any_rate_are_heard_as_their_file_is(model, speech, rate, tmp_path):
    sound = resample_poly(speech, rate, RATE)
    path, stream = encode(tmp_path / "a.wav", sound, rate, "pcm_f32le"), model.stream(rate)
    streamed = [each for chunk in np.array_split(sound, 97) for each in stream.push(chunk)]
    assert streamed + stream.finish() == model.scan(sound, rate) == model.scan(path)
    assert stream.push(sound) == streamed
    first = encode(tmp_path / "b.wav", sound[: 3 * rate], rate, "pcm_f32le").read_bytes()
    assert model.score(sound[: 3 * rate], sample_rate_hz=rate) == model.score(first)
    with pytest.raises(PreblockError, match="its own rate"):
        model.scan(path, sample_rate_hz=rate)


def test_scan_pads_what_is_shorter_than_a_window(model, speech):
    assert model.scan(speech[: 2 * RATE]) == [Decision(2, model.score(speech[: 2 * RATE]))]
    with pytest.raises(PreblockError, match="no samples"):
        model.scan(speech[:0])


def test_each_decision_is_about_the_three_seconds_before_it(model, speech):
    decisions = model.scan(speech)
    assert [each.time_s for each in decisions] == np.arange(3, 6.1, 0.25).tolist()
    for each in decisions:
        end = round(each.time_s * RATE)
        assert each.scores == model.score(speech[end - 3 * RATE : end])


def test_reset_forgets_and_a_refused_chunk_changes_nothing(model, speech):
    stream = model.stream()
    stream.push(speech[::-1][:50_001])
    stream.reset()
    with pytest.raises(PreblockError, match="NaN"):
        stream.push(np.full(9, np.nan))
    assert stream.push(speech) == model.scan(speech)


def test_a_stream_holds_constant_memory(model, speech):
    stream = model.stream()
    tracemalloc.start()
    for _ in range(30):
        stream.push(speech)
    held_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held_bytes < speech.nbytes


def test_silence_gives_no_event_and_no_nan(model):
    decisions = model.scan(np.random.default_rng(0).integers(-1, 2, 5 * RATE).astype(np.int16))
    assert {each.scores["event"] for each in decisions} == {0}
    assert model.events(decisions) == []


def test_score_pads_short_audio_and_refuses_long(model, speech, tmp_path):
    assert model.score(speech[:RATE]) == model.score(np.pad(speech[:RATE], (2 * RATE, 0)))
    for long in (speech[: 3 * RATE + 1], encode(tmp_path / "long.wav", speech)):
        with pytest.raises(PreblockError, match="scan"):
            model.score(long)
    assert model.score(encode(tmp_path / "a.m4a", speech[: 3 * RATE], codec="aac")).keys() == {
        "event",
        "preblock",
    }


def test_two_thresholds_keep_an_event_from_flickering():
    scores = [0.5, 0.7, 0.5, 0.9, 0.45, 0.3, 0.5, 0.6]
    decisions = [Decision(3 + index / 4, {"event": score}) for index, score in enumerate(scores)]
    assert find_events(decisions, Trigger(0.6, 0.4), 0.25) == [
        Event(1.625, 2.625, 0.9),
        Event(3.125, 3.375, 0.6),
    ]


def test_an_exported_file_needs_no_training_library(onnx_file):
    code = (
        f"import sys, preblock; preblock.load({str(onnx_file)!r}).score([0.1]);"
        "print({'torch', 'lightning', 'mlflow', 'pandas'} & set(sys.modules))"
    )
    assert python("-c", code).stdout.strip() == "set()"


def test_a_model_that_is_not_ours_is_refused(onnx_file, tmp_path):
    foreign = onnx.load(onnx_file)
    foreign.metadata_props[0].value = '{"format_version": 99}'
    onnx.save(foreign, tmp_path / "newer.onnx")
    del foreign.metadata_props[:]
    onnx.save(foreign, tmp_path / "foreign.onnx")
    (tmp_path / "cut.onnx").write_bytes(onnx_file.read_bytes()[:999])
    reasons = {
        "newer": "upgrade",
        "foreign": "not a preblock model",
        "cut": "cut off",
        "gone": "no such file",
    }
    for name, reason in reasons.items():
        with pytest.raises(PreblockError, match=reason):
            preblock.load(f"{name}.onnx")
