"""Those of torch-npu's own operators whose documented meaning is a few calls of ATen.

Each function has its operator's arguments and defaults. Autograd sees through it.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from jumar_npu._fractal import format_cast, format_cast_in_place

Kernel = Callable[..., Any]
Ints = Sequence[int]

_FIRST_VENDOR_DTYPE = 256


def _fresh(view: Tensor) -> Tensor:
    return view.clone(memory_format=torch.contiguous_format)


def _rounded_once(formula: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Computes in float, and gives the first argument's dtype."""

    @wraps(formula)
    def kernel(*args: Any, **kwargs: Any) -> Tensor:
        wide = (a.float() if isinstance(a, Tensor) and a.is_floating_point() else a for a in args)
        return formula(*wide, **kwargs).to(args[0].dtype)

    return kernel


# Layout.


def _cast(x: Tensor, dtype: torch.dtype | int, *_: Any, **__: Any) -> Tensor:
    """A dtype may come as PyTorch's number for it, or as one of the vendor's."""
    if isinstance(dtype, int) and dtype >= _FIRST_VENDOR_DTYPE:
        raise RuntimeError(f"npu_dtype_cast: jumar does not implement the vendor's dtype {dtype}")
    result: Tensor = torch.ops.aten.empty.memory_format(x.shape, dtype=dtype, device=x.device)
    return result.copy_(x)


def _copy(x: Tensor, source: Tensor, *_: Any, **__: Any) -> Tensor:
    return x.copy_(source)


def _confusion_transpose(x: Tensor, perm: Ints, shape: Ints, transpose_first: bool) -> Tensor:
    return _fresh(
        x.permute(*perm).reshape(shape) if transpose_first else x.reshape(shape).permute(*perm)
    )


def _slice(x: Tensor, offsets: Ints, sizes: Ints) -> Tensor:
    for axis, (offset, size) in enumerate(zip(offsets, sizes, strict=True)):
        x = x.narrow(axis, offset, x.shape[axis] - offset if size == -1 else size)
    return _fresh(x)


def _pad(x: Tensor, paddings: Ints) -> Tensor:
    """The pairs start at the first axis, and not at the last."""
    pairs = [*paddings, *[0] * (2 * x.dim() - len(paddings))]
    return F.pad(x, [n for axis in reversed(range(x.dim())) for n in pairs[2 * axis :][:2]])


def _one_hot(x: Tensor, axis: int = -1, depth: int = 1, on: float = 1, off: float = 0) -> Tensor:
    hot = x.unsqueeze(-1) == torch.arange(depth, device=x.device)
    return _fresh(torch.where(hot, on, off).float().movedim(-1, axis))


def _sign_bits_pack(x: Tensor, rows: int) -> Tensor:
    bits = F.pad(x >= 0, (0, -x.numel() % 8)).reshape(rows, -1, 8)
    return (bits << torch.arange(8, device=x.device)).sum(-1).to(torch.uint8)


def _sign_bits_unpack(x: Tensor, rows: int, dtype: torch.dtype) -> Tensor:
    bits = x.unsqueeze(-1) >> torch.arange(8, device=x.device) & 1
    return (2 * bits - 1).to(dtype).reshape(rows, -1)


def _with_int32_indices(reduce: Kernel) -> Kernel:
    def kernel(x: Tensor, dim: int, keepdim: bool = False) -> tuple[Tensor, Tensor]:
        values, indices = reduce(x, dim, keepdim)
        return values, indices.int()

    return kernel


# Layers.


@_rounded_once
def _fast_gelu(x: Tensor) -> Tensor:
    return x * torch.sigmoid(1.702 * x)


@_rounded_once
def _swiglu(x: Tensor, dim: int = -1) -> Tensor:
    gate, value = torch.unflatten(x, dim, (2, -1)).unbind(dim % x.dim())
    return F.silu(gate) * value


@_rounded_once
def _rotary_mul(
    x: Tensor, cos: Tensor, sin: Tensor, mode: str = "half", rotate: Tensor | None = None
) -> Tensor:
    if mode not in ("half", "interleave"):
        raise RuntimeError(f"npu_rotary_mul: the mode is {mode!r}, not 'half' or 'interleave'")
    if rotate is not None:
        return x * cos + x @ rotate * sin
    shape, axis = ((2, -1), -2) if mode == "half" else ((-1, 2), -1)
    first, second = x.unflatten(-1, shape).unbind(axis)
    return x * cos + torch.stack((-second, first), axis).flatten(-2) * sin


@_rounded_once
def _scaled_masked_softmax(x: Tensor, mask: Tensor, scale: float = 1, triu: bool = False) -> Tensor:
    hidden = torch.ones_like(mask, dtype=torch.bool).triu(1) if triu else mask.bool()
    return (x * scale).masked_fill(hidden, -10000).softmax(-1)


@_rounded_once
def _softmax_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return -(labels * logits.log_softmax(-1)).sum(-1)


def _rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    wide = x.float()
    rstd = (wide.square().mean(list(range(-gamma.dim(), 0)), keepdim=True) + epsilon).rsqrt()
    return (wide * rstd * gamma).to(x.dtype), rstd.detach()


def _add_rms_norm(a: Tensor, b: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, ...]:
    total = a.float() + b
    y, rstd = _rms_norm(total, gamma, epsilon)
    return y.to(a.dtype), rstd, total.to(a.dtype)


def _batch_norm_reduce(x: Tensor, _epsilon: float) -> tuple[Tensor, Tensor]:
    wide, axes = x.float(), [0, *range(2, x.dim())]
    return wide.sum(axes), wide.square().sum(axes)


def _convolution(
    x: Tensor, w: Tensor, bias: Tensor | None, stride: Ints, pad: Ints, dilation: Ints, groups: int
) -> Tensor:
    return torch.convolution(x, w, bias, stride, pad, dilation, False, [0] * len(stride), groups)


def _transposed_convolution(
    x: Tensor, w: Tensor, bias: Tensor | None, pad: Ints, extra: Ints, stride: Ints, *rest: Any
) -> Tensor:
    dilation, groups = rest
    return torch.convolution(x, w, bias, stride, pad, dilation, True, extra, groups)


# torch-npu's own gradients suit these, so they serve below autograd.
CONVERSIONS: dict[str, Kernel] = {
    "npu_format_cast": format_cast,
    "npu_format_cast.Tensor": format_cast,
    "npu_format_cast_.acl_format": format_cast_in_place,
    "npu_format_cast_": _copy,
    "npu_dtype_cast": _cast,
    "npu_dtype_cast_": _copy,
    "_npu_dtype_cast": _cast,
    "_npu_dtype_cast_backward": _cast,
    "copy_memory_": _copy,
}

FORMULAS: dict[str, Kernel] = {
    "batch_norm_reduce": _batch_norm_reduce,
    "fast_gelu": _fast_gelu,
    "npu_add_rms_norm": _add_rms_norm,
    "npu_bmmV2": lambda a, b, shape: (a @ b).reshape(shape) if shape else a @ b,
    "npu_broadcast": lambda x, shape: _fresh(x.expand(shape)),
    "npu_confusion_transpose": _confusion_transpose,
    "npu_conv2d": _convolution,
    "npu_conv3d": _convolution,
    "npu_conv_transpose2d": _transposed_convolution,
    "npu_convolution": _convolution,
    "npu_convolution_transpose": _transposed_convolution,
    "npu_fast_gelu": _fast_gelu,
    "npu_gelu": F.gelu,
    "npu_layer_norm_eval": F.layer_norm,
    "npu_linear": F.linear,
    "npu_max.dim": _with_int32_indices(torch.max),
    "npu_min.dim": _with_int32_indices(torch.min),
    "npu_mish": F.mish,
    "npu_one_hot": _one_hot,
    "npu_pad": _pad,
    "npu_reshape": lambda x, shape, _can_refresh=False: _fresh(x.reshape(shape)),
    "npu_rms_norm": _rms_norm,
    "npu_rotary_mul": _rotary_mul,
    "npu_scaled_masked_softmax": _scaled_masked_softmax,
    "npu_sign_bits_pack": _sign_bits_pack,
    "npu_sign_bits_unpack": _sign_bits_unpack,
    "npu_silu": F.silu,
    "npu_silu_": lambda x: F.silu(x, inplace=True),
    "npu_slice": _slice,
    "npu_softmax_cross_entropy_with_logits": _softmax_cross_entropy,
    "npu_sort_v2": lambda x, dim=-1, descending=False: x.sort(dim, descending).values,
    "npu_swiglu": _swiglu,
    "npu_transpose": lambda x, perm, _contiguous=True: _fresh(x.permute(perm)),
}


def into_out(formula: Kernel) -> Kernel:
    """The overload `.out` of a formula."""

    def kernel(*args: Any, out: Tensor) -> Tensor:
        result = formula(*args)
        return out.resize_(result.shape).copy_(result)

    return kernel
