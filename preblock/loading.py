"""A file or a run as a model. Only a run costs the import of MLflow, and seldom of torch."""

import tempfile
from os import PathLike
from pathlib import Path

from preblock.errors import PreblockError
from preblock.runtime.model import Model

ONNX_FILE = "model.onnx"
FILE_SUFFIXES = (".onnx", ".tflite", ".mlpackage", ".ckpt", ".pt")


def load_model(reference: str | PathLike[str]) -> Model:
    path = Path(reference).expanduser()
    if (path / ONNX_FILE).is_file():
        return Model(path / ONNX_FILE)
    if path.is_file():
        return Model(path)
    if path.is_dir() and reference != "latest":
        raise PreblockError(f"{path}: holds no {ONNX_FILE}, which is the format that Python runs")
    if not isinstance(reference, str) or path.suffix in FILE_SUFFIXES or len(path.parts) > 1:
        raise PreblockError(f"{path}: no such file")
    return _load_run(reference)


def _load_run(reference: str) -> Model:
    from preblock import artifacts
    from preblock.tracking import Store

    run = Store().find(reference)
    if artifacts.ONNX in run.listing("model"):
        with run.artifact(artifacts.ONNX) as path:
            return Model(path)
    # A restricted model is not stored as ONNX, but its owner may still use it here.
    from preblock.export.graph import Exportable
    from preblock.export.to_onnx import ONNX

    with tempfile.TemporaryDirectory() as scratch:
        (file,) = ONNX.write(Exportable(artifacts.checkpoint(run), run.source), Path(scratch))
        return Model(file.path)
