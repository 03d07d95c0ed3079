"""TFLite (LiteRT), with float32 and with float16 weights. Needs the `tflite` extra.

The converter needs an older torch than ours, so uv gives it an environment of its own.
"""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from preblock.console import say
from preblock.errors import PreblockError
from preblock.export.formats import File, Format, quiet
from preblock.export.window_graph import Exportable
from preblock.inference.description import METADATA_KEY, Description
from preblock.inference.stream import Runner, first_state

CONVERTER = Path(__file__).with_name("tflite_converter.py")


def obstacle() -> str | None:
    if not (find_spec("ai_edge_litert") and find_spec("uv")):
        return "it needs preblock's `tflite` extra, on Linux or macOS"
    if _run_converter("--help", UV_OFFLINE="1").returncode:
        say("Downloading the TFLite converter, several GB; this happens once")
        if (result := _run_converter("--help")).returncode:
            return f"uv could not install its converter: {' '.join(result.stderr.split())}"
    return None


class Named(nn.Module):
    """The converter names a signature's inputs and outputs after keywords and keys."""

    def __init__(self, module: Exportable) -> None:
        super().__init__()
        self.module = module

    def forward(self, **inputs: Tensor) -> dict[str, Tensor]:
        outputs = self.module(*(inputs[name] for name in self.module.description.graph_inputs))
        return dict(zip(self.module.description.graph_outputs, outputs, strict=True))


def write(module: Exportable, folder: Path) -> list[File]:
    full, half = folder / "model.tflite", folder / "model_float16.tflite"
    example = dict(zip(module.description.graph_inputs, module.example(), strict=True))
    with tempfile.TemporaryDirectory() as scratch, quiet():
        program = Path(scratch, "model.pt2")
        traced = torch.export.export(Named(module).eval(), (), example)
        # This also leaves no in-place operation, which the converter cannot take.
        traced = traced.run_decompositions({torch.ops.aten.gelu.default: _gelu})
        torch.export.save(traced, program)
        result = _run_converter(program, full, half)
    if result.returncode:
        last_line = result.stderr.strip().rpartition("\n")[2]
        raise PreblockError(f"the TFLite converter failed: {last_line or result.returncode}")
    for path in (full, half):
        _describe(path, module.description)
    return [File(full, "float32"), File(half, "float16")]


def _gelu(values: Tensor, approximate: str = "none") -> Tensor:
    """The converter fails on erf, so this has Abramowitz and Stegun's 7.1.26, good to 2e-7."""
    size = values.abs()
    t = 1 / (1 + 0.3275911 / 2**0.5 * size)
    series = t * 1.061405429
    for coefficient in (-1.453152027, 1.421413741, -0.284496736, 0.254829592):
        series = (series + coefficient) * t
    return values.relu() - size / 2 * series * (-size * size / 2).exp()


def _run_converter(*arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    from uv import find_uv_bin

    return subprocess.run(
        [find_uv_bin(), "run", "-q", "--python", sys.executable, "--script", CONVERTER, *arguments],
        env=os.environ | variables | {"PYTHONSAFEPATH": "1"},  # our modules would shadow its own
        capture_output=True,
        text=True,
        errors="replace",
    )


def read_description(path: Path) -> Description:
    from ai_edge_litert.tools import flatbuffer_utils

    model = flatbuffer_utils.read_model_from_bytearray(path.read_bytes())
    buffers = {entry.name: model.buffers[entry.buffer].data for entry in model.metadata}
    return Description.from_json(bytes(buffers[METADATA_KEY.encode()]).decode())


def _describe(path: Path, description: Description) -> None:
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.tools import flatbuffer_utils

    model = flatbuffer_utils.read_model_from_bytearray(path.read_bytes())
    entry = schema.MetadataT(name=METADATA_KEY, buffer=len(model.buffers))
    model.buffers.append(
        schema.BufferT(data=np.frombuffer(description.to_json().encode(), "uint8"))
    )
    model.metadata = [*(model.metadata or []), entry]
    path.write_bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def runners(path: Path) -> dict[str, Runner]:
    with quiet():
        from ai_edge_litert.interpreter import Interpreter

        signature = Interpreter(
            model_content=path.read_bytes(), num_threads=1
        ).get_signature_runner()
        description = read_description(path)

        def run(*inputs: np.ndarray) -> list[np.ndarray]:
            outputs = signature(**dict(zip(description.graph_inputs, inputs, strict=True)))
            return [outputs[name] for name in description.graph_outputs]

        silence = np.zeros([1, *description.input_shape], np.float32)
        run(silence, *first_state(description))  # the first call prints a notice
    return {"LiteRT": run}


TFLITE = Format("TFLite", ".tflite", write, runners, obstacle)
