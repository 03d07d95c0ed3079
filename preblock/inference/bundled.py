"""The models that come with the package. `preblock study models` makes their files."""

from pathlib import Path

FOLDER = Path(__file__).parents[1] / "weights"
LIVE, RECORDINGS = NAMES = ("stream", "accurate")
RATER = FOLDER / "assess.npz"


def checkpoint_path(name: str) -> Path:
    return FOLDER / f"{name}.ckpt"


def onnx_path(name: str) -> Path:
    """Only a model without a pretrained encoder is small enough to have this file."""
    return FOLDER / f"{name}.onnx"
