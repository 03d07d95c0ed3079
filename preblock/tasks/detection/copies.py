"""Windows and their changed copies as a front end hears them, through the cache."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from preblock.audio import WINDOW_SAMPLES, Samples
from preblock.data import frame_copies
from preblock.data.batches import Batch
from preblock.data.extra_sound import Recordings
from preblock.data.features import Extract, Extractor, Features
from preblock.export.eight_bit import in_eight_bits
from preblock.export.formats import quiet
from preblock.export.to_onnx import OPSET
from preblock.files import cached, digest
from preblock.inference import hub
from preblock.inference.session import cores, open_session, runner
from preblock.inference.stream import Runner
from preblock.labels import FRAMES
from preblock.tasks.building import build
from preblock.tasks.task import Config

BATCH_WINDOWS = 8


@dataclass(frozen=True)
class Copies:
    """One copy of each of some rows. Each is stored with the origin of its frames."""

    rows: pd.DataFrame
    change: str
    features: Features

    @classmethod
    def of(
        cls, rows: pd.DataFrame, change: str, copy: int, noises: Recordings, front_end: Config
    ) -> Copies:
        noises = Recordings(()) if change == frame_copies.ORIGINAL else noises
        settings = [_identity(front_end), change, copy, noises.digest]
        load = partial(_load, front_end, change, copy, noises)
        spans = rows["span"].reset_index(drop=True)
        return cls(rows, change, Features(spans, Extractor(settings, load, BATCH_WINDOWS, cores())))

    def heard(self, numbers: Iterable[int]) -> torch.Tensor:
        return torch.from_numpy(np.stack([self.features[number]["heard"] for number in numbers]))

    @property
    def origin(self) -> np.ndarray:
        origins = [self.features.cut(number, "origin") for number in range(len(self.rows))]
        return np.array(origins, int).reshape(-1, FRAMES)


@dataclass(frozen=True)
class LabelledCopies:
    """Several kinds of copy, numbered as one."""

    places: list[tuple[Features, int]]
    labels: dict[str, torch.Tensor]

    def features(self, numbers: Iterable[int]) -> torch.Tensor:
        places = (self.places[number] for number in numbers)
        return torch.from_numpy(np.stack([features[row]["heard"] for features, row in places]))

    def gather(self, numbers: np.ndarray) -> Batch:
        labels = {name: each[numbers].float() for name, each in self.labels.items()}
        return labels | {"features": self.features(numbers)}


def _identity(front_end: Config) -> list[object]:
    return [front_end, hub.identity(front_end["hub_id"]) if "hub_id" in front_end else None]


def _load(front_end: Config, change: str, copy: int, noises: Recordings) -> Extract:
    sounds = noises.sounds
    run = _session(_encoder_file(front_end)) if "hub_id" in front_end else _eager(front_end)

    def extract(sound: Samples) -> np.ndarray:
        window, origin = frame_copies.make(change, copy, sound, sounds)
        features = run(window[None])[0][0]
        parts = [("heard", np.float16, features.shape), ("origin", np.int32, FRAMES)]
        return np.array((features, origin), parts)

    return lambda batch: [extract(sound) for sound in batch]


def _eager(front_end: Config) -> Runner:
    module = build(front_end)
    return lambda samples: [module(torch.from_numpy(samples)).numpy()]


def _encoder_file(front_end: Config) -> Path:
    """The head learns from the same 8-bit encoder that it will be run on."""

    def write(path: Path) -> None:
        module, example = in_eight_bits(build(front_end)), (torch.zeros(1, WINDOW_SAMPLES),)
        with quiet():
            torch.onnx.export(module, example, path, opset_version=OPSET, external_data=False)

    return cached(f"models/frames-{digest(_identity(front_end))}.onnx", write)


@cache
def _session(path: Path) -> Runner:
    return runner(open_session(path))
