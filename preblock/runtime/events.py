"""Events from decisions, by two thresholds so that they do not flicker."""

from collections.abc import Iterable
from dataclasses import dataclass

from preblock.runtime.description import Description
from preblock.runtime.stream import Decision


@dataclass(frozen=True)
class Event:
    start_s: float
    end_s: float
    peak: float  # the highest score during it


class Trigger:
    """Turns on at one score, and off only below a lower one."""

    def __init__(self, on: float, off: float) -> None:
        self.on, self.off = on, off
        self.active = False

    def update(self, score: float) -> bool:
        self.active = score > 0 and score >= (self.off if self.active else self.on)
        return self.active


def find_events(decisions: Iterable[Decision], description: Description, head: str) -> list[Event]:
    """A score does not say where in its window an event lies, so it stands for the middle hop."""
    trigger, events = Trigger(**description.thresholds[head]), list[Event]()
    for decision in decisions:
        score, was_active = decision.scores[head], trigger.active
        if trigger.update(score):
            middle_s = decision.time_s - min(decision.time_s, description.window_s) / 2
            start_s, peak = max(0.0, middle_s - description.hop_s / 2), score
            if was_active:
                so_far = events.pop()
                start_s, peak = so_far.start_s, max(so_far.peak, score)
            events.append(Event(start_s, middle_s + description.hop_s / 2, peak))
    return events
