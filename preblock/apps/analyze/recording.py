"""An analyzed recording, and its figures as JSON and CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from preblock.files import readable
from preblock.inference.description import Description
from preblock.inference.events import Event
from preblock.inference.model import Detection
from preblock.inference.voice_activity import speaking_time_s
from preblock.labels import EVENT_TYPES
from preblock.report.cells import spreadsheet_text

DECIMALS = 5
OTHER_TYPES = {"word_rep": "word_repetitions", "interjection": "interjections"}  # and JSON keys
SUMMARY_HEADER = ("file", "length", "speech", "events", "a minute of speech", "speech in events")


@dataclass(frozen=True)
class Recording:
    path: Path
    name: str  # unique among the recordings analyzed together
    duration_s: float
    detection: Detection
    sensitivity: float
    model: Description
    levels: np.ndarray  # of each 20 ms

    @cached_property
    def events(self) -> list[Event]:
        return [event for event in self.detection.events if event.is_stuttering]

    def of_type(self, name: str) -> list[Event]:
        return [event for event in self.detection.events if event.type == name]

    @cached_property
    def speaking_s(self) -> float:
        return speaking_time_s(self.levels, self.events)

    def summary(self) -> Summary:
        types = [name for name in EVENT_TYPES if name in self.model.outputs]
        counts = {name: sum(each.type == name for each in self.events) for name in types}
        in_events_s = sum(event.end_s - event.start_s for event in self.events)
        return Summary(
            self.name, self.duration_s, self.speaking_s, in_events_s, len(self.events), counts
        )


@dataclass(frozen=True)
class Summary:
    name: str
    duration_s: float
    speaking_s: float
    in_events_s: float
    events: int
    by_type: dict[str, int]

    def rate(self, count: int) -> str:
        """A minute of speech."""
        return f"{60 * count / self.speaking_s:.1f}" if self.speaking_s else "no speech"

    @property
    def share(self) -> str:
        return (
            f"{min(1, self.in_events_s / self.speaking_s):.0%}" if self.speaking_s else "no speech"
        )

    def cells(self) -> list[object]:
        times = map(clock, (self.duration_s, self.speaking_s))
        return [self.name, *times, self.events, self.rate(self.events), self.share]


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return (
        f"{minutes}:{seconds:02}"
        if minutes < 60
        else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    )


def as_json(recordings: Iterable[Recording]) -> Iterator[str]:
    """A list with an object for each recording."""
    yield "["
    for index, recording in enumerate(recordings):
        fields = {
            "file": readable(recording.path),
            "duration_s": recording.duration_s,
            "speaking_s": round(recording.speaking_s, 2),
            "model": asdict(recording.model),
            "sensitivity": recording.sensitivity,
            "events": [_rounded(asdict(event)) for event in recording.events],
            **{
                key: [_rounded(asdict(event)) for event in recording.of_type(name)]
                for name, key in OTHER_TYPES.items()
            },
            "decisions": recording.detection.decisions,
        }
        yield ",\n" * bool(index) + json.dumps(
            fields, default=lambda each: {"time_s": each.time_s, "scores": _rounded(each.scores)}
        )
    yield "]\n"


def as_csv(recordings: Iterable[Recording]) -> Iterator[str]:
    """One table: a row for each event and other disfluency, then one for each decision's window."""
    for index, recording in enumerate(recordings):
        text = io.StringIO()
        columns = ["file", "kind", "start_s", "end_s", "type", *recording.model.outputs]
        table = csv.DictWriter(text, columns, lineterminator="\n")
        if index == 0:
            table.writeheader()
        file = spreadsheet_text(readable(recording.path))
        for event in recording.detection.events:
            kind, head = ("event", "event") if event.is_stuttering else ("other", event.type)
            row = {"start_s": event.start_s, "end_s": event.end_s, head: event.peak}
            table.writerow({"file": file, "kind": kind, "type": event.type, **_rounded(row)})
        for decision in recording.detection.decisions:
            start_s = max(0.0, decision.time_s - recording.model.window_s)
            row = {"start_s": start_s, "end_s": decision.time_s, **decision.scores}
            table.writerow({"file": file, "kind": "window", **_rounded(row)})
        yield text.getvalue()


def _rounded(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value if isinstance(value, str) else round(value, DECIMALS)
        for name, value in values.items()
    }
