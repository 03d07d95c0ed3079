import gc
import io
import os

import av.filter
import numpy as np
import pytest
import torch
from helpers import RATE, encode, tone
from hypothesis import given
from hypothesis import strategies as st

from preblock import PreblockError, audio


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_u8", 8000),
        ("a.wav", "pcm_s24le", 96000),
        ("a.wav", "pcm_f32le", 44100),
        ("a.flac", "flac", 22050),
        ("a.mp3", "libmp3lame", 44100),
        ("a.m4a", "aac", 44100),
        ("a.mp4", "aac", 48000),
        ("é: a.opus", "libopus", 48000),
    ],
)
@pytest.mark.parametrize("gains", [[1], [1, 1], [0, 1]])
def test_any_file_gives_the_same_tone(tmp_path, name, codec, rate, gains):
    path = encode(tmp_path / name, np.outer(gains, tone(2, rate=rate)), rate, codec)
    samples = audio.load(path)
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(2 * RATE, abs=1000)
    middle = samples[RATE // 2 :][:RATE]
    assert np.abs(np.fft.rfft(middle)).argmax() == 440
    assert middle.std() == pytest.approx(0.3 / np.sqrt(2), rel=0.07)


def test_used_resamplers_do_not_pile_up(tmp_path):
    path = encode(tmp_path / "a.wav", tone(0.1, rate=44_100), 44_100)
    gc.disable()  # as good as off, in a process that holds many objects
    try:
        for _ in range(150):
            audio.load(path)
        assert sum(type(each) is av.filter.Graph for each in gc.get_objects()) <= 50
    finally:
        gc.enable()


def test_six_channels_and_many_blocks(tmp_path):
    path = encode(tmp_path / "a.wav", np.outer(np.ones(6), tone(25)))
    np.testing.assert_allclose(audio.load(path), tone(25), atol=1e-4)


def test_a_wav_written_to_a_pipe_is_whole(tmp_path, capsys):
    audio.write_wav(path := tmp_path / "a.wav", [tone(1.01)])
    whole = path.read_bytes()
    path.write_bytes(whole[:4] + b"\xff" * 4 + whole[8:40] + b"\xff" * 4 + whole[44:])
    np.testing.assert_allclose(audio.load(path), tone(1.01), atol=1e-4)
    assert not capsys.readouterr().err


@pytest.mark.parametrize(("content", "why"), [(b"", "empty"), (b"not a sound" * 99, "not audio")])
def test_bad_files_are_named(tmp_path, content, why):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(PreblockError, match=f"a.wav.*{why}"):
        audio.load(tmp_path / "a.wav")


def test_int16_is_scaled():
    assert audio.as_samples(np.array([-32768, 16384], np.int16)).tolist() == [-1, 0.5]


@pytest.mark.parametrize(
    "array",
    [
        np.array([np.nan]),
        np.array([np.inf]),
        np.array([9000.0]),
        np.array([-5.0]),
        np.array([1e300]),
        b"\0\0",
        np.array([1], np.int32),
        np.zeros((9, 2)),
    ],
)
def test_arrays_of_unknown_meaning_are_refused(array):
    with pytest.raises(PreblockError):
        audio.as_samples(array)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_a_tensor_of_any_float_type_is_taken(dtype):
    tensor = torch.tensor([[0.5, -0.25]], dtype=dtype, requires_grad=True)
    assert audio.as_samples(tensor).tolist() == audio.as_samples(tensor.T).tolist() == [0.5, -0.25]


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.m4a", "aac")])
def test_bytes_and_open_files_give_what_the_path_gives(tmp_path, name, codec):
    path = encode(tmp_path / name, tone(0.5), codec=codec)
    (just_written := io.BytesIO()).write(data := path.read_bytes())
    pipe_out, pipe_in = os.pipe()
    os.write(pipe_in, data)
    os.close(pipe_in)
    with path.open("rb") as file, os.fdopen(pipe_out, "rb") as pipe:
        for source in (data, bytearray(data), just_written, file, file, pipe):
            np.testing.assert_array_equal(audio.load(source), audio.load(path))
    with path.open() as as_text:
        for source in (as_text, file):
            with pytest.raises(PreblockError, match="must be open, in binary mode"):
                audio.load(source)


@given(
    st.sampled_from([8_000, 16_000, 22_050, 44_100, 48_000]),
    st.lists(st.integers(0, 40) | st.integers(0, 4000), max_size=20),
)
def test_resampling_in_chunks_gives_what_a_file_gives(tmp_path_factory, rate, cuts):
    noise = np.random.default_rng(0).normal(0, 0.1, 4000).astype("f")
    path = encode(tmp_path_factory.mktemp("a") / "a.wav", noise, rate, "pcm_f32le")
    resampler = audio.Resampler(rate)
    chunks = [*map(resampler.push, np.split(noise, sorted(cuts))), resampler.flush()]
    np.testing.assert_array_equal(np.concatenate(chunks), audio.load(path))
    np.testing.assert_array_equal(audio.load(noise, rate), audio.load(path))


@pytest.mark.parametrize("rate", [0, 48, -16_000, 44_100.5, float("nan")])
def test_a_rate_that_no_recorder_has_is_refused(rate):
    with pytest.raises(PreblockError, match="sample_rate_hz"):
        audio.load(tone(1), rate)
