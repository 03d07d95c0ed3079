"""Our default training beside a plain float32 PyTorch loop over the same CNN and batch."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from preblock.data.batches import Examples, TrainingBatches
from preblock.data.features import Windows
from preblock.hardware import best_device, best_precision
from preblock.labels import HEADS
from preblock.models.cnn import EMBEDDING_SIZE, WIDTHS
from preblock.tasks import fitting
from preblock.training import settings

TITLE = "Training the paper's CNN"
STEPS = 6
SHAPE = (128, 94)


def measure(model: str | None) -> list[dict[str, Any]]:
    config, device = settings.default_config(), best_device()
    clips, rng = STEPS * config["batch_size"], np.random.default_rng(0)
    features = rng.standard_normal((clips, *SHAPE)).astype(np.float16)
    labels = pd.DataFrame(rng.random((clips, len(HEADS))) < 0.3, columns=HEADS, dtype=float)
    plain = _plain_clips_per_s(
        features, labels, config["batch_size"], device
    )  # before malloc is tuned
    with tempfile.TemporaryDirectory() as scratch:
        for epochs in (1, 3):  # the first is the warm-up
            ours = _our_fit(config, features, labels, Path(scratch, str(epochs)), epochs)
    return [
        {
            "device": device.type,
            "precision": best_precision(device),
            "preblock_clips_per_s": ours.clips_per_s,
            "plain_loop_clips_per_s": plain,
            "ratio": ours.clips_per_s / plain,
        }
    ]


def _our_fit(
    config: dict[str, Any], features: np.ndarray, labels: pd.DataFrame, work: Path, epochs: int
) -> Any:
    task: Any = settings.build_task(config)
    task.heads, task.positive_share = HEADS, dict.fromkeys(("event", "target"), 0.3)
    task.network = task.new_network().to(memory_format=torch.channels_last)
    windows = Windows(features, np.arange(len(features))[:, None])
    train = Examples.of_clips(windows, labels.assign(target=labels["preblock"]))
    data = settings.build_data(config, task).serving(train, None, TrainingBatches)
    fitting.fit(task, data, config["trainer"], work, None, epochs=epochs)
    return fitting.Fit.read(work)


def plain_cnn() -> nn.Sequential:
    """The CNN as a textbook would write it."""
    layers: list[nn.Module] = []
    channels = 1
    for stage in WIDTHS:
        for width in stage:
            layers += [nn.Conv2d(channels, width, 3, padding=1), nn.BatchNorm2d(width), nn.ReLU()]
            channels = width
        layers.append(nn.AdaptiveAvgPool2d(1) if stage is WIDTHS[-1] else nn.MaxPool2d(2))
    embedding, heads = nn.Linear(channels, EMBEDDING_SIZE), nn.Linear(EMBEDDING_SIZE, len(HEADS))
    return nn.Sequential(*layers, nn.Flatten(), embedding, nn.ReLU(), heads)


def _plain_clips_per_s(
    features: np.ndarray, labels: pd.DataFrame, batch_size: int, device: torch.device
) -> float:
    network = plain_cnn().to(device)
    optimizer = torch.optim.AdamW(network.parameters())
    inputs, targets = (
        torch.tensor(each).float().split(batch_size)
        for each in (features[:, None], labels.to_numpy())
    )
    ends_s = []
    for batch, wanted in zip(inputs, targets, strict=True):
        loss = nn.functional.binary_cross_entropy_with_logits(
            network(batch.to(device)), wanted.to(device)
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        loss.item()  # waits for an accelerator
        ends_s.append(time.perf_counter())
    return (
        batch_size * (len(ends_s) - 1) / (ends_s[-1] - ends_s[0])
    )  # the first step is the warm-up
