"""Store and print what a run found."""

from pathlib import Path

import pandas as pd

from preblock.console import print_table, say
from preblock.data.examples import Examples
from preblock.data.features import Windows
from preblock.data.pairing import NONE
from preblock.files import write_json
from preblock.metrics.predictions import LABEL_COLUMNS, Predictions
from preblock.report.analyses import CLIPS
from preblock.tasks.checkpoint import Checkpoint
from preblock.training import artifacts, exporting
from preblock.training.config import Config
from preblock.training.folds import FoldTrainer
from preblock.training.settings import task_class
from preblock.training.store import Run


def record(
    run: Run,
    trainer: FoldTrainer,
    table: pd.DataFrame,
    checkpoints: dict[str, Checkpoint],
    files: Path,
) -> None:
    examples, model = trainer.examples, checkpoints[artifacts.MODEL]
    predictions = Predictions(table, examples.clips[LABEL_COLUMNS])
    predictions.table.to_parquet(files / artifacts.PREDICTIONS)
    predictions.labels.to_parquet(files / artifacts.LABELS)
    for name, checkpoint in checkpoints.items():
        checkpoint.save(files / artifacts.checkpoint_name(name))
    calibration = {
        name: {"platt": each.calibration, "thresholds": each.thresholds, "rate": each.rate_rule}
        for name, each in checkpoints.items()
    }
    write_json(files / artifacts.CALIBRATION, calibration)
    if model.sensitivities:
        checks = {"sensitivities": model.sensitivities, "timing": model.timing}
        write_json(files / artifacts.FIELD_CHECKS, checks)
    run.log_folder(files)
    context = _context_rows(examples, trainer.windows)
    run.log_metrics(CLIPS.metrics(predictions, "test") | trainer.metrics() | context)
    run.set_tag("restricted", model.lineage.restricted)
    fits = trainer.fitted[: len(examples.folds)]
    run.set_tag("checkpoint", "best" if all(each.selected for each in fits) else "last")
    if needs := _needs(trainer.config):
        run.set_tag("needs", needs)
        count = context[f"train/pairs_with_{needs}"]
        say(f"{count:,} of {context['train/pairs']:,} training pairs had {needs.replace('_', ' ')}")
    exporting.log_onnx(run, model, examples.clips)
    data = " (simulated speech)" if examples.corpus.simulated else ""
    print_table(f"{run.name}: test results{data}", *CLIPS.summary(predictions, "test"))


def _needs(config: Config) -> str | None:
    """What an ablation has beyond the baseline, and so must have enough rows of."""
    if task_class(config).needs_target_audio:
        return "target_audio"
    return "full_history" if config["model"]["clips"] > 1 else None


def _context_rows(examples: Examples, windows: Windows) -> dict[str, float]:
    """Counts of training pairs, in the fold that has fewest."""
    counts = []
    for fold in examples.folds:
        pairs = examples.rows(fold.train).query(f"target != {NONE}")
        history = windows.index[pairs.index, :-1] != NONE
        counts.append(
            {
                "train/pairs": len(pairs),
                "train/pairs_with_target_audio": (windows.index[pairs["target"], -1] != NONE).sum(),
                "train/pairs_with_some_history": history.any(axis=1).sum(),
                "train/pairs_with_full_history": (history.any(axis=1) & history.all(axis=1)).sum(),
            }
        )
    return pd.DataFrame(counts).min().to_dict()
