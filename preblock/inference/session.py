"""onnxruntime, set up the same way wherever it is used."""

import os
from pathlib import Path

from preblock.errors import PreblockError
from preblock.inference.stream import Runner

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

ERRORS_ONLY = 3
MAX_THREADS = 8


def cores() -> int:
    """How many to spread work over. As for other libraries, OMP_NUM_THREADS lowers it."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(
        MAX_THREADS,
        os.cpu_count() or 1,
        int(asked) if asked.isdecimal() and int(asked) else MAX_THREADS,
    )


def runner(session: onnxruntime.InferenceSession) -> Runner:
    inputs, outputs = (
        [each.name for each in side] for side in (session.get_inputs(), session.get_outputs())
    )
    return lambda *arrays: session.run(outputs, dict(zip(inputs, arrays, strict=True)))


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    """One thread a call: scores then repeat exactly, and a live stream leaves other cores idle."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = ERRORS_ONLY
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base class
        raise PreblockError("not an ONNX model, or cut off") from error
