"""Where and in which precision a transformer's matrix products are done."""

from collections.abc import Callable
from math import log2
from typing import Any, TypeAlias

import torch
from llvmlite.binding import get_host_cpu_features
from torch.nn import functional

from protloc import UserError

Tensor: TypeAlias = Any
Step: TypeAlias = Callable[[Tensor], Tensor]

_SCORES_AT_ONCE = 2**19
"""Attention scores that stay in the processor's cache from one step to the next."""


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
    kind = getattr(torch, precision)
    weight, bias = weight.T.to(kind).contiguous(), bias.to(kind)
    return lambda x: torch.addmm(bias, x.to(kind), weight)


def attend(queries: Tensor, keys: Tensor, values: Tensor, precision: str) -> Tensor:
    """Scaled dot-product attention. Arguments and result are (heads, tokens, size)."""
    if precision != "bfloat16":
        return functional.scaled_dot_product_attention(queries[None], keys[None], values[None])[0]
    # A large score loses its fraction in bfloat16. So each query's greatest score is found first,
    # and subtracted within the product, through one more column. That column also sums the weights.
    heads, count, size = queries.shape
    wide = queries.new_zeros((3, heads, count, size + 2), dtype=torch.bfloat16)
    wide[0, ..., :size] = queries * (log2(torch.e) / size**0.5)
    wide[1, ..., :size], wide[2, ..., :size], wide[1:, ..., size] = keys, values, 1
    sums = []
    for some in wide.split(max(1, _SCORES_AT_ONCE // count**2), dim=1):
        asking, offered, given = some
        # Bits compare faster, and as the numbers do. A negative maximum needs the slow way.
        scores = asking @ offered.mT
        greatest = scores.view(torch.int16).amax(-1).view(torch.bfloat16)
        negative = greatest.signbit()
        greatest[negative] = scores[negative].amax(-1)
        asking[..., size] = -greatest
        sums.append((asking @ offered.mT).exp2_() @ given)
    summed = torch.cat(sums)
    return summed[..., :size] / summed[..., size, None]


def _int8_linear(weight: Tensor, bias: Tensor) -> Step:
    """Rounds weights to 8 bits and inputs to 7, as PyTorch's former x86 operators did."""
    steps = (weight.abs().amax(1) / 127).clamp_min(1e-12)
    whole = (weight * (1 / steps)[:, None]).round().T.contiguous()

    def product(x: Tensor) -> Tensor:
        peaks = x.abs().amax(1, keepdim=True).clamp_min(1e-6)
        x = x / peaks
        low, high = min(float(x.min()), 0), max(float(x.max()), 0)
        exact = (high - low) / 127 or 0.1
        step, zero = x.new_tensor(exact), x.new_tensor(round(-low / exact))
        rounded = torch.addcmul(zero, x, 1 / step).round().clamp_min(0) - zero
        return torch.addcmul(bias, (rounded @ whole) * (step * steps), peaks)

    return product
