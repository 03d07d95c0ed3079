import numpy as np
import pandas as pd
import pytest
from helpers import HEADER, encode, tone

from preblock.corpora import sep28k
from preblock.corpora.audit import audit
from preblock.data.dataset import Dataset
from preblock.data.features import Extractor, Features, Windows


def test_features_are_computed_once_until_audio_or_settings_change(tmp_path):
    rows = [f"A,0,{number},0,48000,0,0,0,0,0" for number in range(21)]
    (tmp_path / "SEP-28k_labels.csv").write_text("\n".join([HEADER, *rows]))
    levels = np.linspace(0.1, 0.9, 20)
    for number, level in enumerate(levels):
        encode(tmp_path / f"A_0_{number}.wav", tone(3, level=level))
    calls = []

    def peaks(settings):
        def load():
            calls.append(settings)
            return lambda sounds: np.max(sounds, axis=1, keepdims=True).astype(np.float16)

        heard = [[span] for span in audit(sep28k.read(tmp_path))["span"]]
        windows = Windows.of(heard, Extractor(settings, load, batch=16, threads=2))
        return windows[np.arange(21)].ravel()

    np.testing.assert_allclose(peaks("a"), [*levels, 0], atol=2e-3)
    peaks("a"), peaks("b")
    assert calls == ["a", "b"]
    encode(tmp_path / "A_0_0.wav", tone(3, level=0.77))  # same name and size
    assert abs(peaks("a")[0] - 0.77) < 2e-3


def test_the_fingerprint_follows_the_sound_and_not_the_file(tmp_path):
    def fingerprint_of(name, codec, level):
        path = encode(tmp_path / f"{codec}{level}" / name, tone(3, level=level), codec=codec)
        (path.parent / "SEP-28k_labels.csv").write_text(f"{HEADER}\nA,0,0,0,48000,0,0,0,0,0")
        return Dataset.of(sep28k.read(path.parent)).fingerprint

    wav = fingerprint_of("A_0_0.wav", "pcm_s16le", 0.3)
    assert wav == fingerprint_of("A_0_0.flac", "flac", 0.3)
    assert wav != fingerprint_of("A_0_0.wav", "pcm_s16le", 0.4)


@pytest.mark.parametrize(("kept", "zeros"), [(0, 0), (40, 0), (1000, 0), (1000, 10**6)])
def test_a_damaged_entry_is_computed_again(simulated, kept, zeros):
    def features():
        return Features(audit(simulated)["span"][:1], Extractor([kept, zeros], lambda: list))

    whole, path = features()[0], features().paths[0]
    for read in (lambda: features()[0], lambda: features().cut(0, slice(None))):
        path.write_bytes((path.read_bytes()[:kept] + bytes(zeros))[: path.stat().st_size])
        np.testing.assert_array_equal(read(), whole)


def test_no_file_stays_open_for_arrays_that_are_kept(simulated):
    resource = pytest.importorskip("resource")
    spans = pd.concat([audit(simulated)["span"][:2]] * 300, ignore_index=True)
    features, limits = (
        Features(spans, Extractor("open", lambda: list)),
        resource.getrlimit(resource.RLIMIT_NOFILE),
    )
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        kept = [(features[row], features.cut(row, slice(9))) for row in spans.index]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert all((whole[:9] == part).all() for whole, part in kept)
