"""What an exported model says about itself."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from preblock.audio import SAMPLE_RATE_HZ, WINDOW_S
from preblock.errors import PreblockError

FORMAT_VERSION = 2
METADATA_KEY = "preblock"
NOTICE = "Not a medical device, and not diagnostic. The preblock score is experimental."


@dataclass(frozen=True)
class Description:
    input: str  # "samples" or "mel"
    input_shape: list[int]  # without the batch
    outputs: list[str]
    thresholds: dict[str, dict[str, float]]  # an event starts at "on" and ends below "off"
    training_data: dict[str, Any]
    source_run: dict[str, str]
    state_size: int = 0  # above 0, the model takes one hop and its state, and returns the next
    sensitivities: list[dict[str, float]] = field(default_factory=list)  # thresholds and their cost
    timing: dict[str, float] = field(default_factory=dict)  # errors of event times, if measured
    # Of any output `frames`: its `heads`, each frame's `step_s`, and their `delay_s`.
    frames: dict[str, Any] = field(default_factory=dict)
    history_s: float = 0  # heard before the window; zeros where there is none
    window_s: float = WINDOW_S
    hop_s: float = 0.25
    sample_rate_hz: int = SAMPLE_RATE_HZ
    notice: str = NOTICE
    format_version: int = FORMAT_VERSION

    @property
    def graph_inputs(self) -> list[str]:
        return [self.input, *["previous_state"] * bool(self.state_size)]

    @property
    def graph_outputs(self) -> list[str]:
        return [
            *self.outputs,
            *["frames"] * bool(self.frames),
            *["next_state"] * bool(self.state_size),
        ]

    @property
    def heard_samples(self) -> int:
        """What one decision depends on."""
        return round((self.history_s + self.window_s) * self.sample_rate_hz)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Description:
        try:
            fields = json.loads(text)
            if fields["format_version"] > FORMAT_VERSION:
                raise PreblockError("exported by a newer preblock; upgrade to open it")
            return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise PreblockError("not a preblock model; make one with `preblock export`") from error
