"""A trained model as a run stores it: plain types only, so that it loads with `weights_only`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from torch import Tensor, nn

from preblock.corpora.corpus import Corpus
from preblock.errors import PreblockError
from preblock.files import atomic
from preblock.tasks.inference import build

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Lineage:
    """What a model learned from, itself or through a teacher or its starting weights."""

    corpora: list[str] = field(default_factory=list)
    heard: list[str] = field(default_factory=list)  # digests of the clips that it trained on
    simulated: bool = False
    restricted: bool = False

    @classmethod
    def of(cls, corpus: Corpus, rows: pd.DataFrame) -> "Lineage":
        heard = sorted({span.digest for span in rows["span"]})
        return cls([corpus.name], heard, corpus.simulated, corpus.restricted)

    def __or__(self, other: "Lineage") -> "Lineage":
        return Lineage(
            sorted({*self.corpora, *other.corpora}),
            sorted({*self.heard, *other.heard}),
            self.simulated or other.simulated,
            self.restricted or other.restricted,
        )

    def has_heard(self, rows: pd.DataFrame) -> pd.Series:
        digests = [span.digest if span else None for span in rows["span"]]
        return pd.Series(digests, rows.index, dtype=object).isin(self.heard)


@dataclass(frozen=True)
class Checkpoint:
    model: dict[str, Any]  # the `model` config: front end, network, clips heard
    weights: dict[str, Tensor]
    lineage: Lineage
    calibration: dict[str, dict[str, float]]  # Platt's slope and intercept by head
    thresholds: dict[str, dict[str, float]]  # "on" and "off" by head

    def network(self) -> nn.Module:
        network = build(self.model["network"])
        network.load_state_dict(self.weights)
        return network.eval()

    def save(self, path: Path) -> None:
        fields = vars(self) | {"lineage": vars(self.lineage), "format_version": FORMAT_VERSION}
        with atomic(path) as draft:
            torch.save(fields, draft)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        fields = torch.load(path, "cpu", weights_only=True)
        if fields.pop("format_version") > FORMAT_VERSION:
            raise PreblockError(f"{path}: made by a newer preblock; upgrade to open it")
        return cls(**fields | {"lineage": Lineage(**fields["lineage"])})
