"""eGeMAPS, from openSMILE. Its licence is for research, so it is an extra."""

import warnings
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.audio import SAMPLE_RATE_HZ
from preblock.errors import PreblockError

INSTALL = 'eGeMAPS features need openSMILE: pip install "preblock[opensmile]"'
SHORTEST_SAMPLES = SAMPLE_RATE_HZ // 5
# The fluency paper's Table 1. The other descriptors are those of the vocal tract, the "system".
SOURCE = ("Loudness", "F0semitone", "jitter", "shimmer", "HNR", "logRelF0")


def _smile(level: str) -> Any:
    try:
        import opensmile
    except ImportError as error:
        raise PreblockError(INSTALL) from error
    warnings.filterwarnings("ignore", module="opensmile|audinterface")
    return opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel[level])


class Egemaps(nn.Module):
    """(1, samples) -> (1, 10 ms frames, 25 descriptors), or (1, 1, 88 functionals)."""

    cache_dtype = torch.float32

    def __init__(self, functionals: bool) -> None:
        super().__init__()
        self.smile = _smile("Functionals" if functionals else "LowLevelDescriptors")

    def forward(self, samples: Tensor) -> Tensor:
        samples = functional.pad(samples, (0, max(0, SHORTEST_SAMPLES - samples.shape[1])))
        # openSMILE takes 16-bit samples, into which a full-scale float would wrap around.
        values = self.smile(samples.clamp(-1, 1 - 2**-15).numpy(), SAMPLE_RATE_HZ)
        return torch.tensor(values).reshape(len(self.smile.feature_names), -1).T[None].nan_to_num()


def descriptor_columns(kind: str) -> list[int]:
    """Where the "source" or the "system" descriptors lie among all."""
    if kind not in ("source", "system"):
        raise PreblockError(f"descriptors is {kind}; choose source or system")
    names = _smile("LowLevelDescriptors").feature_names
    return [at for at, name in enumerate(names) if name.startswith(SOURCE) == (kind == "source")]
