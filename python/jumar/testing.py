"""Sweeps an Ascend C operator over its dtypes and over the sizes at which tiling goes wrong."""

import functools
import importlib
import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from jumar import _core
from jumar._compare import TOLERANCES, difference, poison
from jumar._operator import Call, Operator, load_op

__all__ = ["Case", "CheckFailure", "Report", "check_op"]

_BLOCK_BYTES = 32  # The unit of copies and of alignment.
_REPEAT_BYTES = 256  # What a vector instruction handles in one repeat.
_MAX_REPEATS = 255
_SCAN = 64  # So many sizes below a failure are tried one by one, since faults come and go.


@dataclass(frozen=True)
class Case:
    """What an input generator is asked for. Equal cases get equal random numbers."""

    size: int
    """The length under test. The generator decides which axis has it."""
    dtypes: Mapping[str, np.dtype[Any]]
    """Of each input and output, by name."""
    rng: np.random.Generator = field(repr=False, compare=False)

    @property
    def dtype(self) -> np.dtype[Any]:
        """Of the first input."""
        return next(iter(self.dtypes.values()))

    def random(self, shape: int | Sequence[int], dtype: DTypeLike | None = None) -> NDArray[Any]:
        """Standard normal values, or integers small enough for a product of two to fit int8."""
        dtype = self.dtype if dtype is None else np.dtype(dtype)
        values: NDArray[Any]
        if dtype.name in TOLERANCES:
            values = self.rng.standard_normal(shape, np.float32)
            if dtype.kind == "c":
                values = values + 1j * self.rng.standard_normal(shape, np.float32)
        else:
            low, high = {"b": (0, 1), "u": (0, 11)}.get(dtype.kind, (-11, 11))
            values = self.rng.integers(low, high, shape, np.int8, endpoint=True)
        return values.astype(dtype, copy=False)

    def __str__(self) -> str:
        if all(dtype == self.dtype for dtype in self.dtypes.values()):
            return f"size {self.size}, {self.dtype}"
        return f"size {self.size}, " + ", ".join(f"{n} {t}" for n, t in self.dtypes.items())


class CheckFailure(AssertionError):
    """The smallest failing case that was found. `op(**failure.arguments)` repeats the call."""

    def __init__(self, message: str, case: Case, arguments: dict[str, Any]) -> None:
        super().__init__(message)
        self.case = case
        self.arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return CheckFailure, (str(self), self.case, self.arguments)


@dataclass(frozen=True)
class Report:
    """What a sweep that passed has covered."""

    name: str
    cases: tuple[Case, ...] = field(repr=False)

    def __str__(self) -> str:
        dtypes = ", ".join(dict.fromkeys(case.dtype.name for case in self.cases))
        sizes = [case.size for case in self.cases]
        span = f"{min(sizes)} to {max(sizes)}"
        return f"{self.name}: {len(sizes)} cases pass, of sizes {span} in {dtypes}"


Generator = Callable[[Case], Sequence[Any] | Mapping[str, Any] | NDArray[Any] | None]


def _dtype_named(name: str) -> np.dtype[Any]:
    try:
        if name == "bfloat16":
            importlib.import_module("ml_dtypes")  # Teaches NumPy the name.
    except ImportError:
        raise ImportError("bfloat16 needs ml_dtypes: install it, or choose other dtypes=") from None
    return np.dtype(name)


def _variants(
    op: _core.Definition, wanted: Iterable[DTypeLike] | None
) -> list[dict[str, np.dtype[Any]]]:
    parameters = [*op.inputs, *op.outputs]
    # Variants that differ only in their formats are one to a caller.
    rows = list(dict.fromkeys(zip(*(p.dtypes for p in parameters), strict=True)))
    if wanted is not None:
        wanted = [wanted] if isinstance(wanted, str) else wanted
        names = {"bfloat16" if t == "bfloat16" else np.dtype(t).name for t in wanted}
        known = dict.fromkeys(row[0] for row in rows)
        if missing := names - set(known):
            raise ValueError(
                f"{op.name} takes {', '.join(known)}, not {', '.join(sorted(missing))}"
            )
        rows = [row for row in rows if row[0] in names]
    return [{p.name: _dtype_named(t) for p, t in zip(parameters, r, strict=True)} for r in rows]


def _elementwise(op: _core.Definition) -> Generator:
    """The default generator: a random vector for each required input."""

    def generate(case: Case) -> list[Any]:
        arrays: list[Any] = []
        for p in op.inputs:
            array = case.random(() if p.is_scalar else case.size, case.dtypes[p.name])
            arrays.append([array] if p.is_list else array if p.required else None)
        while arrays and arrays[-1] is None:
            arrays.pop()
        return arrays

    return generate


def _around(lengths: Iterable[int]) -> set[int]:
    return {length + step for length in lengths for step in (-1, 0, 1) if length + step > 0}


def _first(low: int, high: int, holds: Callable[[int], bool], scan: int = 1) -> int:
    """A size in (low, high] that `holds` for, after one it does not. It must hold for `high`."""
    while high - low > scan:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return next((size for size in range(low + 1, high) if holds(size)), high)


@dataclass
class _Sweep:
    """One variant of the operator: one dtype for each parameter."""

    op: Operator
    reference: Callable[..., Any]
    generate: Generator
    attributes: Mapping[str, Any]
    dtypes: dict[str, np.dtype[Any]]
    seed: int
    rtol: float | None
    atol: float | None
    passed: list[Case] = field(default_factory=list)
    failures: dict[int, CheckFailure] = field(default_factory=dict)

    def arguments(self, size: int) -> tuple[Case, tuple[Any, ...], dict[str, Any]] | None:
        case = Case(size, self.dtypes, np.random.default_rng([self.seed, size]))
        made = self.generate(case)
        if made is None:
            return None
        if isinstance(made, Mapping):
            return case, (), {**self.attributes, **made}
        return case, (made,) if isinstance(made, np.ndarray) else tuple(made), {**self.attributes}

    def probe(self, size: int) -> tuple[int, _core.Tiling | None]:
        """The bytes that a call moves and its tiling, if it has one. The kernel does not run."""
        made = self.arguments(size)
        if made is None:
            return 0, None
        _, args, kwargs = made
        moved = 0
        try:
            call = self.op._bind(args, kwargs)
            moved = sum(np.asarray(a).nbytes for a in itertools.chain(*call.inputs, *call.outputs))
            return moved, self.op._loaded.tile(*call)
        except ValueError:  # `fails` will report it.
            return moved, None

    def sizes(self, max_bytes: int) -> list[int]:
        """The hardware's boundaries, and those that the operator's own tiling shows."""
        ladder: dict[int, _core.Tiling] = {}
        top = 1
        for size in (1 << power for power in range(max_bytes.bit_length())):
            moved, tiling = self.probe(size)
            if moved > max_bytes:
                break
            top = size
            if tiling is not None:
                ladder[size] = tiling
            elif ladder and moved == 0 and size >= max(ladder) << 4:
                break  # The generator has had enough.

        widths = {dtype.itemsize for dtype in self.dtypes.values()}
        block = _BLOCK_BYTES // min(widths)
        cores = max((t.blocks for t in ladder.values()), default=_core.Settings.current().cores)
        units = {unit // width for unit in (_BLOCK_BYTES, _REPEAT_BYTES) for width in widths}
        units |= {1, _MAX_REPEATS * _REPEAT_BYTES // max(widths)}
        tiles = self.tile_lengths(list(ladder.values()), block)
        # A third tile is the first to reuse a double buffer.
        units |= {tile * count for tile in tiles for count in (1, 2, 3)}
        edges = units | {unit * cores for unit in units} | self.switches(ladder)
        powers = {1 << power for power in range(top.bit_length())}
        # A tiling that shares out whole tiles or blocks is also tried far from any boundary.
        uneven = {power * 7 // 5 | 1 for power in powers}
        sizes = _around(edges | powers) | uneven | set(range(1, block + 2))
        return sorted(size for size in sizes if size <= top + 1)

    @staticmethod
    def tile_lengths(tilings: list[_core.Tiling], block: int) -> set[int]:
        """Numbers in the tiling data that stop growing with the size."""
        words = [set(np.frombuffer(t.data, np.uint32, len(t.data) // 4).tolist()) for t in tilings]
        steady = words[-1] & words[-2] if len(words) > 1 else set()
        return set(sorted(word for word in steady if 2 * block <= word <= 1 << 18)[-3:])

    def switches(self, ladder: dict[int, _core.Tiling]) -> set[int]:
        """The sizes at which the tiling key changes, and a second and the last core join."""

        def changes(what: str) -> list[tuple[int, int, str]]:
            steps = itertools.pairwise(ladder.items())
            return [
                (a, b, what) for (a, x), (b, y) in steps if getattr(x, what) != getattr(y, what)
            ]

        def locate(low: int, high: int, what: str) -> set[int]:
            """Where the value leaves the one at `low`, and where it reaches the one at `high`."""
            old, new = getattr(ladder[low], what), getattr(ladder[high], what)
            read = functools.cache(lambda size: getattr(self.probe(size)[1], what, old))
            leaves = _first(low, high, lambda size: read(size) != old)
            return {leaves, _first(low, high, lambda size: read(size) == new)}

        joins = changes("blocks")
        steps = {*changes("key")[:4], *joins[:1], *joins[-1:]}
        return {size for step in steps for size in locate(*step)}

    def fails(self, size: int) -> bool:
        made = self.arguments(size)
        if made is None:
            return False
        case, args, kwargs = made
        # First, since an in-place operator changes its inputs.
        expected = self.expected(args, kwargs)
        call = None
        try:
            call = self.op._bind(args, kwargs)
            if kwargs.get("out") is None:
                for parameter, arrays in zip(self.op.definition.outputs, call.outputs, strict=True):
                    for array in arrays if parameter.in_place is None else ():
                        poison(array)
            self.op._loaded.run(*call)
        except (_core.KernelError, ValueError) as error:
            self.record(size, str(error), call)
        else:
            if problem := self.compare(call, expected):
                self.record(size, problem, call)
            else:
                self.passed.append(case)
        return size in self.failures

    def expected(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        """What the reference gives for each output."""
        outputs = self.op.definition.outputs
        copy = any(p.in_place is not None for p in outputs)

        def own(value: Any) -> Any:
            if isinstance(value, list) and copy:
                return list(map(own, value))
            return value.copy() if isinstance(value, np.ndarray) and copy else value

        named = {name: own(value) for name, value in kwargs.items() if name != "out"}
        results = self.reference(*map(own, args), **named)
        if len(outputs) == 1:
            results = [results]
        if not isinstance(results, list | tuple) or len(results) != len(outputs):
            raise TypeError(f"the reference must return a tuple of {len(outputs)} for {self.op!r}")
        if all(result is None for result in results):
            raise TypeError("the reference returned None, so there is nothing to compare with")
        return list(results)

    def compare(self, call: Call, expected: list[Any]) -> str | None:
        outputs = self.op.definition.outputs
        for p, arrays, wanted in zip(outputs, call.outputs, expected, strict=True):
            if wanted is None:
                continue
            wanted = list(wanted) if p.is_list else [wanted]
            if len(wanted) != len(arrays):
                return f"{p.name} has {len(arrays)} tensors, but the reference's has {len(wanted)}"
            for k, array in enumerate(arrays):
                name = f"{p.name}[{k}]" if p.is_list else p.name
                if problem := difference(name, array, wanted[k], self.rtol, self.atol):
                    return problem
        return None

    def record(self, size: int, problem: str, call: Call | None) -> None:
        made = self.arguments(size)  # Afresh: the run may have changed them.
        assert made is not None
        case, args, kwargs = made
        op = self.op.definition
        names = [p.name for p in op.inputs] + [a.name for a in op.attributes]
        arguments = dict(zip(names, args, strict=False)) | kwargs
        shown = [
            f"{name}={value.dtype}{list(value.shape)}"
            if isinstance(value, np.ndarray)
            else f"{name}=<list of {len(value)}>"
            if isinstance(value, list) and value and isinstance(value[0], np.ndarray)
            else f"{name}={value!r}"
            for name, value in arguments.items()
            if name != "out"
        ]
        lines = [f"{op.name} fails at {case}:", problem.rstrip(), f"call: {', '.join(shown)}"]
        if call is not None and (tiling := self.probe(size)[1]):
            words = np.frombuffer(tiling.data, np.uint32, min(len(tiling.data) // 4, 16)).tolist()
            lines.append(
                f"tiling: key {tiling.key}, {tiling.blocks} blocks, data as uint32 {words}"
            )
        self.failures[size] = CheckFailure("\n".join(lines), case, arguments)

    def smallest_failure(self, sizes: list[int], narrow: bool) -> CheckFailure | None:
        for before, size in itertools.pairwise([0, *sizes]):
            if self.fails(size):
                return self.failures[_first(before, size, self.fails, _SCAN) if narrow else size]
        return None


def check_op(
    op: Operator | str | os.PathLike[str],
    reference: Callable[..., Any],
    *,
    inputs: Generator | None = None,
    attributes: Mapping[str, Any] | None = None,
    dtypes: Iterable[DTypeLike] | None = None,
    sizes: Iterable[int] | None = None,
    max_bytes: int = 32 << 20,
    rtol: float | None = None,
    atol: float | None = None,
    seed: int = 0,
) -> Report:
    """Compares `op` with `reference`, under the checker, and raises `CheckFailure` if they differ.

    Args:
        op: An operator, or its directory.
        reference: Gets the operator's arguments, and returns what it should. None in place of one
            of several outputs leaves that one unchecked.
        inputs: Makes the arguments for a `Case`, as a tuple or as a dict, which may include `out`.
            None skips the case. By default each required input is a random vector.
        attributes: Passed by name to both `op` and `reference`.
        dtypes: Only the variants whose first input has one of these.
        sizes: Exactly these, in place of the sweep.
        max_bytes: The sweep ends when a call's inputs and outputs together reach about this much.
        rtol, atol: By default, a few roundings of the output's dtype; integers must be equal.
    """
    __tracebackhide__ = True  # Keeps pytest's report short.
    if not isinstance(op, Operator):
        op = load_op(op)
    generate = inputs or _elementwise(op.definition)
    chosen = None if sizes is None else sorted(set(sizes))
    passed: list[Case] = []
    smallest: CheckFailure | None = None
    for variant in _variants(op.definition, dtypes):
        sweep = _Sweep(op, reference, generate, attributes or {}, variant, seed, rtol, atol)
        ahead = sweep.sizes(max_bytes) if chosen is None else chosen
        if smallest is not None:
            ahead = [size for size in ahead if size < smallest.case.size]
        smallest = sweep.smallest_failure(ahead, narrow=chosen is None) or smallest
        passed += sweep.passed
    if smallest is not None:
        raise smallest
    if not passed:
        raise ValueError(f"no case of {op.definition.name} ran: every one was skipped")
    return Report(op.definition.name, tuple(passed))
