"""An analyzed recording, and the formats that it is written in."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from preblock.report.cells import spreadsheet_text
from preblock.runtime.description import Description
from preblock.runtime.events import Event
from preblock.runtime.stream import Decision

DECIMALS = 5
SUMMARY_HEADER = ("file", "length", "events", "a minute", "time in events")


@dataclass(frozen=True)
class Recording:
    path: Path
    name: str  # unique among the recordings analyzed together
    duration_s: float
    decisions: list[Decision]
    events: list[Event]
    model: Description

    def summary(self) -> list[object]:
        minutes, seconds = divmod(round(self.duration_s), 60)
        in_events_s = sum(event.end_s - event.start_s for event in self.events)
        return [
            self.name,
            f"{minutes}:{seconds:02}",
            len(self.events),
            f"{60 * len(self.events) / self.duration_s:.1f}",
            f"{min(1, in_events_s / self.duration_s):.0%}",
        ]


def as_json(recordings: Iterable[Recording]) -> Iterator[str]:
    """A list with an object for each recording."""
    yield "["
    for index, recording in enumerate(recordings):
        fields = {
            "file": str(recording.path),
            "duration_s": recording.duration_s,
            "model": asdict(recording.model),
            "events": [_rounded(asdict(event)) for event in recording.events],
            "decisions": recording.decisions,
        }
        yield ",\n" * bool(index) + json.dumps(
            fields, default=lambda each: {"time_s": each.time_s, "scores": _rounded(each.scores)}
        )
    yield "]\n"


def as_csv(recordings: Iterable[Recording]) -> Iterator[str]:
    """One table: a row for each event, then a row for each decision's window."""
    for index, recording in enumerate(recordings):
        text = io.StringIO()
        columns = ["file", "kind", "start_s", "end_s", *recording.model.outputs]
        table = csv.DictWriter(text, columns, lineterminator="\n")
        if index == 0:
            table.writeheader()
        file = spreadsheet_text(str(recording.path))
        for event in recording.events:
            row = {"start_s": event.start_s, "end_s": event.end_s, "event": event.peak}
            table.writerow({"file": file, "kind": "event", **_rounded(row)})
        for decision in recording.decisions:
            start_s = max(0.0, decision.time_s - recording.model.window_s)
            row = {"start_s": start_s, "end_s": decision.time_s, **decision.scores}
            table.writerow({"file": file, "kind": "window", **_rounded(row)})
        yield text.getvalue()


WRITERS: dict[str, Callable[[Iterable[Recording]], Iterator[str]]] = {
    "json": as_json,
    "csv": as_csv,
}


def _rounded(values: dict[str, float]) -> dict[str, float]:
    return {name: round(value, DECIMALS) for name, value in values.items()}
