"""An ONNX file without its pretrained encoder's matrices, which are filled in from the hub.

Such a file is small enough to ship, and filling it takes seconds and no PyTorch.
"""

from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open

from preblock.inference import hub

HUB_KEY = "preblock_encoder"
PREFIX, LEVELS, STEP = "front_end.", ".levels", ".step"  # of the 8-bit layers' tensors


def empty(path: Path, hub_id: str) -> None:
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if tensor.name.endswith(LEVELS):
            tensor.ClearField("raw_data")
    model.metadata_props.add(key=HUB_KEY, value=hub_id)
    onnx.save(model, path)


def fill(hollow: Path, path: Path) -> None:
    model = onnx.load(hollow)
    (hub_id,) = (each.value for each in model.metadata_props if each.key == HUB_KEY)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    with hub.located(hub_id) as folder:
        for layer in [name.removesuffix(LEVELS) for name in tensors if name.endswith(LEVELS)]:
            # Opened anew each time, so that the pages that have been read are let go.
            with safe_open(Path(folder, "model.safetensors"), "numpy") as stored:
                weight = stored.get_tensor(f"model.{layer.removeprefix(PREFIX)}.weight")
            step = onnx.numpy_helper.to_array(tensors[layer + STEP])
            levels = np.rint(weight.reshape(len(step), -1) / step[:, None]).astype(np.int8)
            tensors[layer + LEVELS].raw_data = levels.T.tobytes()
    onnx.save(model, path)
