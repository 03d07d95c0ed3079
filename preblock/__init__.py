"""Detect and predict stuttering events in speech. Not a diagnostic tool."""

from os import PathLike
from typing import TYPE_CHECKING

from preblock.errors import PreblockError

if TYPE_CHECKING:
    from preblock.runtime.model import Model

__all__ = ["PreblockError", "load"]


def load(model: str | PathLike[str]) -> "Model":
    """Open an exported ONNX file, the folder that holds one, or a run (id, name or "latest")."""
    from preblock.loading import load_model  # so that importing the package costs nothing

    return load_model(model)
