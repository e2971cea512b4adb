"""Runs an ATen operator for NPU tensors on PyTorch's CPU kernel, in place on device memory."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import torch_npu
from torch import Tensor

from jumar_npu._fractal import is_fractal, load, store
from jumar_npu._runtime import on_host, synchronize

_CPU = torch.device("cpu")
_HAS_NAMES = hasattr(Tensor, "has_names")

# A device takes these with some arguments on the host.
_MIXES_DEVICES = re.compile(
    r"(_foreach_)?copy_|_?(unsafe_)?index(_put(_impl)?_?)?|_ctc_loss(_backward)?"
)
# The CPU has 16-bit kernels for these, but they round after each step or are very slow.
_BETTER_IN_FLOAT = re.compile(
    r"(add|badd)?b?mm_?|add(mv|r)_?|.*conv(olution|_).*|.*_loss.*|binary_cross_entropy.*|(cum)?prod_?"
    r"|native_\w+_norm_backward|grid_sampler_.d(_backward)?"
)
# A device takes these arguments as int32 too.
_INDICES = re.compile(r"(?!.*embedding).*:(index|indices)|(nll|multi).*loss.*:target")
_LACKS_A_KERNEL = re.compile(r"Half|BFloat16|[Ll]ow precision|half to float")

_TO_FLOAT = {
    torch.float16: torch.float32,
    torch.bfloat16: torch.float32,
    torch.complex32: torch.complex64,
}

_seeding = threading.RLock()


@contextmanager
def _seeded_from(generator: torch.Generator) -> Iterator[None]:
    """Lends the CPU's generator a state that follows from the NPU's, which then moves on."""
    with _seeding:
        state, offset = torch.default_generator.get_state(), generator.get_offset()
        generator.set_offset(offset + 4)
        torch.default_generator.manual_seed(hash((generator.initial_seed(), offset)))
        try:
            yield
        finally:
            torch.default_generator.set_state(state)


def _unnamed(tensor: Any) -> Any:
    """A Python kernel cannot return named dimensions. The caller gets its own tensor regardless."""
    return tensor.rename(None) if _HAS_NAMES and tensor.has_names() else tensor


class _Call:
    """The arguments of one call, on their way to the host, and its results on their way back."""

    __slots__ = ("device", "generator", "kernel", "narrow", "stand_ins", "wide", "widen")

    def __init__(self, kernel: "HostKernel", widen: dict[torch.dtype, torch.dtype]) -> None:
        self.kernel = kernel
        self.widen = widen
        self.device: torch.device | None = None
        self.generator: torch.Generator | None = None
        self.narrow: torch.dtype | None = None  # The 16-bit type that was widened.
        self.wide = False  # Whether the call itself asks for float32.
        self.stand_ins: list[tuple[Tensor, Tensor]] = []  # Written on the host, and copied back.

    def lower(self, value: Any, role: str = "") -> Any:
        if isinstance(value, Tensor):
            return self._lower_tensor(value, role)
        if isinstance(value, list):
            return [self.lower(each, role) for each in value]
        if isinstance(value, torch.device) and value.type == "npu":
            self.device = value
            return _CPU
        if isinstance(value, torch.dtype) and self.widen:
            self.narrow, self.wide = value, value not in self.widen
            return self.widen.get(value, value)
        if isinstance(value, torch.Generator):
            if value.device.type != "npu":
                raise RuntimeError(
                    f"Expected a 'npu' device type for generator but found '{value.device.type}'"
                )
            self.generator = value
            return None
        return value

    def _lower_tensor(self, tensor: Tensor, role: str) -> Tensor:
        device = tensor.device
        if tensor.is_cpu or tensor.is_meta:
            if not self.kernel.mixes_devices and (role not in ("", "index") or tensor.dim() > 0):
                self._refuse(device)
            return tensor
        if self.device is None:
            self.device = device
        elif (
            device != self.device
            and not self.kernel.mixes_devices
            and self.device.index is not None
        ):
            self._refuse(device)
        if role == "index":
            return load(tensor).long() if tensor.dtype is torch.int32 else load(tensor)
        dtype = None
        if self.widen:
            dtype = self.widen.get(tensor.dtype)
            self.wide |= tensor.dtype is torch.float32
            if dtype is torch.float32:
                self.narrow = self.narrow or tensor.dtype
        # Only a tensor of the host's own can be resized there.
        if role == "out" or (role and tensor.numel() == 0):
            host = torch.empty(tensor.shape, dtype=dtype or tensor.dtype, device=_CPU)
        elif dtype is not None or is_fractal(tensor):
            host = load(tensor).to(dtype or tensor.dtype)
        else:
            return on_host(tensor)
        if role:
            self.stand_ins.append((tensor, host))
        return host

    def _refuse(self, other: torch.device) -> None:
        raise RuntimeError(
            "Expected all tensors to be on the same device, but found at least two devices, "
            f"{self.device or 'npu'} and {other}! (in {self.kernel.op.name()})"
        )

    def lift(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.lift(each) for each in value]
        if not isinstance(value, Tensor):
            return value
        if value.layout is not torch.strided:
            return value.to(self.device)
        if value.is_quantized:
            raise RuntimeError(f"{self.kernel.op.name()}: jumar has no quantized tensors on an NPU")
        narrows = self.narrow and not self.wide and value.dtype is torch.float32
        dtype = self.narrow if narrows else value.dtype
        result = torch.empty(value.shape, dtype=dtype, device=self.device)
        on_host(result).copy_(value)
        return result

    def copy_back(self) -> None:
        for tensor, host in self.stand_ins:
            if tensor.shape != host.shape:
                tensor.resize_(host.shape)
                synchronize()  # Growing copies the old contents, on the stream.
            store(tensor, host)


class HostKernel:
    """The kernel of one overload. Like a device, it gives contiguous results."""

    def __init__(self, op: Any) -> None:
        self.op = op
        name, arguments = op.overloadpacket.__name__, op._schema.arguments
        self.mixes_devices = bool(_MIXES_DEVICES.fullmatch(name))
        self._widen = _TO_FLOAT if _BETTER_IN_FLOAT.fullmatch(name) else {}
        self._is_random = torch.Tag.nondeterministic_seeded in op.tags
        self._names = [each.name for each in arguments]
        written = [each for each in arguments if each.alias_info and each.alias_info.is_write]
        self._roles = {
            each: "index" for each in self._names if _INDICES.fullmatch(f"{name}:{each}")
        }
        self._roles |= {each.name: "out" if each.is_out else "in place" for each in written}
        # For each result, the argument that it is, if it is one.
        by_alias = {frozenset(each.alias_info.before_set): each.name for each in written}
        self._results = [
            by_alias[frozenset(each.alias_info.before_set)] if each.alias_info else None
            for each in op._schema.returns
        ]
        # A number that PyTorch wrapped as a tensor arrives as a number, which few overloads accept.
        self._tensor_positions = [
            position
            for position, each in enumerate(arguments)
            if isinstance(each.type, torch.TensorType) and not each.kwarg_only
            if not torch._C._should_allow_numbers_as_tensors(name)
        ]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        synchronize()
        if torch.is_autocast_enabled("cpu"):
            with torch.autocast("cpu", enabled=False):
                return self(*args, **kwargs)
        try:
            return self._run(_Call(self, self._widen), args, kwargs)
        except RuntimeError as error:
            if self._widen is _TO_FLOAT or not self._lacks_a_kernel(error):
                raise
        return self._run(_Call(self, _TO_FLOAT), args, kwargs)

    @staticmethod
    def _lacks_a_kernel(error: RuntimeError) -> bool:
        """Whether a 16-bit type is the trouble, and not a mix of types, which a device refuses."""
        text = str(error)
        return bool(_LACKS_A_KERNEL.search(text)) and not re.search("Float\\b|same dtype", text)

    def _run(self, call: _Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        roles, op = self._roles, self.op
        if roles:
            given = dict(zip(self._names, args, strict=False)) | kwargs
            lowered = [
                call.lower(a, roles.get(n, "")) for n, a in zip(self._names, args, strict=False)
            ]
        else:
            lowered = [call.lower(each) for each in args]
        keywords = {name: call.lower(each, roles.get(name, "")) for name, each in kwargs.items()}
        for position in self._tensor_positions:
            if isinstance(args[position], int | float | complex):
                op = self.op.overloadpacket

        if self._is_random:
            index = call.device.index if call.device else None
            index = torch_npu.npu.current_device() if index is None else index
            with _seeded_from(call.generator or torch_npu.npu.default_generators[index]):
                results = op(*lowered, **keywords)
        else:
            results = op(*lowered, **keywords)

        call.copy_back()
        if len(self._results) == 1:
            return _unnamed(given[self._results[0]]) if self._results[0] else call.lift(results)
        pairs = zip(self._results, results or (), strict=False)
        return tuple(_unnamed(given[name]) if name else call.lift(r) for name, r in pairs) or None
