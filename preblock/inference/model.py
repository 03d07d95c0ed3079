"""An exported model, ready to score."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from preblock import audio
from preblock.errors import PreblockError
from preblock.inference.description import METADATA_KEY, Description
from preblock.inference.events import Event, Trigger, find_events
from preblock.inference.session import cores, open_session, runner
from preblock.inference.stream import Decision, Scores, Stream, run_on_window

Source = str | PathLike[str] | ArrayLike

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

    def score(self, source: Source) -> Scores:
        """Calibrated probabilities for one window: a file, or 16 kHz samples, of 3 s at most."""
        samples = next(audio.blocks(source))
        slack = CODEC_PADDING_SAMPLES if isinstance(source, str | PathLike) else 0
        if len(samples) > audio.WINDOW_SAMPLES + slack:
            raise PreblockError(
                f"score takes at most {audio.WINDOW_S} s; use scan for longer audio"
            )
        if isinstance(source, str | PathLike):
            samples = audio.load(source)  # to its end, where a cut-off file shows
        if not len(samples):
            raise PreblockError("there are no samples to score")
        heard = audio.fit_to_window(samples[: audio.WINDOW_SAMPLES], self.description.heard_samples)
        values = run_on_window(self.description, self._run, heard[None])
        return dict(zip(self.description.outputs, values.tolist(), strict=True))

    def scan(self, source: Source) -> list[Decision]:
        """Every decision in a recording; the same as streaming it."""
        return list(self.decide(audio.blocks(source)))

    def decide(self, blocks: Iterable[audio.Samples]) -> Iterator[Decision]:
        """Decisions for audio that is all at hand, on several cores."""
        with ThreadPoolExecutor(cores()) as pool, ThreadPoolExecutor(1) as reader:
            stream = Stream(self.description, self._run, pool.map)
            source = iter(blocks)
            coming = reader.submit(next, source, None)
            while (block := coming.result()) is not None:
                coming = reader.submit(next, source, None)  # decoded while this one is scored
                yield from stream.push(block)

    def stream(self) -> Stream:
        return Stream(self.description, self._run)

    def events(self, decisions: Iterable[Decision], head: str = "event") -> list[Event]:
        return find_events(decisions, self.trigger(head), self.description.hop_s, head)

    def trigger(self, head: str = "event") -> Trigger:
        """For live use: `trigger.update(score)` says whether an event is under way."""
        return Trigger(**self.description.thresholds[head])
