"""The live page in real Chromium, whose fake microphone plays simulated speech."""

import json
from contextlib import contextmanager

import numpy as np
import pytest
import requests
from helpers import RATE, browser_page, cli, error_line, free_port, server
from scipy import signal
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import preblock
from preblock import audio

pytestmark = pytest.mark.xdist_group("live")

# Records the source and whatever goes to the speakers, side by side, and every decision shown.
TAP = """
const connect = AudioNode.prototype.connect;
Object.assign(window, { heard: [[], []], shown: [] });
addEventListener("decision", ({ detail }) => shown.push({
  ...detail, text: document.getElementById("event-text").textContent,
  state: document.getElementById("feedback-state").textContent }));
AudioNode.prototype.connect = function (target) {
  const context = this.context;
  if (!context.merger) {
    const recorder = context.createScriptProcessor(16384, 2, 1);
    recorder.onaudioprocess = ({ inputBuffer }) =>
      heard.forEach((track, side) => track.push(inputBuffer.getChannelData(side).slice()));
    connect.call(context.merger = context.createChannelMerger(2), recorder);
    connect.call(recorder, context.destination);
    window.rate = context.sampleRate;
  }
  if (this instanceof MediaStreamAudioSourceNode) connect.call(this, context.merger, 0, 0);
  if (target === context.destination) connect.call(this, context.merger, 0, 1);
  return connect.call(this, target);
};
"""


@contextmanager
def live(out):
    port = free_port()
    command = ["-c", "from preblock.cli import main; main()", "live", "--no-browser"]
    with server([*command, f"--port={port}", f"--out={out}"], port) as url:
        yield url


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    return tmp_path_factory.mktemp("live") / "takes"


@pytest.fixture(scope="module")
def url(takes):
    with live(takes) as url:
        yield url


@pytest.fixture(scope="module")
def speech(simulated):
    return simulated.clips["recording"][0]


@contextmanager
def listening(url, speech, mode=None):
    fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={speech}"]
    with browser_page(*fake, "--use-fake-ui-for-media-stream") as page:
        page.add_init_script(TAP)
        page.goto(url)
        start = page.wait_for_selector("#start:enabled")
        if mode:
            page.check("#headphones")
            page.get_by_label(mode).check()
        start.press("Enter")
        page.get_by_text("The first figures come").wait_for()
        yield page


def record(page, seconds):
    """The microphone and the speakers, from a moment after now."""
    page.evaluate("heard.forEach((track) => (track.length = 0))")
    page.wait_for_function(f"() => heard[0].length > 3 + {seconds} * rate / 16384")
    joined = "heard.map((track) => track.slice(3).flatMap((block) => [...block]))"
    return np.array(json.loads(page.evaluate(f"JSON.stringify({joined})")))


def octaves_between(source, shifted, rate):
    """The shift that best lines up the fine structure of their spectra, moment by moment."""
    octaves = np.arange(np.log2(100), np.log2(1600), 0.01)
    spectra = []
    for sound in (source, shifted):
        hz, _, size = signal.spectrogram(sound, rate, "hann", 2048, 1024, 8192, mode="magnitude")
        size = np.sqrt([np.interp(2**octaves, hz, frame) for frame in size.T])
        spectra.append(size - signal.savgol_filter(size, 61, 1))
    match = sum(signal.correlate(ours, theirs) for theirs, ours in zip(*spectra, strict=True))
    return 0.01 * (match.argmax() - len(octaves) + 1)


def test_feedback_starts_off_and_has_the_delay_and_pitch_that_were_set(url, speech):
    with listening(url, speech) as page:
        assert page.get_by_label("Always").is_disabled()
        source, speakers = record(page, 0.5)
        assert source.std() > 0.003
        assert not speakers.any()
        page.check("#headphones")
        page.get_by_label("Always").check()
        rate = page.evaluate("rate")
        page.select_option("#pitch", "0")
        for delay_ms in (50, 200):
            page.fill("#delay", str(delay_ms))
            source, speakers = record(page, 1.5)
            lag = signal.correlate(speakers, source).argmax() - len(source) + 1
            assert 1000 * lag / rate == pytest.approx(delay_ms, abs=1)
        page.fill("#delay", "50")
        page.fill("#volume", "1")
        peaks = []
        for octaves in (-0.25, 1):
            page.select_option("#pitch", str(octaves))
            source, speakers = record(page, 3)
            found = octaves_between(source[: -rate // 20], speakers[rate // 20 :], rate)
            assert found == pytest.approx(octaves, abs=0.03)
            peaks.append(np.abs(speakers).max())
        assert max(peaks) == pytest.approx(0.4, abs=1e-3)  # twice the source's would be more
        page.uncheck("#headphones")
        assert np.abs(record(page, 0.5)[1]).max() < 1e-4


def test_the_page_shows_the_models_decisions_and_saves_only_when_asked(url, speech, takes):
    model = preblock.load()
    with listening(url, speech, "When the model hears an event") as page:
        assert "false triggers a minute" in page.inner_text("#cost")
        page.wait_for_function(
            "() => shown.length > 20 && shown.some(({state}) => / on/.test(state))", timeout=90_000
        )
        assert not takes.exists()
        page.click("#save")
        with page.expect_popup() as opened:
            page.get_by_role("link", name="Open its report").click()
        opened.value.wait_for_selector("body[data-ready]")
        shown = page.evaluate("shown")
    (take,) = takes.glob("*.wav")
    wanted = np.array([each.scores["event_now"] for each in model.scan(take)])
    for each in shown:
        assert np.abs(wanted - each["scores"]["event_now"]).min() < 0.01
        assert int(each["text"][:-1]) == pytest.approx(100 * each["scores"]["event_now"], abs=0.51)
    first_on = next(at for at, each in enumerate(shown) if " on" in each["state"])
    on = model.description.thresholds["event_now"]["on"]
    over = [each["scores"]["event_now"] >= on for each in shown]
    assert first_on == over.index(True)


def test_a_denied_microphone_and_a_lost_connection_are_explained(speech, tmp_path):
    with browser_page("--use-fake-device-for-media-stream", "--deny-permission-prompts") as page:
        with live(tmp_path) as url:
            page.set_viewport_size({"width": 320, "height": 700})
            page.add_init_script(TAP)
            page.goto(url)
            assert page.evaluate("document.documentElement.scrollWidth") <= 320
            page.click("#start")
            page.get_by_text("The microphone was not allowed").wait_for()
            page.set_input_files("#file", speech)
            page.wait_for_function("() => shown.length > 0")
        page.get_by_text("connection to preblock was lost").wait_for()


def test_a_backlog_gets_only_its_newest_decision(url, speech):
    samples = audio.load(speech)[: 4 * RATE]
    with connect(f"ws{url[4:]}/listen?rate={RATE}", origin=url, proxy=None) as socket:
        socket.send((samples * 32768).astype("<i2").tobytes())
        assert json.loads(socket.recv()) == pytest.approx(preblock.load().scan(samples)[-1].scores)


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        ([b"odd"], "16-bit"),
        (["text"], "16-bit"),
        ([bytes(10 * RATE)], "up to 4 s"),
        ([bytes(8 * RATE)] * 40, "faster"),
    ],
)
def test_messages_are_bounded(url, messages, reason):
    with (
        connect(f"ws{url[4:]}/listen?rate={RATE}", origin=url, proxy=None) as socket,
        pytest.raises(ConnectionClosed, match=reason),
    ):
        for message in messages:
            socket.send(message)
            socket.recv()


def test_only_our_own_page_is_served(url):
    assert requests.get(url, headers={"Host": "site.invalid"}, timeout=9).status_code == 403
    for headers in ({"Origin": "http://site.invalid"}, {}):
        assert (
            requests.post(f"{url}/takes?rate={RATE}", b"00", headers=headers, timeout=9).status_code
            == 403
        )
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws{url[4:]}/listen?rate={RATE}", origin="http://site.invalid", proxy=None)
    assert "in use" in error_line(cli("live", "--no-browser", "--port", url.split(":")[-1]))
