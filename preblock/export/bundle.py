"""Export to several formats at once: every file passes its checks, or none is written."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from preblock.errors import PreblockError
from preblock.export import to_tflite
from preblock.export.graph import exportable
from preblock.export.parity import Parity
from preblock.export.to_coreml import COREML
from preblock.export.to_onnx import ONNX
from preblock.files import replace, scratch_folder, write_json
from preblock.tasks.checkpoint import Checkpoint

FORMATS = {"onnx": ONNX, "coreml": COREML, "tflite": to_tflite.TFLITE}
PARITY_FILE = "parity.json"


def available_formats() -> list[str]:
    return [name for name in FORMATS if name != "tflite" or to_tflite.installed()]


def export(
    checkpoint: Checkpoint,
    source_run: dict[str, str],
    speech: np.ndarray,
    out: Path,
    formats: Sequence[str],
    input_kind: str = "samples",
) -> dict[str, Any]:
    """Write the files and parity.json into `out`, and return each new file's parity."""
    if "tflite" in formats and not to_tflite.installed():
        raise PreblockError(to_tflite.INSTALL)
    module = exportable(checkpoint, source_run, input_kind)
    parity = Parity(exportable(checkpoint, source_run, input_kind, portable=False), speech)
    header = {"source_run": source_run, "input": input_kind}
    earlier = _earlier_files(out, header)
    with scratch_folder(out if out.is_dir() else out.parent, f"export-{out.name}") as scratch:
        files = {
            file.path.name: parity.check(file, FORMATS[name].runners(file.path))
            for name in dict.fromkeys(formats)
            for file in FORMATS[name].write(module, scratch)
        }
        out.mkdir(exist_ok=True)
        for name in files:
            replace(scratch / name, out / name)
    write_json(out / PARITY_FILE, header | {"files": earlier | files})
    return files


def _earlier_files(out: Path, header: dict[str, Any]) -> dict[str, Any]:
    """Files of the same model that are already there. Another model's are never overwritten."""
    if not (out / PARITY_FILE).exists():
        return {}
    earlier = json.loads((out / PARITY_FILE).read_bytes())
    files = {name: entry for name, entry in earlier.pop("files").items() if (out / name).exists()}
    if files and earlier != header:
        raise PreblockError(
            f"{out} holds the {earlier['input']} export of run {earlier['source_run']['id']}; "
            "choose another folder, or empty this one"
        )
    return files
