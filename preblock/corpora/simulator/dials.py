"""What can be varied in the simulated corpus."""

from dataclasses import dataclass

from preblock.errors import PreblockError

RANGES = {
    "episodes": (1, 400),
    "clips_per_episode": (2, 2000),
    "speakers_per_episode": (1, 2),
    "event_rate": (0, 1),
    "rate_spread": (0, 1),
    "precursor_strength": (0, 1),
    "precursor_lead_s": (1.2, 60),
    "seed": (0, 2**32),
}


@dataclass(frozen=True)
class Dials:
    episodes: int = 80
    clips_per_episode: int = 20
    speakers_per_episode: int = 1
    event_rate: float = 0.35  # share of clips with an event
    rate_spread: float = 0.3  # at 1, speakers' rates run from zero to twice the mean
    precursor_strength: float = 1.0  # depth of a tremor before each event; 0 for none
    precursor_lead_s: float = 2.8  # from the tremor's start to the event's
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            value = getattr(self, name)
            kind = int if type(getattr(Dials, name)) is int else int | float
            if not isinstance(value, kind) or not low <= value <= high:
                raise PreblockError(f"corpus.{name} is {value}; it must be from {low} to {high}")
