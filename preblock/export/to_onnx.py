"""ONNX: opset 18, one file, any batch size."""

from pathlib import Path

import torch

from preblock.export.formats import File, Format, Runner, quiet
from preblock.export.graph import Exportable
from preblock.runtime.description import METADATA_KEY
from preblock.runtime.session import open_session

OPSET = 18


def write(module: Exportable, folder: Path) -> list[File]:
    description, path = module.description, folder / "model.onnx"
    with quiet():
        program = torch.onnx.export(
            module,
            module.example(batch=2),  # a batch of one would be taken for a constant
            input_names=[description.input],
            output_names=description.outputs,
            dynamic_shapes=({0: "batch"},),
            opset_version=OPSET,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of the exporting machine
    program.model.metadata_props[METADATA_KEY] = description.to_json()
    program.save(path, external_data=False)
    return [File(path, "float32")]


def runners(path: Path) -> dict[str, Runner]:
    session = open_session(path)
    name = session.get_inputs()[0].name
    return {"onnxruntime": lambda batch: session.run(None, {name: batch})}


ONNX = Format(".onnx", write, runners)
