"""Detect and predict stuttering events in speech. Not a diagnostic tool."""

from os import PathLike
from typing import TYPE_CHECKING

from preblock.errors import PreblockError

if TYPE_CHECKING:
    from preblock.inference.model import Model

__all__ = ["PreblockError", "load"]


def load(model: str | PathLike[str] = "stream") -> Model:
    """Open "stream", "accurate", an exported ONNX file or its folder, or a run."""
    from preblock.training.loading import load_model  # so that importing the package costs nothing

    return load_model(model)
