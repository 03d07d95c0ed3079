"""What an experiment on whole utterances is given, and must offer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from torch import nn

from preblock.corpora.corpus import Corpus
from preblock.data.frames import Frames
from preblock.data.row_module import RowDataModule
from preblock.data.speech import Speech
from preblock.errors import PreblockError
from preblock.report.analysis import Analysis
from preblock.tasks import fitting
from preblock.tasks.hardware import best_device
from preblock.tasks.inference import build, utterance_frames
from preblock.tasks.learner import Learner
from preblock.training.config import Config

Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class Lesson:
    """One fold's speech to learn from, and where to keep and log progress."""

    train: Speech
    val: Speech
    reference: Speech | None  # aligned or well-pronounced speech, with none of the test speakers
    work: Path
    log: Callable[..., None]  # it must pickle, to reach the other processes of a fit
    prefix: str = ""  # of its metrics

    @property
    def everything(self) -> Speech:
        """For a method that chooses nothing, and so needs no validation."""
        return self.train + self.val

    def step(self, name: str) -> Lesson:
        """For one of several networks."""
        return replace(self, work=self.work / name, prefix=f"{self.prefix}{name}/")


@dataclass
class Protocol:
    """`config["task"]` gives a subclass's own fields."""

    config: Config

    analysis: ClassVar[Analysis]  # of its predictions table
    layout = "timestamped"  # in which the simulator writes a corpus for it
    predicts_validation = False  # so that a report can choose among runs without their tests

    def speech(self, corpus: Corpus) -> Speech:
        """The utterances that it can use. A corpus that lacks what it needs is refused."""
        return Speech.of(corpus)

    def strata(self, speech: Speech) -> pd.Series:
        """What each part of a split should have a like share of."""
        return speech.corpus.clips["event"]

    def fit(self, lesson: Lesson) -> Any:
        raise NotImplementedError

    def predict(self, model: Any, speech: Speech) -> pd.DataFrame:
        """Its rows of the predictions table, with `row` for the index of their clip."""
        raise NotImplementedError

    def weights(self, model: Any) -> Weights:
        """What the run stores of a model."""
        return arrays_of(model) if isinstance(model, nn.Module) else {}

    @cached_property
    def device(self) -> torch.device:
        return best_device(self.config["trainer"]["accelerator"])

    def frames(self, speech: Speech) -> Frames:
        return self.frames_of(speech.clips["span"])

    def frames_of(self, spans: pd.Series) -> Frames:
        return utterance_frames(spans, self.config["model"]["front_end"], self.device)

    def network(self, **arguments: Any) -> Any:
        torch.manual_seed(self.config["seed"])
        return build(self.config["model"]["network"], **arguments)

    def train(
        self,
        kind: type[Learner],
        network: nn.Module,
        data: RowDataModule,
        lesson: Lesson,
        **trainer: Any,
    ) -> Any:
        """Fit with Lightning, or go on with a stopped fit. Returns the network, ready to use."""
        task = kind(network.train(), build(self.config["optimizer"]), self.config["seed"])
        patience = self.config["stopping"]["patience"] if len(data.val.numbers) else None
        log = partial(lesson.log, prefix=lesson.prefix)
        fitting.fit(task, data, self.config["trainer"] | trainer, lesson.work, log, patience)
        if not all(each.isfinite().all() for each in network.parameters()):
            raise PreblockError("training diverged: the model holds NaN; lower optimizer.lr")
        return network.eval().to(self.device)


def arrays_of(network: nn.Module, prefix: str = "") -> Weights:
    return {prefix + name: each.cpu().numpy() for name, each in network.state_dict().items()}


def require_classes(labels: pd.Series, what: str, part: str = "training") -> None:
    if labels.nunique() < 2:
        raise PreblockError(
            f"a fold's {part} part has {'one class' if labels.nunique() else 'no rows'} of {what}, "
            "and needs two; add speech, or try another split or split.seed"
        )
