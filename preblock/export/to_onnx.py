"""ONNX: opset 18, one file, and any batch size unless the model keeps state or scores frames."""

from pathlib import Path

import torch

from preblock.export.eight_bit import has_eight_bit_form, in_eight_bits
from preblock.export.formats import File, Format, quiet
from preblock.export.products import with_products
from preblock.export.window_graph import Exportable
from preblock.inference.description import METADATA_KEY
from preblock.inference.session import open_session, runner
from preblock.inference.stream import Runner

OPSET = 18


def write(module: Exportable, folder: Path) -> list[File]:
    files = [File(folder / "model.onnx", "float32")]
    save(module, files[0].path)
    if has_eight_bit_form(module):
        files.append(File(folder / "model_int8.onnx", "int8"))
        save_fastest(module, files[1].path)
    return files


def save_fastest(module: Exportable, path: Path) -> None:
    """The form that preblock itself runs."""
    save(in_eight_bits(module) if has_eight_bit_form(module) else module, path)


def save(module: Exportable, path: Path) -> None:
    description = module.description
    has_batch = not (description.state_size or description.frames)
    with quiet():
        program = torch.onnx.export(
            with_products(module) if description.state_size else module,
            module.example(batch=1 + has_batch),  # a batch of one is taken for a constant
            input_names=description.graph_inputs,
            output_names=description.graph_outputs,
            dynamic_shapes=({0: "batch"},) if has_batch else None,
            opset_version=OPSET,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of the exporting machine
    program.model.metadata_props[METADATA_KEY] = description.to_json()
    program.save(path, external_data=False)


def runners(path: Path) -> dict[str, Runner]:
    return {"onnxruntime": runner(open_session(path))}


ONNX = Format("ONNX", ".onnx", write, runners)
