"""Times the operators of jumar.ops beside PyTorch's, on large contiguous tensors.

Both run in this process on PyTorch's threads, and write to tensors that are already allocated,
but for a few of PyTorch's, which `PEERS` marks.
Turns are interleaved, the shortest call counts, and the results must agree. Where PyTorch is ahead
both get more turns, since the closest rows are bound by memory, and noisy.
"""

from __future__ import annotations

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from jumar import ops

LAPS, MOST_LAPS = 3, 15
TURN_SECONDS = 0.015
GOAL = 0.8
SHAPE = (4096, 2048)

aten: Any = torch.ops.aten
Row = tuple[str, str, tuple[Any, ...]]  # a title, the name in jumar.ops, and the arguments

# PyTorch's spelling with out=, where it is not the function of the same name.
PEERS: dict[str, Callable[..., Any]] = {
    "to": lambda x, _, out: out.copy_(x),
    "copy": lambda _, x, out: out.copy_(x),
    "fill": lambda _, value, out: out.fill_(value),
    "permute": lambda x, dims, out: out.copy_(x.permute(dims)),
    "relu": lambda x, out: torch.clamp_min(x, 0, out=out),
    "gelu_tanh": partial(aten.gelu.out, approximate="tanh"),
    "softmax": lambda x, dim, out: aten._softmax.out(x, dim, False, out=out),
    "log_softmax": lambda x, dim, out: aten._log_softmax.out(x, dim, False, out=out),
    "trunc_divide": partial(torch.div, rounding_mode="trunc"),
    "sort": lambda x, out: torch.sort(x, stable=True, out=out),
    "argsort": partial(aten.argsort.stable_out, stable=True),
    "zeros_like": lambda _, out: out.zero_(),
    "ones_like": lambda _, out: out.fill_(1),
    "rsub": lambda x, y, out: torch.sub(y, x, out=out),
    "cube": lambda x, out: torch.pow(x, 3, out=out),
    "sign_or_nan": torch.sign,
    "div_mode": lambda x, y, _, out: torch.div(x, y, rounding_mode="floor", out=out),
    "gelu_mode": lambda x, _, out: aten.gelu.out(x, approximate="tanh", out=out),
    # PyTorch has none, so this is NumPy's.
    "bitwise_count": lambda x, out: torch.as_tensor(np.bitwise_count(x.numpy(), out=out.numpy())),
    # These allocate: PyTorch's forms with out= do too, and then copy.
    "isnan": lambda x, out: x.isnan(),
    "isinf": lambda x, out: x.isinf(),
    "isfinite": lambda x, out: x.isfinite(),
    "flip": lambda x, dims, out: x.flip(dims),
    "masked_fill": lambda x, mask, value, out: x.masked_fill(mask, value),
    "constant_pad_nd": lambda x, pad, out: torch.constant_pad_nd(x, pad),
    "layer_norm": lambda *given, out: torch.native_layer_norm(*given),
    "rms_norm": lambda x, gamma, eps, out: torch.rms_norm(x, gamma.shape, gamma, eps),
}


def rows() -> Iterator[Row]:
    torch.manual_seed(0)
    x, y = torch.randn(SHAPE), torch.randn(SHAPE)
    unit, mask, row = torch.rand(SHAPE) * 0.98 + 0.01, y > 0, torch.randn(SHAPE[1])
    whole, small = (x * 1000).int(), (unit * 30).int() + 1

    def each(names: str, title: str, *arguments: Any) -> Iterator[Row]:
        return ((f"{name} {title}", name, arguments) for name in names.split())

    yield from each("add sub rsub mul div maximum minimum atan2 nextafter", "f32", x, y)
    yield from each("lt le gt ge eq ne", "f32", x, y)
    yield from each("fmod remainder floor_divide trunc_divide", "f32", x, unit)
    yield from each("div_mode", "f32", x, unit, 2)
    yield from each("add mul", "f32, a row", x, row)
    yield from each("add mul pow lt", "f32, a number", x, 2)
    yield from each("pow", "f32", unit, y)
    yield from each("addcmul addcdiv lerp", "f32", x, y, unit)
    yield from each("clamp", "f32", x, -1, 1)
    yield from each("where", "f32", mask, x, y)
    yield from each("neg abs sign sign_or_nan square cube reciprocal", "f32", x)
    yield from each("floor ceil trunc round frac", "f32", x)
    yield from each("isnan isfinite isinf isposinf isneginf signbit", "f32", x)
    yield from each("exp exp2 expm1 sin cos tan atan sinh cosh tanh asinh erf erfc", "f32", x)
    yield from each("sqrt rsqrt log log2 log10 log1p asin acos atanh erfinv", "f32", unit)
    yield from each("acosh lgamma digamma", "f32", 1 / unit)
    yield from each("relu leaky_relu elu sigmoid silu gelu gelu_tanh softplus", "f32", x)
    yield from each("hardsigmoid hardswish", "f32", x)
    yield from each("gelu_mode", "f32", x, 1)
    for title, dtype in (("f16", torch.half), ("bf16", torch.bfloat16), ("f64", torch.double)):
        a, b, weight = x.to(dtype), y.to(dtype), row.to(dtype)
        yield from each("add mul div maximum lt", title, a, b)
        yield from each("mul", f"{title}, a number", a, 0.3)
        yield from each("where", title, mask, a, b)
        yield from each("neg relu exp tanh sin silu gelu", title, a)
        yield from each("log sqrt erfinv lgamma", title, unit.to(dtype))
        yield from each("pow", title, unit.to(dtype), b)
        yield from each("mm", f"{title}, 1024 cubed", *[a.view(-1, 1024)[:1024]] * 2)
        yield from each("sum amax softmax", f"{title}, last axis", a, 1)
        yield from each("sum", f"{title}, first axis", a, 0)
        yield from each("layer_norm", title, a, [SHAPE[1]], weight, weight, 1e-5)
        yield from each("to", f"f32 to {title}", x, dtype)
    yield from each("add mul floor_divide bitwise_and bitwise_or bitwise_xor", "i32", whole, small)
    yield from each("bitwise_left_shift bitwise_right_shift", "i32", whole, small)
    yield from each("bitwise_not bitwise_count", "i32", whole)
    yield from each("add mul eq", "i64", whole.long(), small.long())
    yield from each("add maximum", "i8", whole.char(), small.char())
    yield from each("logical_and logical_or logical_xor", "bool", mask, x > 0)
    yield from each("logical_not", "bool", mask)
    yield from each("any all", "bool, last axis", mask & (x > 4), 1)

    yield from each("to", "f32 to i32", x, torch.int32)
    yield from each("copy", "f32", x, y)
    yield from each("fill", "f32", x, 3)
    yield from each("zeros_like ones_like", "f32", x)
    yield from each("arange", "i64", 0, x.numel(), 1)
    yield from each("masked_fill", "f32", x, mask, 0)
    yield from each("index_add", "f32, rows", x, 0, torch.randint(SHAPE[0], SHAPE[:1]), y)
    yield from each("cat stack", "f32, second axis", [x, y], 1)
    yield from each("permute", "f32, a transpose", x, [1, 0])
    yield from each("permute", "f32, heads", x.view(16, 256, 32, 64), [0, 2, 1, 3])
    yield from each("flip", "f32, last axis", x, [1])
    yield from each("constant_pad_nd", "f32", x, [1, 1, 1, 1])

    along = "sum mean amax max argmax cumsum softmax log_softmax"
    yield from each("amin min argmin", "f32, last axis", x, 1)
    yield from each("prod cumprod", "f32, last axis", 1 + x / 512, 1)
    yield from each(along, "f32, last axis", x, 1)
    yield from each(along, "f32, first axis", x, 0)
    yield from each("sum amax softmax", "f32, rows of 32", x.view(-1, 32), 1)
    yield from each("sum amax argmax cumsum", "f32, flat", x.view(-1), 0)
    yield from each("sort argsort", "f32", x[:512])
    yield from each("topk", "f32, 50 of 32768", x.view(-1, 32768), 50)
    yield from each("topk", "f32, 8 of 64", x[:512].view(-1, 64), 8)
    yield from each("layer_norm", "f32", x, [SHAPE[1]], row, row, 1e-5)
    yield from each("rms_norm", "f32", x, row, 1e-6)

    square = x.view(-1, 1024)[:1024]
    yield from each("mm matmul", "f32, 1024 cubed", square, square)
    yield from each("addmm", "f32, a linear layer", row, x[:128], y[:2048].T)
    heads = x.view(-1, 128, 64)[:96], y.view(-1, 64, 128)[:96]
    yield from each("bmm", "f32, attention", *heads)
    yield from each("baddbmm", "f32, attention", square[:128, :128], *heads)
    yield from each("mv", "f32", x, row)
    yield from each("dot", "f32", unit.view(-1), unit.flip(0).view(-1))


def shortest(run: Callable[[], Any]) -> float:
    best, end = math.inf, time.perf_counter() + TURN_SECONDS
    while (start := time.perf_counter()) < end:
        run()
        best = min(best, time.perf_counter() - start)
    return best


def first(result: Any) -> torch.Tensor:
    values: torch.Tensor = result[0] if isinstance(result, tuple) else result
    return values


def measure(name: str, arguments: tuple[Any, ...]) -> tuple[float, float]:
    """Seconds for jumar and for PyTorch."""
    out = getattr(ops, name)(*arguments)
    if isinstance(out, np.ndarray):  # No argument was a tensor.
        out = torch.as_tensor(out)
    result = first(out).view(-1)[::97].clone()
    peer = PEERS.get(name) or getattr(torch, name, None) or getattr(aten, name).out
    runs = [partial(function, *arguments, out=out) for function in (getattr(ops, name), peer)]
    wanted = first(runs[1]())
    torch.testing.assert_close(result, wanted.view(-1)[::97], rtol=0.02, atol=0.02)
    own = theirs = math.inf
    for lap in range(1, MOST_LAPS + 1):
        own, theirs = min(own, shortest(runs[0])), min(theirs, shortest(runs[1]))
        if lap >= LAPS and theirs / own >= 1:
            break
    return own, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="the rows whose titles hold one of these texts")
    only = parser.parse_args().only or [""]
    print(
        f"torch {torch.__version__}, {torch.get_num_threads()} threads. Times are in ms; the ratio "
        "is PyTorch's over jumar's.\n\n"
        f"| {'operator':30} |   jumar | PyTorch |   ratio |\n|{'-' * 32}|{'--------:|' * 3}"
    )
    ratios, untimed = {}, set(ops.__all__)
    for title, name, arguments in rows():
        untimed.discard(name)
        if any(text in title for text in only):
            own, peer = measure(name, arguments)
            ratios[title] = peer / own
            cells = " | ".join(f"{cell:7.2f}" for cell in (own * 1e3, peer * 1e3, peer / own))
            print(f"| {title:30} | {cells} |", flush=True)
    if not ratios:
        parser.error("no row's title holds any of those texts")
    slow = [title for title, ratio in ratios.items() if ratio < GOAL]
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios.values()):.2f}x PyTorch's speed")
    print(f"Under {GOAL}x: {'; '.join(slow) or 'none'}")
    if untimed:
        sys.exit(f"These operators have no row: {', '.join(sorted(untimed))}")


if __name__ == "__main__":
    main()
