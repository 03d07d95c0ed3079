"""The bundled models beside those that they replace."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from preblock.audio import WINDOW_SAMPLES
from preblock.bench.latency import one_push, untrained_cnn
from preblock.bench.timing import noise, times_ms
from preblock.export.graph import exportable
from preblock.export.to_onnx import ONNX
from preblock.hardware import one_thread
from preblock.inference import bundled
from preblock.models.pretrained import quiet_transformers
from preblock.training.loading import load_model

TITLE = "Median time of one decision, front end included, on one thread"
SLOW_TRIALS = 10


def measure(model: str | None) -> list[dict[str, Any]]:
    transformers = quiet_transformers()
    with tempfile.TemporaryDirectory() as scratch:
        (file,) = ONNX.write(exportable(*untrained_cnn()), Path(scratch))
        cnn = load_model(file.path)
    wav2vec2 = transformers.Wav2Vec2Model(transformers.Wav2Vec2Config()).eval()  # the base size
    window = noise(WINDOW_SAMPLES)
    with one_thread(), torch.no_grad():
        timed = {
            (bundled.LIVE, "the paper's CNN"): (
                times_ms(one_push(load_model(bundled.LIVE))),
                times_ms(one_push(cnn)),
            ),
            (bundled.RECORDINGS, "the wav2vec2 probe"): (
                times_ms(partial(load_model(bundled.RECORDINGS).score, window), SLOW_TRIALS),
                times_ms(partial(wav2vec2, torch.from_numpy(window)[None]), SLOW_TRIALS),
            ),
        }
    return [
        {
            "model": name,
            "microseconds": round(1000 * np.median(ours)),
            "beside": other,
            "its_microseconds": round(1000 * np.median(theirs)),
            "ratio": float(np.median(theirs) / np.median(ours)),
        }
        for (name, other), (ours, theirs) in timed.items()
    ]
