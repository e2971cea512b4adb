"""Tensors in the format FRACTAL_NZ, whose bytes an extension's own cube kernels read.

Such a tensor has the shape and strides of a plain one. Its storage holds each matrix as strips of
columns, one after another, and padded with zeros.
"""

import math
from typing import Any

import torch
import torch.nn.functional as F
import torch_npu
from torch import Tensor

from jumar_npu._runtime import on_host, synchronize

_NZ = 29
_ROWS = 16
_any_made = False


def _plain_form(tensor: Tensor) -> Tensor | None:
    """The shape and dtype of what the storage holds in strips, as a tensor without data."""
    return getattr(tensor.untyped_storage(), "_jumar_plain_form", None) if _any_made else None


def is_fractal(tensor: Tensor) -> bool:
    return _plain_form(tensor) is not None


def _strips(tensor: Tensor, form: Tensor) -> Tensor:
    """The storage on the host, as [..., padded rows, strips, columns of a strip]."""
    *batch, rows, columns = form.shape
    width = 32 if form.element_size() == 1 else 16
    shape = (*batch, -(-columns // width), -(-rows // _ROWS) * _ROWS, width)
    storage = tensor.untyped_storage()
    memory = torch._C._construct_storage_from_data_pointer(
        storage.data_ptr(), torch.device("cpu"), storage.nbytes()
    )
    elements = torch.empty(0, dtype=form.dtype, device="cpu").set_(memory)
    return elements[: math.prod(shape)].view(shape).transpose(-2, -3)


def _read_storage(tensor: Tensor, form: Tensor) -> tuple[Tensor, Tensor]:
    """A plain copy of the whole storage, and the part of that which `tensor` views."""
    matrices = _strips(tensor, form).flatten(-2)[..., : form.shape[-2], : form.shape[-1]]
    whole = matrices.clone(memory_format=torch.contiguous_format)
    elements = whole.view(-1).view(tensor.dtype)
    return whole, elements.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def load(tensor: Tensor) -> Tensor:
    """`on_host`, or a plain copy."""
    form = _plain_form(tensor)
    return on_host(tensor) if form is None else _read_storage(tensor, form)[1]


def store(tensor: Tensor, values: Tensor) -> None:
    form = _plain_form(tensor)
    if form is None:
        on_host(tensor).copy_(values)
        return
    whole, part = _read_storage(tensor, form)
    part.copy_(values)
    strips = _strips(tensor, form)
    rows, count, width = strips.shape[-3:]
    padding = (0, count * width - form.shape[-1], 0, rows - form.shape[-2])
    strips.copy_(F.pad(whole, padding).unflatten(-1, (count, width)))


def format_cast(x: Tensor, wanted: int | Tensor, *_: Any, **__: Any) -> Tensor:
    """No other format is told from the plain one, and NZ only once a program has allowed it."""
    global _any_made
    to_fractal = is_fractal(wanted) if isinstance(wanted, Tensor) else wanted == _NZ
    is_allowed = torch_npu._C._npu_getOption("ALLOW_INTERNAL_FORMAT") not in (None, b"disable")
    to_fractal &= is_allowed and x.dim() >= 2 and x.numel() > 0
    if to_fractal == is_fractal(x):
        return x
    if to_fractal:
        result: Tensor = torch_npu.empty_with_format(
            x.shape, dtype=x.dtype, device=x.device, acl_format=_NZ
        )
        form = torch.empty(x.shape, dtype=x.dtype, device="meta")
        vars(result.untyped_storage())["_jumar_plain_form"] = form
        _any_made = True
    else:
        result = torch.empty(x.shape, dtype=x.dtype, device=x.device)
    synchronize()
    store(result, load(x))
    return result


def format_cast_in_place(x: Tensor, wanted: int, *_: Any, **__: Any) -> Tensor:
    result = format_cast(x, wanted)
    return x if result is x else x.set_(result)  # type: ignore[call-overload]
