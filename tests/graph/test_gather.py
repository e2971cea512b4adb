"""Gathers and scatters against loops that follow the StableHLO specification."""

import math
import os
import subprocess
from dataclasses import dataclass

import ml_dtypes
import numpy as np
import pytest

INDEX_TYPES = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
SUM_TYPES = ["float32", "float16", ml_dtypes.bfloat16, "float64", "int32", "uint8", "bool"]
VALUE_TYPES = [*SUM_TYPES, "uint64", "complex64"]


def tensor(array):
    dtype = array.dtype
    special = {"bool": "i1", "bfloat16": "bf16", "complex64": "complex<f32>"}
    element = special.get(dtype.name) or f"{dtype.kind.replace('u', 'ui')}{8 * dtype.itemsize}"
    return f"tensor<{''.join(f'{size}x' for size in array.shape)}{element}>"


@dataclass
class Indexing:
    """The attributes of a gather, which also describe the scatter that is its transpose."""

    sizes: tuple
    vector_dim: int
    offset: tuple = ()
    collapsed: tuple = ()
    index_map: tuple = ()
    batching: tuple = ()
    paired: tuple = ()

    @property
    def window(self):
        return [d for d in range(len(self.sizes)) if d not in self.collapsed + self.batching]

    def slices_shape(self, indices):
        shape = [size for d, size in enumerate(indices.shape) if d != self.vector_dim]
        for position, d in zip(self.offset, self.window, strict=True):
            shape.insert(position, self.sizes[d])
        return tuple(shape)

    def clamp(self, operand):
        return lambda d, start: min(max(start, 0), operand.shape[d] - self.sizes[d])

    def source(self, at, indices, fix_start):
        """The element of the operand that belongs to element `at` of the slices."""
        batch = [i for d, i in enumerate(at) if d not in self.offset]
        batch.insert(self.vector_dim, slice(None))
        vectors = indices if self.vector_dim < indices.ndim else indices[..., None]
        source = [0] * len(self.sizes)
        for d, start in zip(self.index_map, vectors[tuple(batch)].tolist(), strict=True):
            source[d] = fix_start(d, start)
        for d, partner in zip(self.batching, self.paired, strict=True):
            source[d] = batch[partner]
        for d, position in zip(self.window, self.offset, strict=True):
            source[d] += at[position]
        return tuple(source)

    def numbers(self, *names):
        lists = (self.offset, self.collapsed, self.batching, self.paired, self.index_map)
        fields = [f"{name} = {list(dims)}" for name, dims in zip(names, lists, strict=True)]
        return ", ".join([*fields, f"index_vector_dim = {self.vector_dim}"])


def gather(g, operand, indices):
    result = np.empty(g.slices_shape(indices), operand.dtype)
    for at in np.ndindex(result.shape):
        result[at] = operand[g.source(at, indices, g.clamp(operand))]
    numbers = g.numbers(
        "offset_dims",
        "collapsed_slice_dims",
        "operand_batching_dims",
        "start_indices_batching_dims",
        "start_index_map",
    )
    sizes = f": {', '.join(map(str, g.sizes))}" if g.sizes else ""
    attributes = f"<{{dimension_numbers = #stablehlo.gather<{numbers}>, "
    return "gather", f"{attributes}slice_sizes = array<i64{sizes}>}}>", [operand, indices], result


def scatter_add(g, operand, indices, updates):
    result = operand.copy()
    for at in np.ndindex(updates.shape):
        target = g.source(at, indices, lambda d, start: start)
        if target == g.source(at, indices, g.clamp(operand)):  # The whole window is inside.
            np.add.at(result, target, updates[at])
    numbers = g.numbers(
        "update_window_dims",
        "inserted_window_dims",
        "input_batching_dims",
        "scatter_indices_batching_dims",
        "scatter_dims_to_operand_dims",
    )
    scalar = tensor(np.zeros((), operand.dtype))
    attributes = f"""<{{scatter_dimension_numbers = #stablehlo.scatter<{numbers}>}}> ({{
      ^bb0(%a: {scalar}, %b: {scalar}):
        %sum = stablehlo.add %a, %b : {scalar}
        stablehlo.return %sum : {scalar}
      }})"""
    return "scatter", attributes, [operand, indices, updates], result


def program(cases):
    """One function with a result for each case: its text, its arguments and what it returns."""
    arrays, lines, results = [], [], []
    for n, (op, attributes, operands, result) in enumerate(cases):
        names = ", ".join(f"%arg{len(arrays) + k}" for k in range(len(operands)))
        signature = f"({', '.join(map(tensor, operands))}) -> {tensor(result)}"
        lines.append(f'%{n} = "stablehlo.{op}"({names}) {attributes} : {signature}')
        arrays += operands
        results.append(result)
    parameters = ", ".join(f"%arg{n}: {tensor(array)}" for n, array in enumerate(arrays))
    types = ", ".join(map(tensor, results))
    lines.append(f"return {', '.join(f'%{n}' for n in range(len(results)))} : {types}")
    return (
        "\n".join([f"func.func @main({parameters}) -> ({types}) {{", *lines, "}"]),
        arrays,
        results,
    )


def values(rng, shape, dtype):
    numbers = rng.permutation(math.prod(shape)).reshape(shape)
    return np.asarray(numbers % 2 if dtype == "bool" else numbers).astype(dtype)


def random_indexing(rng, max_rank):
    """Any legal dimension numbers, an operand shape, and indices that are often out of range."""

    def some(items, chance):
        return tuple(int(item) for item in rng.permutation(items) if rng.random() < chance)

    def size():
        return int(rng.integers(1, 3 if max_rank > 4 else 6))

    shape = [size() for _ in range(rng.integers(max_rank + 1))]
    batching = tuple(sorted(some(range(len(shape)), 0.2)))
    free = [d for d in range(len(shape)) if d not in batching]
    index_map = some(free, 0.6)
    collapsed = tuple(sorted(some(free, 0.4)))
    sizes = [1] * len(shape)
    for d in set(free) - set(collapsed):
        sizes[d] = int(rng.choice([shape[d], rng.integers(shape[d]) + 1, 0], p=[0.3, 0.68, 0.02]))

    window_rank = len(free) - len(collapsed)
    spare_rank = min(2, 8 - window_rank - len(batching), 7 - len(batching))
    index_shape = [size() for _ in range(len(batching) + rng.integers(spare_rank + 1))]
    paired = some(range(len(index_shape)), 1)[: len(batching)]
    for d, partner in zip(batching, paired, strict=True):
        index_shape[partner] = shape[d]
    offset = tuple(sorted(some(range(len(index_shape) + window_rank), 1)[:window_rank]))
    vector_dim = len(index_shape)
    if len(index_map) != 1 or rng.random() < 0.6:
        vector_dim = int(rng.integers(len(index_shape) + 1))
        index_shape.insert(vector_dim, len(index_map))
        paired = tuple(d + (d >= vector_dim) for d in paired)

    limits = np.iinfo(rng.choice(INDEX_TYPES))
    wild = [-1, 5, 6, limits.min, limits.max, 2**31, 2**32, 2**32 + 1, 2**63]
    choices = [*range(max(shape, default=1))] * 6
    choices += [value for value in wild if limits.min <= value <= limits.max]
    indices = np.asarray(rng.choice(np.array(choices, limits.dtype), index_shape))
    g = Indexing(tuple(sizes), vector_dim, offset, collapsed, index_map, batching, paired)
    return g, tuple(shape), indices


def random_gather(rng, max_rank):
    g, shape, indices = random_indexing(rng, max_rank)
    return gather(g, values(rng, shape, VALUE_TYPES[rng.integers(len(VALUE_TYPES))]), indices)


def random_scatter(rng, max_rank):
    g, shape, indices = random_indexing(rng, max_rank)
    dtype = SUM_TYPES[rng.integers(len(SUM_TYPES))]
    # Small enough for every sum to be exact in bfloat16.
    operand, updates = (
        np.asarray(rng.integers(4, size=s)) for s in (shape, g.slices_shape(indices))
    )
    return scatter_add(g, operand.astype(dtype), indices, updates.astype(dtype))


@pytest.mark.parametrize("draw", [random_gather, random_scatter])
@pytest.mark.parametrize(
    ("max_rank", "engine", "count"), [(4, "native", 400), (8, "native", 150), (3, "aicore", 60)]
)
def test_random_dimension_numbers(graphs, draw, max_rank, engine, count):
    rng = np.random.default_rng([int(os.environ.get("JUMAR_TEST_SEED", "0")), max_rank])
    graphs.check(*program([draw(rng, max_rank) for _ in range(count)]), engine=engine)


def take(shape, axis, index_shape):
    batch_rank = len(index_shape) - 1
    offset = [d if d < axis else d + batch_rank - 1 for d in range(len(shape)) if d != axis]
    sizes = tuple(1 if d == axis else size for d, size in enumerate(shape))
    return Indexing(sizes, batch_rank, tuple(offset), (axis,), (axis,))


@pytest.mark.parametrize(
    ("axis", "index_shape"),
    [(0, (8, 1)), (1, (8, 1)), (0, (2, 3, 4, 1)), (0, (0, 1)), (0, (1, 1)), (1, (200_000, 1))],
    ids=["axis 0", "axis 1", "many index dimensions", "no index", "one index", "many indices"],
)
def test_one_axis_is_one_gather_v2(graphs, axis, index_shape):
    rng = np.random.default_rng(1)
    table = values(rng, (7, 5), "float32")
    ids = rng.integers(-2, 9, index_shape).astype(np.int32)
    op, attributes, *_ = gather(take(table.shape, axis, index_shape), table, ids[:0])
    expected = np.take(table, ids[..., 0], axis=axis, mode="clip")
    text, *data = program([(op, attributes, [table, ids], expected)])
    graphs.check(text, *data)
    assert graphs.operators(text) == ["Reshape", "Maximum", "Minimum", "GatherV2"][: 4 * ids.size]


def test_collapsed_dimension_may_have_slice_size_zero(graphs):
    table = np.arange(6, dtype=np.float32).reshape(3, 2)
    ids = np.array([[0], [2], [3]], np.int32)
    op, attributes, _, rows = gather(take(table.shape, 0, ids.shape), table, ids)
    attributes = attributes.replace("array<i64: 1,", "array<i64: 0,")
    from_nothing = (op, attributes, [table[:0], ids], np.zeros_like(rows))
    graphs.check(*program([(op, attributes, [table, ids], rows), from_nothing]))


def test_qwen_embedding_table_is_mapped_and_not_copied(graphs, sdk, root):
    model = graphs.compile((root / "tests/graph/filecheck/embedding.mlir").read_text())
    ids = np.array([0, 151935, 77, 77, 100_000, 151936, -1, 5], np.int32).reshape(1, 8, 1)
    rows = ids[..., 0].clip(0, 151935)
    # A sparse file: only the rows that are looked up are written.
    paths = [graphs.folder / "table.npy", graphs.folder / "ids.npy"]
    table = np.lib.format.open_memmap(paths[0], "w+", np.float32, (151936, 896))
    table[rows] = rows[..., None] + np.arange(896) / 1024
    table.flush()
    np.save(paths[1], ids)

    # The limit counts private memory, such as a copy would need, and not a file's own pages.
    limited = ["prlimit", f"--data={100 << 20}", sdk / "bin" / "jumar"]
    subprocess.run(
        [*limited, "graph", "run", model, *paths, "-o", graphs.folder, "--threads", "2"], check=True
    )
    np.testing.assert_array_equal(np.load(graphs.folder / "out0.npy"), table[rows], strict=True)
