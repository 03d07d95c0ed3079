"""An exported model, ready to score."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from preblock import audio
from preblock.audio import Source
from preblock.errors import PreblockError
from preblock.inference.description import METADATA_KEY, Description
from preblock.inference.events import Event, Trigger, find_events
from preblock.inference.session import cores, open_session, runner
from preblock.inference.stream import Decision, Scores, Stream, run_on_window

CODEC_PADDING_SAMPLES = audio.SAMPLE_RATE_HZ // 10  # MP3 and AAC round a file up to whole frames


class Model:
    def __init__(self, path: Path) -> None:
        try:
            session = open_session(path)
            metadata = session.get_modelmeta().custom_metadata_map
            self.description = Description.from_json(metadata.get(METADATA_KEY, ""))
            if self.description.input != "samples":
                raise PreblockError("this model takes spectrograms; export it without --input mel")
        except PreblockError as error:
            raise PreblockError(f"{path}: {error}") from error
        self._run = runner(session)

    def score(self, source: Source, sample_rate_hz: int | None = None) -> Scores:
        """Calibrated probabilities for one window, of 3 s at most.

        `source` is a file (its path, its bytes, or open) or samples, by default at 16 kHz.
        """
        longest = audio.WINDOW_SAMPLES + CODEC_PADDING_SAMPLES * audio.is_file(source)
        samples = np.zeros(0, np.float32)
        for block in audio.blocks(source, sample_rate_hz):
            if len(samples := np.concatenate([samples, block])) > longest:
                raise PreblockError(
                    f"score takes at most {audio.WINDOW_S} s; use scan for longer audio, "
                    "and sample_rate_hz for samples that are not at 16 kHz"
                )
        return self._score(samples[: audio.WINDOW_SAMPLES])

    def scan(self, source: Source, sample_rate_hz: int | None = None) -> list[Decision]:
        """Every decision in a recording, as if streamed. Under 3 s, it is padded and has one."""
        return list(self.decide(audio.blocks(source, sample_rate_hz)))

    def decide(self, blocks: Iterable[audio.Samples]) -> Iterator[Decision]:
        """Decisions for audio that is all at hand, on several cores."""
        with ThreadPoolExecutor(cores()) as pool, ThreadPoolExecutor(1) as reader:
            stream = Stream(self.description, self._run, map_all=pool.map)
            source, undecided, has_decided = iter(blocks), np.zeros(0, np.float32), False
            coming = reader.submit(next, source, None)
            while (block := coming.result()) is not None:
                coming = reader.submit(next, source, None)  # decoded while this one is scored
                yield from (decisions := stream.take(block))
                if not (has_decided := has_decided or bool(decisions)):
                    undecided = np.concatenate([undecided, block])
        if not has_decided:
            yield Decision(len(undecided) / audio.SAMPLE_RATE_HZ, self._score(undecided))

    def stream(self, sample_rate_hz: int = audio.SAMPLE_RATE_HZ) -> Stream:
        """For live use: `push` it samples at this rate as they arrive."""
        return Stream(self.description, self._run, sample_rate_hz)

    def events(self, decisions: Iterable[Decision], head: str = "event") -> list[Event]:
        return find_events(decisions, self.trigger(head), self.description.hop_s, head)

    def trigger(self, head: str = "event") -> Trigger:
        """For live use: `trigger.update(score)` says whether an event is under way."""
        return Trigger(**self.description.thresholds[head])

    def _score(self, samples: audio.Samples) -> Scores:
        if not len(samples):
            raise PreblockError("there are no samples to score")
        heard = audio.fit_to_window(samples, self.description.heard_samples)
        values = run_on_window(self.description, self._run, heard[None])
        return dict(zip(self.description.outputs, values.tolist(), strict=True))
