"""Files as people have them, against what the ffmpeg program makes of them."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import RATE, encode
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, correlate, lfilter

from preblock import PreblockError, audio
from preblock.corpora.audit import audit
from preblock.corpora.corpus import Corpus, clips_table

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")

SOUND = lfilter(*butter(4, 0.3), np.random.default_rng(0).normal(0, 0.2, 4 * RATE)).astype("f")
PICTURE = "-f lavfi -i color=s=176x144:r=5:d=16"


def ffmpeg(arguments):
    command = ["ffmpeg", "-v", "quiet", *arguments.split()]
    return subprocess.run(command, capture_output=True, check=True).stdout


def made(name, arguments="-i a.wav"):
    encode(Path("a.wav"), SOUND)
    ffmpeg(f"{arguments} {name}")
    return Path(name)


def played(path, options=""):
    return np.frombuffer(ffmpeg(f"-i {path} {options} -ac 1 -ar {RATE} -f f32le -"), "<f4")


def time_of(part, samples):
    return correlate(samples, part, "valid").argmax() / RATE


@pytest.mark.parametrize("fault", ["joined", "zeros after", "a damaged frame"])
@pytest.mark.parametrize("options", ["-ar 44100", "-q:a 4"])
def test_a_faulty_mp3_gives_ffmpegs_samples(fault, options):
    data = (path := made("a.mp3", f"-i a.wav {options}")).read_bytes()
    middle, junk = len(data) // 2, np.random.default_rng(0).bytes(500)
    faulty = {
        "joined": data + data,
        "zeros after": data + bytes(20_000),
        "a damaged frame": data[:middle] + junk + data[middle + len(junk) :],
    }
    path.write_bytes(faulty[fault])
    found = np.concatenate(list(audio.blocks(path, whole=True)))
    np.testing.assert_allclose(found, played(path), atol=1e-3)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "webm"])
def test_sound_keeps_the_times_of_its_video(suffix, capsys):
    late = audio.load(made(f"late.{suffix}", f"{PICTURE} -itsoffset 10 -i a.wav"))
    assert time_of(SOUND[RATE:][:RATE], late) == pytest.approx(11, abs=0.02)
    path = made(f"gap.{suffix}", f"{PICTURE} -i a.wav -af asetpts=PTS+gte(T\\,2)*5/TB")
    for first_s, shown_s in ((0, 0), (3, 8)):
        part = SOUND[first_s * RATE :][: RATE // 2]
        wanted_s = time_of(part, played(path, "-af aresample=async=1:first_pts=0"))
        assert wanted_s == pytest.approx(shown_s, abs=0.03)
        assert time_of(part, audio.load(path)) == pytest.approx(wanted_s, abs=0.02)
    assert not capsys.readouterr().err


def test_a_transport_stream_counts_from_its_first_picture():
    path = made("a.MTS", f"{PICTURE} -itsoffset 2 -i a.wav -output_ts_offset 500 -c:a ac3 -ar 48k")
    assert time_of(SOUND[RATE:][:RATE], audio.load(path)) == pytest.approx(3, abs=0.02)


@pytest.mark.parametrize(
    "name_and_options",
    [
        *("a.3gp -c:a aac", "a.m4v", "a.avi", "a.MTS", "a.m4b", "a.mka", "a.wma", "a.wmv"),
        *("a.mpg", "a.flv -ar 44100", "a.au", "a.w64", "a.wv", "a.ac3 -ar 48k"),
    ],
)
def test_a_clean_file_is_read_from_its_first_sample(name_and_options, capsys):
    name, _, options = name_and_options.partition(" ")
    path, part = made(name, f"-i a.wav {options}"), SOUND[RATE:][:RATE]
    assert path.suffix.lower() in audio.SUFFIXES
    assert time_of(part, audio.load(path)) == time_of(part, played(path))
    assert not capsys.readouterr().err


@pytest.mark.parametrize("gains", [[1, -1], [0, 1, -1, 0, 1, 0]])
def test_channels_in_opposite_phase_are_heard_as_mono(gains):
    sound = np.resize(SOUND, 10 * RATE + 9)
    found = audio.load(encode(Path("a.wav"), np.outer(gains, sound)))
    np.testing.assert_allclose(found, sound, atol=1e-4)


def test_two_voices_on_two_channels_are_mixed_as_they_are():
    found = audio.load(encode(Path("a.wav"), [SOUND, SOUND[::-1]]))
    np.testing.assert_allclose(found, (SOUND + SOUND[::-1]) / 2, atol=1e-4)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_the_default_track_is_heard(suffix):
    tracks = "-f lavfi -t 4 -i anullsrc -i a.wav -map 0 -map 1"
    path = made(f"a.{suffix}", f"{tracks} -disposition:a:0 0 -disposition:a:1 default -c:a alac")
    np.testing.assert_allclose(audio.load(path), SOUND, atol=1e-4)


def with_lengths(data, stated_bytes):
    at, riff = data.index(b"data") + 4, data.index(b"data") + stated_bytes
    size = stated_bytes.to_bytes(4, "little")
    return data[:4] + riff.to_bytes(4, "little") + data[8:at] + size + data[at + 4 :]


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le"])
@pytest.mark.parametrize("stated_bytes", [0, 24_000])
def test_a_crashed_recorders_wav_gives_all_its_sound(tmp_path, codec, stated_bytes, capsys):
    wanted = audio.load(path := encode(tmp_path / "a.wav", SOUND, codec=codec))
    path.write_bytes(with_lengths(path.read_bytes(), stated_bytes))
    np.testing.assert_array_equal(audio.load(path), wanted)
    assert "using all 4.0 s" in capsys.readouterr().err
    assert audio.duration_s(path) == 4


@pytest.mark.parametrize("start", [b"LIST\x88\x13\0\0", b"id3 \x88\x13\0\0", b"ID3\4\0\0\0\0"])
def test_what_follows_a_wavs_samples_is_not_sound(start, capsys):
    wanted = audio.load(path := encode(Path("a.wav"), SOUND))
    path.write_bytes(path.read_bytes() + start + bytes(5000))
    np.testing.assert_array_equal(audio.load(path), wanted)
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "lost_bytes"),
    [("b.wav", 2), ("b.wav", 60_001), ("a.aiff", 20_000), ("a.flac", 40_000), ("a.mp3", 5000)],
)
def test_a_cut_off_file_gives_what_is_there_with_one_notice(name, lost_bytes, capsys):
    path = made(name).absolute()
    path.write_bytes(path.read_bytes()[:-lost_bytes])
    for _ in range(2):
        np.testing.assert_allclose(audio.load(path), played(path), atol=1e-3)
    assert capsys.readouterr().err.count(f"{name}: cut off after") == 1
    with pytest.raises(audio.CutOffError):
        list(audio.blocks(path, whole=True))


def test_a_clip_that_is_cut_short_is_not_trained_on(tmp_path):
    path = encode(tmp_path / "a.wav", SOUND)
    path.write_bytes(path.read_bytes()[: -2 * RATE])  # 3 s of 4 are left
    rows = [
        {"clip": "own file", "file": str(path), "start": 0, "stop": 4 * RATE},
        {"clip": "early", "recording": str(path), "start": 0, "stop": 2 * RATE},
        {"clip": "late", "recording": str(path), "start": 2 * RATE, "stop": 4 * RATE},
    ]
    clips = clips_table(pd.DataFrame(rows).assign(episode="a"))
    found = audit(Corpus("mine", tmp_path, clips)).set_index("clip")["audio"].to_dict()
    assert found == {"own file": "unreadable", "early": "ok", "late": "unreadable"}


def test_a_name_in_latin_1_is_read():
    path = encode(Path("a.wav"), SOUND).rename(os.fsdecode(b"caf\xe9.wav"))
    np.testing.assert_allclose(audio.load(path), SOUND, atol=1e-4)


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    codecs = {"wav": "pcm_s16le", "mp3": "libmp3lame", "m4a": "aac", "mkv": "libopus"}
    folder = tmp_path_factory.mktemp("small")
    paths = [encode(folder / f"a.{end}", SOUND[:4000], codec=each) for end, each in codecs.items()]
    return [path.read_bytes() for path in paths]


@given(st.data())
def test_any_damage_gives_samples_or_one_line(small_files, data):
    for whole in small_files:
        at, junk = data.draw(st.integers(0, len(whole))), data.draw(st.binary(max_size=40))
        try:
            samples = audio.load(whole[:at] + junk + whole[at + data.draw(st.integers(0, 99)) :])
        except PreblockError:
            continue
        assert np.isfinite(samples).all()
