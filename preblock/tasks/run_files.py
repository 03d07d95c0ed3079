"""The names of the files that a task leaves in its run."""

CALIBRATION = "calibration.json"
EVENTS = "events.parquet"
LABELS = "labels.parquet"
MODEL = "model"  # the run's own model; those of its folds bear the folds' names


def checkpoint_name(name: str = MODEL) -> str:
    return f"checkpoints/{name}.ckpt"


def weights_name(name: str = MODEL) -> str:
    return f"weights/{name}.npz"
