"""A hop's convolutions as matrix products, which onnxruntime does sooner on so few frames."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from preblock.export.window_graph import Exportable
from preblock.models.causal import Layer


def with_products(module: Exportable) -> Exportable:
    module = deepcopy(module)
    for layer in [each for each in module.modules() if isinstance(each, Layer)]:
        layer.add_module("conv", Product(fuse_conv_bn_eval(layer.conv, layer.norm)))
        layer.add_module("norm", nn.Identity())
    return module.eval()


class Product(nn.Module):
    """Equal to the convolution, for a batch of one."""

    def __init__(self, conv: nn.Conv1d) -> None:
        super().__init__()
        self.taps = range(0, conv.dilation[0] * conv.kernel_size[0], conv.dilation[0])
        self.stride, self.bias = conv.stride[0], conv.bias
        self.weight = nn.Parameter(conv.weight.transpose(1, 2).flatten(1))

    def forward(self, frames: Tensor) -> Tensor:
        starts = range(0, frames.shape[2] - self.taps[-1], self.stride)
        heard = torch.tensor([start + tap for start in starts for tap in self.taps])
        rows = frames.mT.index_select(1, heard).reshape(len(starts), -1)
        return functional.linear(rows, self.weight, self.bias)[None].mT
