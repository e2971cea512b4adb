"""Runs JAX functions as GE graphs: JAX lowers to StableHLO, and `jumar graph compile` goes on."""

import functools
import inspect
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

import jax
import numpy as np

from jumar import _core

__all__ = ["jit"]


def _compile(stablehlo: str, name: str) -> _core.Graph:
    with tempfile.TemporaryDirectory(prefix="jumar-") as folder:
        (Path(folder) / "function.mlir").write_text(stablehlo, encoding="utf-8")
        command = _core.sdk_path() / "bin" / "jumar"
        compiler = subprocess.run(
            [command, "graph", "compile", "function.mlir", "-o", "function.air"],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if compiler.returncode != 0:
            reason = compiler.stderr.strip() or f"the compiler's status is {compiler.returncode}"
            raise _core.BuildError(f"{name} does not compile to a GE graph:\n{reason}")
        return _core.Graph.load(Path(folder) / "function.air")


def _static_places(
    function: Callable[..., Any], numbers: int | Iterable[int], names: str | Iterable[str]
) -> tuple[set[int], set[str]]:
    """Each static parameter both by position and by name, since a caller may use either."""
    positions = {numbers} if isinstance(numbers, int) else set(numbers)
    keywords = {names} if isinstance(names, str) else set(names)
    if positions or keywords:
        for position, p in enumerate(inspect.signature(function).parameters.values()):
            if p.kind is p.POSITIONAL_OR_KEYWORD and (position in positions or p.name in keywords):
                positions.add(position)
                keywords.add(p.name)
    return positions, keywords


def jit(
    function: Callable[..., Any],
    *,
    static_argnums: int | Iterable[int] = (),
    static_argnames: str | Iterable[str] = (),
    engine: Literal["native", "aicore"] | None = None,
) -> Callable[..., Any]:
    """Like `jax.jit`, with a GE graph compiled once for each set of shapes and dtypes.

    The result cannot itself be transformed: write `jit(jax.vmap(f))`, not `jax.vmap(jit(f))`.
    """
    name = getattr(function, "__name__", "the function")
    positions, keywords = _static_places(function, static_argnums, static_argnames)
    # Without keep_unused, an argument that the function ignores would be missing from the graph.
    traced = jax.jit(
        function, static_argnums=tuple(positions), static_argnames=tuple(keywords), keep_unused=True
    )
    compiled: dict[tuple[Any, ...], tuple[_core.Graph, Any]] = {}

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given: dict[int | str, Any] = dict([*enumerate(args), *sorted(kwargs.items())])
        fixed = keywords | {p + len(args) if p < 0 else p for p in positions}
        dynamic = {place: value for place, value in given.items() if place not in fixed}
        leaves, structure = jax.tree.flatten(list(dynamic.values()))
        if any(isinstance(leaf, jax.core.Tracer) for leaf in leaves):
            raise TypeError(
                f"jumar.jax.jit({name}) cannot be traced: make it the outermost wrapper"
            )
        types = tuple(map(jax.typeof, leaves))
        static = tuple((place, type(v), v) for place, v in given.items() if place in fixed)
        key = (tuple(dynamic), structure, types, static, jax.config.read("jax_enable_x64"))
        if key not in compiled:
            lowered = traced.lower(*args, **kwargs)
            compiled[key] = _compile(lowered.as_text(debug_info=True), name), lowered.out_tree
        graph, results = compiled[key]
        arrays = [np.asarray(leaf, type_.dtype) for leaf, type_ in zip(leaves, types, strict=True)]
        return jax.tree.unflatten(results, jax.device_put(graph.run(arrays, engine)))

    return call
