"""TFLite (LiteRT), with float32 and with float16 weights. Needs the `tflite` extra."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from preblock.export.formats import File, Format, quiet
from preblock.export.window_graph import Exportable
from preblock.inference.description import METADATA_KEY, Description
from preblock.inference.stream import Runner, first_state

INSTALL = 'TFLite needs an extra, on Linux: run `pip install ".[tflite]"` in the preblock folder'


def installed() -> bool:
    return find_spec("litert_torch") is not None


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
    with quiet():
        import litert_torch
        from ai_edge_quantizer import algorithm_manager, qtyping, quantizer

        example = dict(zip(module.description.graph_inputs, module.example(), strict=True))
        litert_torch.convert(Named(module).eval(), sample_kwargs=example).export(str(full))
        halver = quantizer.Quantizer(full.read_bytes())
        halver.add_weight_only_config(
            ".*",
            qtyping.TFLOperationName.CONV_2D,
            num_bits=16,
            algorithm_key=algorithm_manager.AlgorithmName.FLOAT_CASTING,
        )
        half.write_bytes(halver.quantize().quantized_model)
        for path in (full, half):
            _describe(path, module.description)
    return [File(full, "float32"), File(half, "float16")]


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


TFLITE = Format(".tflite", write, runners)
