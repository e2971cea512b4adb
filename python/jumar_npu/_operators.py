"""Chooses what serves each ATen operator on `npu`: aclnn, a composite, or the CPU's kernel."""

import math
import re
from functools import cache, partial
from typing import Any

import torch
import torch_npu
from torch import Tensor
from torch._C import DispatchKey
from torch.utils._pytree import tree_leaves, tree_map_only

from jumar_npu._batch_norm import KERNELS as _BATCH_NORM
from jumar_npu._fractal import load
from jumar_npu._host import HostKernel
from jumar_npu._runtime import synchronize
from jumar_npu._vendor import CONVERSIONS, FORMULAS, Kernel, into_out

# torch-npu's own kernels for these reach only aclnn operators that jumar has, in every dtype.
_THROUGH_ACLNN = re.compile(
    r"(gather|index_select|linalg_cross)(\.out)?|scatter_add_?|embedding(_dense_backward)?"
    r"|repeat_interleave\.self_(Tensor|int)|(add|sub|mul|div|neg|relu)_?(\..*)?"
)
# These allocate or describe memory, and compute nothing.
_BOOKKEEPING = re.compile(
    r"(new_)?empty(_like|_strided)?|(_resize_output|resize|resize_as|set|as_strided)_|is_set_to"
    r"|_to_copy|contiguous|_lazy_clone|is_pinned|_pin_memory|record_stream"
)
# Their composites pick fused kernels that the CPU lacks.
_RECURRENT = re.compile(r"(lstm|gru|rnn_tanh|rnn_relu)(_cell)?")

_USUAL_NEGATIVE_NAN = -0x400000  # What x86 makes of 0 / 0.

_libraries: dict[str, torch.library.Library] = {}  # A kernel lasts as long as its library.


def register(name: str, key: str, kernel: Kernel) -> None:
    namespace = name.partition("::")[0]
    if namespace not in _libraries:
        _libraries[namespace] = torch.library.Library(namespace, "IMPL")
    _libraries[namespace].impl(name, kernel, key)


@cache
def overload(name: str) -> Any:
    namespace, _, rest = name.partition("::")
    packet, _, variant = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace), packet), variant or "default")


def _on_host(name: str) -> Kernel:
    made = cache(lambda: HostKernel(overload(name)))  # Most are never called.
    return lambda *args, **kwargs: made()(*args, **kwargs)


def _sorting_bits(on_host: Kernel) -> Kernel:
    """Projects sort int32 through a float view, and count on a device to put -1, a NaN, first."""

    def kernel(x: Tensor, *args: Any, **kwargs: Any) -> Any:
        if x.dtype is torch.float32:
            synchronize()
            bits = load(x).view(torch.int32)
            lowest = (bits < 0) & (bits > _USUAL_NEGATIVE_NAN)
            if lowest.any():
                _, order = on_host(x.masked_fill(lowest.to(x.device), -math.inf), *args, **kwargs)
                return x.gather(args[0] if args else kwargs.get("dim", -1), order), order
        return on_host(x, *args, **kwargs)

    return kernel


def _in_any_integer(of_int64: Kernel) -> Kernel:
    """A device's `one_hot` takes other integers too, and answers in their type."""
    return lambda x, *args: of_int64(x if x.is_floating_point() else x.long(), *args).to(x.dtype)


# Where PyTorch's own kernel needs a correction, to do as a device does.
_CORRECTIONS = {"sort": _sorting_bits, "sort.stable": _sorting_bits, "one_hot": _in_any_integer}


def _as_pytorch_has_it(name: str, key: DispatchKey) -> Kernel:
    return lambda *args, **kwargs: overload(name)._op_dk(key, *args, **kwargs)


def _through_cpu_tensors(name: str) -> Kernel:
    def kernel(*args: Any, **kwargs: Any) -> Any:
        device = next(t.device for t in tree_leaves(args) if isinstance(t, Tensor))
        args, kwargs = tree_map_only(Tensor, Tensor.cpu, (args, kwargs))
        return tree_map_only(Tensor, lambda t: t.to(device), overload(name)(*args, **kwargs))

    return kernel


def _is_view(name: str) -> bool:
    packet, _, variant = name.partition(".")
    results = torch._C._get_schema(packet, variant).returns
    return any(each.alias_info and not each.alias_info.is_write for each in results)


def _has(name: str, key: str) -> bool:
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(name, key))


def _route(name: str) -> None:
    has = partial(_has, name)
    spelling = name.removeprefix("aten::")
    packet = spelling.partition(".")[0]
    if _BOOKKEEPING.fullmatch(packet) or (
        _THROUGH_ACLNN.fullmatch(spelling) and has("PrivateUse1")
    ):
        return
    corrected = _CORRECTIONS.get(spelling, lambda kernel: kernel)
    whole: Kernel | None = None  # Serves autograd too.
    if _RECURRENT.fullmatch(packet):
        whole = _through_cpu_tensors(name)
    elif has("CompositeImplicitAutograd") and not (has("CPU") and has("Autograd")):
        if has("PrivateUse1"):
            whole = corrected(_as_pytorch_has_it(name, DispatchKey.CompositeImplicitAutograd))
    elif packet == "_pack_padded_sequence" and has("PrivateUse1"):  # One result stays on the host.
        register(
            name, "PrivateUse1", _as_pytorch_has_it(name, DispatchKey.CompositeExplicitAutograd)
        )
    elif has("CPU") or (
        has("PrivateUse1")
        and (has("CompositeExplicitAutograd") or has("CompositeExplicitAutogradNonFunctional"))
    ):
        if not _is_view(name):
            register(name, "PrivateUse1", corrected(_on_host(name)))
        if has("AutogradPrivateUse1") and has("Autograd"):
            register(name, "AutogradPrivateUse1", _as_pytorch_has_it(name, DispatchKey.Autograd))
    if whole is not None:
        register(name, "PrivateUse1", whole)
        register(name, "AutogradPrivateUse1", whole)


def _route_vendors(name: str) -> None:
    spelling = name.removeprefix("npu::")
    if spelling in FORMULAS:
        register(name, "PrivateUse1", FORMULAS[spelling])
        if _has(name, "AutogradPrivateUse1"):  # What has no gradient on a device has none here.
            register(name, "AutogradPrivateUse1", FORMULAS[spelling])
    elif formula := FORMULAS.get(spelling.removesuffix(".out")):
        register(name, "PrivateUse1", into_out(formula))


def _keep_to_aclnn() -> None:
    """With `jit_compile`, the default on some SoCs, torch-npu calls aclop in place of aclnn."""
    set_options = torch_npu._C._npu_setOption
    off = {"jitCompile": "disable"}
    set_options(off)
    torch_npu._C._npu_setOption = lambda given: set_options(
        {k: off.get(k, v) for k, v in given.items()}
    )


def install() -> None:
    _keep_to_aclnn()
    for name in torch._C._dispatch_get_all_op_names():
        namespace, _, spelling = name.partition("::")
        if spelling in CONVERSIONS and namespace in ("aten", "npu"):
            register(name, "PrivateUse1", CONVERSIONS[spelling])
        elif spelling in _BATCH_NORM and namespace == "aten":
            register(name, "PrivateUse1", _BATCH_NORM[spelling])
        elif namespace == "aten":
            _route(name)
        elif namespace == "npu":
            _route_vendors(name)
