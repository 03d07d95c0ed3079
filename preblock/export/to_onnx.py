"""ONNX: opset 18, one file, and any batch size unless the model keeps state."""

from pathlib import Path

import torch

from preblock.export.formats import File, Format, quiet
from preblock.export.products import with_products
from preblock.export.window_graph import Exportable
from preblock.inference.description import METADATA_KEY
from preblock.inference.session import open_session, runner
from preblock.inference.stream import Runner

OPSET = 18


def write(module: Exportable, folder: Path) -> list[File]:
    description, path = module.description, folder / "model.onnx"
    with quiet():
        program = torch.onnx.export(
            with_products(module) if description.state_size else module,
            module.example(batch=2),  # a batch of one would be taken for a constant
            input_names=description.graph_inputs,
            output_names=description.graph_outputs,
            dynamic_shapes=None if description.state_size else ({0: "batch"},),
            opset_version=OPSET,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of the exporting machine
    program.model.metadata_props[METADATA_KEY] = description.to_json()
    program.save(path, external_data=False)
    return [File(path, "float32")]


def runners(path: Path) -> dict[str, Runner]:
    return {"onnxruntime": runner(open_session(path))}


ONNX = Format("ONNX", ".onnx", write, runners)
