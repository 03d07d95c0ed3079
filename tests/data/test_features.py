import numpy as np
from helpers import HEADER, encode, tone

from preblock.corpora import sep28k
from preblock.corpora.audit import audit
from preblock.data.examples import fingerprint
from preblock.data.features import cached_windows


def test_features_are_computed_once_until_audio_or_settings_change(tmp_path):
    rows = [f"A,0,{number},0,48000,0,0,0,0,0" for number in range(21)]
    (tmp_path / "SEP-28k_labels.csv").write_text("\n".join([HEADER, *rows]))
    levels = np.linspace(0.1, 0.9, 20)
    for number, level in enumerate(levels):
        encode(tmp_path / f"A_0_{number}.wav", tone(3, level=level))
    calls = []

    def peaks(settings):
        def make_extractor():
            calls.append(settings)
            return lambda samples: samples.max(axis=1, keepdims=True).astype(np.float16)

        heard = [[span] for span in audit(sep28k.read(tmp_path))["span"]]
        windows = cached_windows(heard, settings, make_extractor)
        assert isinstance(windows.distinct(), np.memmap)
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
        return fingerprint(audit(sep28k.read(path.parent)))

    wav = fingerprint_of("A_0_0.wav", "pcm_s16le", 0.3)
    assert wav == fingerprint_of("A_0_0.flac", "flac", 0.3)
    assert wav != fingerprint_of("A_0_0.wav", "pcm_s16le", 0.4)
