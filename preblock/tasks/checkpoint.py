"""A trained model as a run stores it: plain types only, so that it loads with `weights_only`."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from hydra.utils import get_class
from torch import Tensor, nn

from preblock.corpora.corpus import Corpus
from preblock.corpora.sep28k import LABEL_FILES
from preblock.errors import PreblockError
from preblock.files import atomic
from preblock.models.causal import CausalNet
from preblock.tasks.inference import build

FORMAT_VERSION = 1


def save_tensors(contents: object, path: Path) -> None:
    """Through memory, since PyTorch's own writer hides why a write failed."""
    torch.save(contents, held := io.BytesIO())
    with atomic(path) as draft:
        draft.write_bytes(held.getbuffer())


def is_causal(model: dict[str, Any]) -> bool:
    return issubclass(get_class(model["network"]["_target_"]), CausalNet)


@dataclass(frozen=True)
class Lineage:
    """What a model learned from, itself or through a teacher or its starting weights."""

    corpora: list[str] = field(default_factory=list)
    heard: list[str] = field(default_factory=list)  # digests of the clips that it trained on
    simulated: bool = False
    restricted: bool = False
    episodes: list[str] = field(default_factory=list)  # of a public corpus, whose names are fixed

    @classmethod
    def of(cls, corpus: Corpus, rows: pd.DataFrame) -> Lineage:
        heard = sorted({span.digest for span in rows["span"]})
        public = corpus.name in LABEL_FILES and not corpus.simulated
        episodes = sorted(set(rows["episode"])) if public else []
        return cls([corpus.name], heard, corpus.simulated, corpus.restricted, episodes)

    def __or__(self, other: Lineage) -> Lineage:
        return Lineage(
            sorted({*self.corpora, *other.corpora}),
            sorted({*self.heard, *other.heard}),
            self.simulated or other.simulated,
            self.restricted or other.restricted,
            sorted({*self.episodes, *other.episodes}),
        )

    def has_heard(self, rows: pd.DataFrame) -> pd.Series:
        digests = [span.digest if span else None for span in rows["span"]]
        same_sound = pd.Series(digests, rows.index, dtype=object).isin(self.heard)
        return same_sound | rows["episode"].isin(self.episodes)  # another download may differ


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
        return is_causal(self.model)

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
        if fields.pop("format_version") > FORMAT_VERSION:
            raise PreblockError(f"{path}: made by a newer preblock; upgrade to open it")
        return cls(**fields | {"lineage": Lineage(**fields["lineage"])})
