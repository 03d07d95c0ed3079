"""One fold's rows of the predictions table."""

from functools import partial

import pandas as pd
from hydra.utils import get_class
from torch import Tensor, nn

from preblock.audio import SAMPLE_RATE_HZ
from preblock.data.augmentation import ROBUSTNESS
from preblock.data.copies import some
from preblock.data.examples import Examples
from preblock.data.features import Windows
from preblock.data.splits import Fold
from preblock.metrics import label_baselines
from preblock.metrics.predictions import (
    LABEL_COLUMNS,
    PAIR_COLUMNS,
    TAIL_MASKS_MS,
    logit_columns,
    tail_suffix,
)
from preblock.tasks.inference import run_network, span_windows
from preblock.training.config import Config


def score_fold(
    network: nn.Module, config: Config, examples: Examples, windows: Windows, fold: Fold
) -> pd.DataFrame:
    """What needs the model is all done now, so that reports need only the table."""
    clips, front_end, parts = examples.clips, config["model"]["front_end"], []
    prior_rate = clips["event"][clips["episode"].isin(fold.train)].mean()
    for part, episodes in (("val", fold.val), ("test", fold.test)):
        rows = examples.rows(episodes)
        index = rows.index.to_numpy()
        columns = logit_columns(run_network(network, windows, index))
        if part == "test" and (hop_samples := front_end.get("hop_samples")):
            for mask_ms in TAIL_MASKS_MS:
                frames = round(mask_ms * SAMPLE_RATE_HZ / 1000 / hop_samples)
                logits = run_network(network, windows, index, partial(_masked, network, frames))
                columns |= logit_columns(logits[:, :2], tail_suffix(mask_ms))
        if names := getattr(get_class(front_end["_target_"]), "names", ()):
            measures = zip(names, windows[index][:, -1].T, strict=True)
            columns |= {f"feature_{name}": values for name, values in measures}
        table = rows[LABEL_COLUMNS + PAIR_COLUMNS].assign(
            fold=fold.name, part=part, row=index, **columns
        )
        if part == "test" and config.get("robustness_clips"):
            table = table.join(_through_worse_microphones(network, config, examples, fold))
        parts.append(table.join(label_baselines.scores(clips, rows, prior_rate)))
    return pd.concat(parts, ignore_index=True)


def _through_worse_microphones(
    network: nn.Module, config: Config, examples: Examples, fold: Fold
) -> pd.DataFrame:
    tested = examples.rows([episode for each in examples.folds for episode in each.test])
    chosen, device = some(tested, config["robustness_clips"]), next(network.parameters()).device
    (ours,) = chosen["episode"].isin(fold.test).to_numpy().nonzero()
    table = pd.DataFrame(index=chosen.index[ours])
    for change in ROBUSTNESS if len(ours) else ():
        spans = [span.changed(change) for span in chosen["span"]]
        windows = span_windows(spans, config["model"]["front_end"], device)
        table[f"event_logit_{change}"] = run_network(network, windows, ours)[:, 0]
    return table


def _masked(network: nn.Module, frames: int, windows: Tensor) -> Tensor:
    windows = windows.clone()
    windows[:, -1, :, windows.shape[-1] - frames :] = 0
    return network(windows)
