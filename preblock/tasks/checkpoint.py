"""A trained model as a run stores it: plain types only, so that it loads with `weights_only`."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from hydra.utils import get_class
from torch import Tensor, nn

from preblock.data.lineage import Lineage
from preblock.errors import PreblockError
from preblock.files import atomic
from preblock.inference.renamed import with_current_targets
from preblock.models.causal import CausalNet
from preblock.models.causal_frames import CausalFrameNet
from preblock.tasks.building import build, require_safe

FORMAT_VERSION = 2


def save_tensors(contents: object, path: Path) -> None:
    """Through memory, since PyTorch's own writer hides why a write failed."""
    torch.save(contents, held := io.BytesIO())
    with atomic(path) as draft:
        draft.write_bytes(held.getbuffer())


@dataclass(frozen=True)
class Checkpoint:
    model: dict[str, Any]  # the `model` config: front end, network, clips heard
    weights: dict[str, Tensor]
    lineage: Lineage
    calibration: dict[str, dict[str, float]]  # Platt's slope and intercept by head
    thresholds: dict[str, dict[str, float]]  # "on" and "off" by head
    rate_rule: dict[str, float] = field(default_factory=dict)  # for `preblock_with_rate`
    sensitivities: list[dict[str, float]] = field(default_factory=list)  # and their false events
    timing: dict[str, float] = field(default_factory=dict)  # errors of event times

    @property
    def has_encoder(self) -> bool:
        """Whether the front end is a pretrained model, whose weights are not stored here."""
        return "hub_id" in self.model["front_end"]

    @property
    def keeps_state(self) -> bool:
        return issubclass(get_class(self.model["network"]["_target_"]), CausalNet | CausalFrameNet)

    def fits(self, model: dict[str, Any]) -> bool:
        """Whether its weights are those of a model with this config."""
        return all(self.model[part] == model[part] for part in ("front_end", "network"))

    def network(self) -> nn.Module:
        network = build(self.model["network"])
        network.load_state_dict(self.weights)
        return network.eval()

    def save(self, path: Path) -> None:
        fields = vars(self) | {"lineage": vars(self.lineage), "format_version": FORMAT_VERSION}
        save_tensors(fields, path)

    @classmethod
    def load(cls, path: Path) -> Checkpoint:
        fields = torch.load(path, "cpu", weights_only=True)
        if (version := fields.pop("format_version")) > FORMAT_VERSION:
            raise PreblockError(f"{path}: made by a newer preblock; upgrade to open it")
        model = with_current_targets(fields["model"])
        require_safe(model, f"the checkpoint {path.name}")
        lineage = (Lineage.from_version_1 if version == 1 else Lineage)(**fields["lineage"])
        return cls(**fields | {"model": model, "lineage": lineage})
