"""The models that come with the package."""

import json

import numpy as np
import pytest
from helpers import RATE, python

import preblock
from preblock import PreblockError, audio
from preblock.corpora import speechocean762
from preblock.data.augmentation import noise
from preblock.data.splices import room_tone
from preblock.inference import bundled
from preblock.labels import TYPED_HEADS
from preblock.training import exporting


@pytest.fixture(scope="module", params=bundled.NAMES)
def model(request):
    return preblock.load(request.param)


def test_the_weights_are_small_and_the_default_is_light():
    assert sum(path.stat().st_size for path in bundled.FOLDER.iterdir()) < 10_000_000
    code = "import sys, preblock; preblock.load().score([0.1]);"
    code += "print({'torch', 'pandas'} & set(sys.modules))"
    assert python("-c", code).stdout.strip() == "set()"


@pytest.mark.xdist_group("bundled")
def test_real_events_score_higher_than_fluent_clips(model, sep28k_clips):
    """These clips were trained on: this shows that weights and front end still fit together."""
    clips = sep28k_clips.dropna(subset="file")
    means = [
        np.mean(
            [
                model.score(file)["event"]
                for file in clips["file"][clips["event_share"] == share][::9][:12]
            ]
        )
        for share in (0, 1)
    ]
    assert means[1] > means[0] + 0.2


@pytest.mark.xdist_group("bundled")
def test_silence_and_steady_noise_give_no_event(model):
    rng, on = np.random.default_rng(1), model.description.thresholds["event"]["on"]
    for level, tilt in ((0, 0), (0.002, 0), (0.05, 0), (0.01, 1), (0.1, 1), (0.03, 2)):
        scores = model.score(level * noise(3 * RATE, tilt, rng))
        assert set(TYPED_HEADS) <= scores.keys()
        assert scores["event"] < on


def test_a_pause_between_sentences_seldom_gives_an_event(real_data):
    model, rng, fired = preblock.load(), np.random.default_rng(0), []
    files = speechocean762.read_unrated(real_data / "speechocean762", "test").clips["file"].tolist()
    for first, second in zip(files[::20], files[1::20], strict=True):
        before, after = audio.load(first), audio.load(second)
        joined = np.concatenate([before[-RATE:], room_tone(before, RATE, rng), after[:RATE]])
        fired.append(model.trigger().update(model.score(joined)["event"]))
    assert np.mean(fired) < 0.05


def test_after_an_hour_a_stream_still_equals_its_window(simulated):
    model, speech = preblock.load(), audio.load(simulated.clips["recording"][0])[: 30 * RATE]
    stream = model.stream()
    first = stream.push(speech)
    for _ in range(119):
        last = stream.push(speech)[-1]
    assert last.time_s == 3600
    alone = model.score(speech[-3 * RATE :])
    assert [last.scores[head] for head in TYPED_HEADS] == pytest.approx(
        [alone[head] for head in TYPED_HEADS], abs=1e-4
    )
    assert last.scores["preblock_with_rate"] != alone["preblock_with_rate"]
    stream.reset()
    assert [each for chunk in np.array_split(speech, 77) for each in stream.push(chunk)] == first


def test_the_stream_model_exports_to_every_format_with_its_state(tmp_path):
    import coremltools

    files = exporting.export_model("stream", tmp_path / "out", [], "samples", False)
    assert files == json.loads((tmp_path / "out/parity.json").read_text())["files"]
    interface = coremltools.utils.load_spec(str(tmp_path / "out/model.mlpackage")).description
    assert [each.name for each in interface.input] == ["samples", "previous_state"]
    assert interface.output[-1].name == "next_state"
    sound = np.sin(np.arange(3 * RATE) ** 1.2) / 9
    assert preblock.load(tmp_path / "out").score(sound) == pytest.approx(
        preblock.load().score(sound), abs=1e-5
    )
    with pytest.raises(PreblockError, match="spectrogram"):
        exporting.export_model("stream", tmp_path / "mel", [], "mel", False)
