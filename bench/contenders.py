"""The fastest spellings that we know of each workload, in each library."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from workloads import Case, Shape, aligned

Run = Callable[[], Any]  # performs the operator once and returns its output

THREADS = len(os.sched_getaffinity(0))
LIMIT_PASSES = 8  # to a call of the limit, which hides its hand-off between Python threads


def with_jumar(c: Case) -> list[Run]:
    import jumar

    x, y, axis, rows = c.x, c.y, c.work.axis, len(c.out)
    runs: dict[str, Run] = {
        "elements": lambda: jumar.gather_elements(x, y, axis, out=c.out),
        "gather": lambda: jumar.gather(x, y, axis, out=c.out),
        "cross": lambda: jumar.cross(x, y, axis, out=c.out),
        "gradient": lambda: jumar.embedding_dense_grad(x, y, rows, None, c.work.mean, out=c.out),
        "repeat": lambda: jumar.repeat_interleave(x, y, axis, out=c.out),
    }
    return [runs[c.work.family]]


def _fanned(c: Case) -> Shape:
    """The output of a repeat by one count, with the copies on an axis of their own."""
    return (*c.x.shape[: c.work.axis + 1], int(c.y), *c.x.shape[c.work.axis + 1 :])


def _cross_by_parts(xp: Any, x: Any, y: Any, out: Any, axis: int) -> Run:
    a, b, c = (xp.moveaxis(array, axis, 0) for array in (x, y, out))
    spare = xp.empty_like(c[0])

    def run() -> Any:
        for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            xp.multiply(a[j], b[k], out=c[i])
            xp.subtract(c[i], xp.multiply(a[k], b[j], out=spare), out=c[i])
        return out

    return run


def with_numpy(c: Case) -> list[Run]:
    x, y, out, axis = c.x, c.y, c.out, c.work.axis

    def gradient() -> np.ndarray:
        out.fill(0)
        np.add.at(out, y, x / np.bincount(y)[y, None].astype(x.dtype) if c.work.mean else x)
        return out

    if c.work.family == "cross":
        return [_cross_by_parts(np, x, y, out, axis)]
    runs: dict[str, Run] = {
        "elements": lambda: np.take_along_axis(x, y, axis),
        "gather": lambda: x.take(y, axis, out, "clip"),  # the default mode buffers `out`
        "gradient": gradient,
        "repeat": lambda: x.repeat(y, axis),
    }
    return [runs[c.work.family]]


def with_torch(c: Case) -> list[Run]:
    import torch

    torch.set_num_threads(THREADS)
    x, y, out = map(torch.as_tensor, (c.x, c.y, c.out))
    family, axis, mean = c.work.family, c.work.axis, c.work.mean
    if family == "elements":
        return [partial(torch.gather, x, axis, index, out=out) for index in (y, y.long())]
    if family == "gather":
        runs: list[Run] = [lambda: torch.index_select(x, axis, y, out=out)]
        return runs + [lambda: torch.gather(x, axis, y.expand(out.shape), out=out)] * (axis > 0)
    if family == "cross":
        by_parts = _cross_by_parts(torch, x, y, out, axis)
        return [lambda: torch.linalg.cross(x, y, dim=axis, out=out), by_parts]
    if family == "gradient":
        scaled = torch.empty_like(x)

        def grad() -> torch.Tensor:
            return torch.div(x, y.bincount()[y, None], out=scaled) if mean else x

        return [
            lambda: torch.ops.aten.embedding_dense_backward(x, y, len(out), -1, mean),
            lambda: out.zero_().index_add_(0, y, grad()),
            lambda: out.zero_().scatter_add_(0, y[:, None].expand_as(x), grad()),
        ]
    if y.ndim:
        return [
            lambda: x.repeat_interleave(y, axis, output_size=out.shape[axis]),
            lambda: torch.index_select(x, axis, torch.repeat_interleave(y), out=out),
        ]
    fanned = out.view(_fanned(c))
    return [
        lambda: fanned.copy_(x.unsqueeze(axis + 1)),
        lambda: torch.stack([x] * c.work.length, axis + 1, out=fanned),
    ]


def with_jax(c: Case) -> list[Run]:
    import jax
    import jax.numpy as jnp

    family, axis, trust = c.work.family, c.work.axis, "promise_in_bounds"

    def compute(x: Any, y: Any) -> Any:
        if family == "elements":
            return jnp.take_along_axis(x, y, axis, mode=trust)
        if family == "gather":
            return jnp.take(x, y, axis, mode="clip")
        if family == "cross":
            return jnp.cross(x, y, axis=axis)
        if family == "gradient":
            if c.work.mean:
                x = x / jnp.bincount(y, length=len(c.out))[y, None].astype(x.dtype)
            return jnp.zeros(c.out.shape, x.dtype).at[y].add(x, mode=trust)
        if y.ndim:
            return jnp.repeat(x, y, axis, total_repeat_length=c.out.shape[axis])
        return x.repeat(c.work.length, axis)

    def flat(x: Any, y: Any) -> Any:
        where = [y if i == axis else own for i, own in enumerate(jnp.indices(y.shape, y.dtype))]
        return jnp.take(x.ravel(), jnp.ravel_multi_index(where, x.shape, "clip"), mode="clip")

    def timed(function: Callable[[Any, Any], Any]) -> Run:
        compiled = jax.jit(function)
        return lambda: compiled(*arguments).block_until_ready()

    arguments = jax.device_put((c.x, c.y))
    return [timed(compute)] + [timed(flat)] * (family == "elements")


def with_onnxruntime(c: Case) -> list[Run]:
    import onnx.parser
    import onnxruntime

    x, y, out = np.ascontiguousarray(c.x), c.y, c.out
    family, axis = c.work.family, c.work.axis
    if family in ("elements", "gather"):
        body = f"out = {'GatherElements' if family == 'elements' else 'Gather'}<axis={axis}>(x, y)"
    elif family == "cross":
        body = " ".join(f"{v}0,{v}1,{v}2 = Split<axis={axis}, num_outputs=3>({v})" for v in "xy")
        for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            body += f" p{i} = Mul(x{j}, y{k}) q{i} = Mul(x{k}, y{j}) r{i} = Sub(p{i}, q{i})"
        body += f" out = Concat<axis={axis}>(r0, r1, r2)"
    elif family == "repeat" and not y.ndim:
        x, y, out = np.expand_dims(x, axis + 1), np.array(_fanned(c)), out.reshape(_fanned(c))
        body = "out = Expand(x, y)"
    else:
        return []  # ONNX has no embedding gradient, and no repeat by varying counts.

    def typed(name: str, array: np.ndarray) -> str:
        return f"{array.dtype.name.replace('float32', 'float')}{list(array.shape)} {name}"

    graph = f"g ({typed('x', x)}, {typed('y', y)}) => ({typed('out', out)}) {{ {body} }}"
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 18]> {graph}')
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_cpu_input("y", y)
    binding.bind_output("out", "cpu", 0, out.dtype, out.shape, out.ctypes.data)
    return [lambda: session.run_with_iobinding(binding) or (out, x, y)[0]]


def bandwidth_limit(c: Case) -> list[Run]:
    """A copy and a fill on all cores, each with the workload's compulsory traffic."""
    block = 256 << 10
    blocks = max(1, round(c.compulsory_bytes() / THREADS / 2 / block))
    parts = aligned((THREADS, 2, blocks, block), np.uint8)
    parts.fill(1)
    pool = ThreadPoolExecutor(THREADS)

    def move(fill: bool, part: np.ndarray) -> None:
        to, source = (part, part[0, 0].copy()) if fill else (part[0], part[1])
        for _ in range(LIMIT_PASSES):
            np.copyto(to, source)

    def run(fill: bool) -> None:
        list(pool.map(partial(move, fill), parts))

    return [partial(run, False), partial(run, True)]


PEERS = {"PyTorch": with_torch, "ORT": with_onnxruntime, "JAX": with_jax, "NumPy": with_numpy}
CONTENDERS = {"jumar": with_jumar, **PEERS, "limit": bandwidth_limit}
