"""Where and in which precision a transformer's matrix products are done."""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from llvmlite.binding import get_host_cpu_features
from torch.nn import functional

from protloc import UserError

Tensor: TypeAlias = Any
Step: TypeAlias = Callable[[Tensor], Tensor]


def choose_device(device: str) -> str:
    """The device that `device` names, which must exist; for auto, a GPU if there is one."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if device == "auto":
        return next((name for name, found in present.items() if found), "cpu")
    if not present.get(device, True):
        raise UserError(f"PyTorch finds no '{device}' device. Set 'device' to auto or cpu.")
    return device


def bfloat16_pays(device: str) -> bool:
    """Whether this is a CPU with instructions for bfloat16. Without them it is the slowest."""
    return choose_device(device) == "cpu" and bool(get_host_cpu_features().get("avx512bf16"))


def linear(weight: Tensor, bias: Tensor, precision: str) -> Step:
    """x W' + b. The result is bfloat16 in that precision, and otherwise float32."""
    if precision == "int8":
        return _int8_linear(weight, bias)
    if precision == "float32" and weight.is_cpu and torch.backends.mkldnn.is_available():
        # oneDNN uses all of any processor's vector instructions; the default, only Intel's.
        weight, bias = weight.to_mkldnn(), bias.to_mkldnn()
        return lambda x: functional.linear(x.to_mkldnn(), weight, bias).to_dense()
    kind = getattr(torch, precision)
    weight, bias = weight.T.to(kind).contiguous(), bias.to(kind)
    return lambda x: torch.addmm(bias, x.to(kind), weight)


def _int8_linear(weight: Tensor, bias: Tensor) -> Step:
    """Rounds weights to 8 bits and inputs to 7, as PyTorch's former x86 operators did."""
    steps = (weight.abs().amax(1) / 127).clamp_min(1e-12)
    whole = (weight * (1 / steps)[:, None]).round()
    sums = linear(whole, torch.zeros_like(bias), "float32")

    def product(x: Tensor) -> Tensor:
        peaks = x.abs().amax(1, keepdim=True).clamp_min(1e-6)
        x = x / peaks
        low, high = min(float(x.min()), 0), max(float(x.max()), 0)
        exact = (high - low) / 127 or 0.1
        step, zero = x.new_tensor(exact), x.new_tensor(round(-low / exact))
        rounded = torch.addcmul(zero, x, 1 / step).round().clamp_min(0) - zero
        return torch.addcmul(bias, sums(rounded) * (step * steps), peaks)

    return product
