"""Core ML: an ML program for iOS 17. It converts on Linux too, but runs only on macOS."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from preblock.errors import PreblockError
from preblock.export.formats import File, Format, quiet
from preblock.export.window_graph import Exportable
from preblock.inference.description import METADATA_KEY
from preblock.inference.stream import Runner

# The network's convolutions suit the Neural Engine; the front end keeps float32's range.
FLOAT16_OPERATIONS = ("conv", "batch_norm", "max_pool", "relu")
COMPUTE_UNITS = ("CPU_ONLY", "CPU_AND_GPU", "CPU_AND_NE", "ALL")


def obstacle() -> str | None:
    """Without its compiled parts coremltools still imports, and fails only when it writes."""
    try:
        with quiet():
            import coremltools.libmilstoragepython  # noqa: F401
    except ImportError:
        return "it needs coremltools with its compiled parts, as on macOS or x86-64 Linux"
    return None


def write(module: Exportable, folder: Path) -> list[File]:
    description, path = module.description, folder / "model.mlpackage"
    shapes = [list(each.shape) for each in module.example()]
    inputs = list(zip(description.graph_inputs, shapes, strict=True))
    with quiet():
        import coremltools

        model = coremltools.convert(
            torch.export.export(module, module.example()).run_decompositions(_rewrites()),
            inputs=[coremltools.TensorType(name, shape, np.float32) for name, shape in inputs],
            outputs=[
                coremltools.TensorType(name, dtype=np.float32) for name in description.graph_outputs
            ],
            convert_to="mlprogram",
            minimum_deployment_target=coremltools.target.iOS17,
            compute_precision=coremltools.transform.FP16ComputePrecision(
                lambda operation: operation.op_type in FLOAT16_OPERATIONS
            ),
            skip_model_load=True,
        )
        model.short_description = description.notice
        model.user_defined_metadata[METADATA_KEY] = description.to_json()
        model.save(str(path))
        interface = coremltools.utils.load_spec(str(path)).description
    found = (
        [(each.name, list(each.type.multiArrayType.shape)) for each in interface.input],
        [each.name for each in interface.output],
    )
    if found != (inputs, description.graph_outputs):
        raise PreblockError(f"Core ML changed the model's inputs or outputs to {found}")
    return [File(path, "float16")]


def _rewrites() -> dict[Any, Any]:
    """Operations that the converter lacks, in terms of those that it has."""
    aten, defaults = torch.ops.aten, torch.export.default_decompositions()
    lacking = (aten.gru_cell.default, aten.unsafe_split.Tensor)
    return {aten.alias.default: torch.clone} | {each: defaults[each] for each in lacking}


def runners(path: Path) -> dict[str, Runner]:
    if sys.platform != "darwin":
        return {}
    import coremltools

    def runner(model: Any) -> Runner:
        interface = model.get_spec().description

        def run(*inputs: np.ndarray) -> list[np.ndarray]:
            outputs = model.predict(
                dict(zip((each.name for each in interface.input), inputs, strict=True))
            )
            return [outputs[each.name] for each in interface.output]

        return run

    return {
        f"Core ML {unit}": runner(
            coremltools.models.MLModel(str(path), compute_units=coremltools.ComputeUnit[unit])
        )
        for unit in COMPUTE_UNITS
    }


COREML = Format("Core ML", ".mlpackage", write, runners, obstacle)
