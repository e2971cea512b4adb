"""What is timed: shapes from language models, recommenders, geometry and speech."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Workload:
    family: str
    title: str
    shape: Shape
    dtype: str
    axis: int
    length: int = 0  # of the output along the axis; for a repeat, the one count
    index_dtype: str = "i8"
    counts: range | None = None  # of a repeat whose counts vary
    mean: bool = False  # scales an embedding's gradient by frequency
    step: int = 1  # between the elements of the input's last axis
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{self.family}: {self.title}"

    def times(self, factor: int) -> Workload:
        """With a longer first axis. If the operator indexes that axis, there are more indices."""
        grown = int(self.family == "cross" and self.axis == 0)
        shape = tuple(size * factor if i == grown else size for i, size in enumerate(self.shape))
        indexed = self.axis == 0 and self.family != "repeat"
        return replace(self, shape=shape, length=self.length * (factor if indexed else 1))


WORKLOADS = [
    Workload("elements", "last axis f32", (2048, 1024), "f4", 1, 1024),
    Workload("elements", "last axis f16", (4096, 1024), "f2", 1, 1024, "i4"),
    Workload("elements", "middle axis f32", (64, 256, 192), "f4", 1, 128),
    Workload("elements", "first axis f16", (4096, 768), "f2", 0, 2048, "i4"),
    Workload("elements", "logits", (1024, 32000), "f4", 1, 128),
    Workload("elements", "MoE top-8", (65536, 64), "f4", 1, 8),
    Workload("elements", "strided input", (2048, 512), "f4", 1, 512, step=2),
    Workload("gather", "Qwen table", (151936, 896), "f4", 0, 8192, "i4"),
    Workload("gather", "rows of 64 f16", (500_000, 64), "f2", 0, 131072),
    Workload("gather", "rows of 16 f32", (1_000_000, 16), "f4", 0, 262144),
    Workload("gather", "rows of 3 f32", (500_000, 3), "f4", 0, 1_000_000, "i4"),
    Workload("gather", "inner axis f32", (4096, 1024), "f4", 1, 512),
    Workload("cross", "N x 3 f32", (2_000_000, 3), "f4", 1),
    Workload("cross", "3 x N f32", (3, 2_000_000), "f4", 0),
    Workload("cross", "N x 3 f16", (500_000, 3), "f2", 1),
    Workload("cross", "N x 3 i16", (1_000_000, 3), "i2", 1),
    Workload("cross", "B x 3 x N i8", (16, 3, 65536), "i1", 1),
    Workload("gradient", "BERT f32", (16384, 768), "f4", 0, 30522),
    Workload("gradient", "BERT by frequency", (16384, 768), "f4", 0, 30522, mean=True),
    Workload("gradient", "BERT f16", (16384, 768), "f2", 0, 30522),
    Workload("gradient", "rows of 32 f32", (131072, 32), "f4", 0, 250_000),
    Workload("repeat", "counts 0 to 7", (1_000_000,), "f4", 0, counts=range(8)),
    Workload("repeat", "twice", (2_000_000,), "f4", 0, 2),
    Workload("repeat", "GQA heads f16", (2, 8, 2048, 128), "f2", 1, 4),
    Workload("repeat", "speech frames", (2048, 384), "f4", 0, counts=range(1, 13)),
]


@dataclass
class Case:
    """A workload's arrays. `y` is the indices, the second operand or the counts."""

    work: Workload
    x: np.ndarray
    y: np.ndarray
    out: np.ndarray

    def compulsory_bytes(self) -> int:
        """The output, `y`, and the cache lines of `x` that any implementation has to read."""
        read = self.x.nbytes * self.work.step
        if self.work.family == "elements":
            read = min(read, 64 * self.y.size)
        elif self.work.family == "gather" and self.work.axis == 0:
            read = min(read, np.unique(self.y).size * max(64, self.x[0].nbytes))
        return read + self.y.nbytes + self.out.nbytes


def aligned(shape: Shape, dtype: Any) -> np.ndarray:
    """Uninitialised, and starting on a cache line as a framework's tensor does."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % 64)


def make(work: Workload, blank: bool = False) -> Case:
    """The same arrays in every process. If `blank`, the values are left unwritten."""
    rng = np.random.default_rng(work.seed)
    shape, axis = work.shape, work.axis

    def values() -> np.ndarray:
        # Small whole numbers keep sums and products exact in every type and in any order.
        top = 8 if work.family in ("cross", "gradient") else 2000
        pattern = rng.integers(-top, top + 1, 65521).astype(work.dtype)
        array = aligned((*shape[:-1], shape[-1] * work.step), work.dtype)
        flat = array.ravel()
        for start in range(0, 0 if blank else flat.size, pattern.size):
            flat[start : start + pattern.size] = pattern[: flat.size - start]
        return array[..., :: work.step]

    def words(vocabulary: int, count: int) -> np.ndarray:
        """Ids with Zipf's frequencies."""
        ranks = (vocabulary ** rng.random(count)).astype(int) - 1
        return np.asarray(rng.permutation(vocabulary)[ranks], work.index_dtype)

    def along(length: int) -> Shape:
        return (*shape[:axis], length, *shape[axis + 1 :])

    length = work.length
    if work.family == "cross":
        y, length = values(), 3
    elif work.family == "gradient":
        y = words(length, shape[0])
    elif work.family == "gather" and axis == 0:
        y = words(shape[0], length)
    elif work.family == "repeat":
        y = rng.choice(work.counts, shape[axis]) if work.counts else np.array(length)
        length = int(np.broadcast_to(y, shape[axis]).sum())
    else:
        size = along(length) if work.family == "elements" else (length,)
        y = rng.integers(0, shape[axis], size).astype(work.index_dtype)
    return Case(work, values(), y, aligned(along(length), work.dtype))
