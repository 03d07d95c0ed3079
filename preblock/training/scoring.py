"""One fold's rows of the predictions table."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from hydra.utils import get_class
from torch import Tensor, nn

from preblock.audio import SAMPLE_RATE_HZ
from preblock.data.examples import Examples
from preblock.data.features import Windows
from preblock.data.splits import Fold
from preblock.evaluation import label_baselines
from preblock.evaluation.predictions import LABEL_COLUMNS, PAIR_COLUMNS, TAIL_MASKS_MS, score_column
from preblock.labels import HEADS
from preblock.tasks.inference import run_network


def score_fold(
    network: nn.Module, model: dict[str, Any], examples: Examples, windows: Windows, fold: Fold
) -> pd.DataFrame:
    clips, parts = examples.clips, []
    prior_rate = clips["event"][clips["episode"].isin(fold.train)].mean()
    for part, episodes in (("val", fold.val), ("test", fold.test)):
        rows = examples.rows(episodes)
        index = rows.index.to_numpy()
        columns = _logit_columns(run_network(network, windows, index))
        # Masking needs the model, so it is done now and reports need only the table.
        if part == "test" and (hop_samples := model["front_end"].get("hop_samples")):
            for mask_ms in TAIL_MASKS_MS:
                frames = round(mask_ms * SAMPLE_RATE_HZ / 1000 / hop_samples)
                logits = run_network(network, windows, index, partial(_masked, network, frames))
                columns |= _logit_columns(logits, mask_ms)
        if names := getattr(get_class(model["front_end"]["_target_"]), "names", ()):
            measures = zip(names, windows[index][:, -1].T, strict=True)
            columns |= {f"feature_{name}": values for name, values in measures}
        table = rows[LABEL_COLUMNS + PAIR_COLUMNS].assign(
            fold=fold.name, part=part, row=index, **columns
        )
        parts.append(table.join(label_baselines.scores(clips, rows, prior_rate)))
    return pd.concat(parts, ignore_index=True)


def _logit_columns(logits: np.ndarray, mask_ms: int = 0) -> dict[str, np.ndarray]:
    return {
        score_column(head, mask_ms, "logit"): logits[:, index] for index, head in enumerate(HEADS)
    }


def _masked(network: nn.Module, frames: int, windows: Tensor) -> Tensor:
    windows = windows.clone()
    windows[:, -1, :, windows.shape[-1] - frames :] = 0
    return network(windows)
