"""From a JAX function to a GE graph, and on to its results.

Usage: python embedding.py [PATH_TO_JUMAR]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import jax
import numpy as np

JUMAR = sys.argv[1] if len(sys.argv) > 1 else "jumar"


def lookup_and_gradient(
    table: jax.Array, ids: jax.Array, upstream: jax.Array
) -> tuple[jax.Array, jax.Array]:
    rows, pull_back = jax.vjp(lambda t: t[ids], table)
    return rows, pull_back(upstream)[0]


def jumar_graph(*arguments: str | Path) -> None:
    subprocess.run([JUMAR, "graph", *arguments], check=True)


def main() -> None:
    rng = np.random.default_rng(0)
    arguments = {
        "table": rng.standard_normal((1000, 64), np.float32),
        "ids": np.array([[7, 3, 999, 7], [0, -1, 42, 500]], np.int32),
        "upstream": rng.standard_normal((2, 4, 64), np.float32),
    }
    function = jax.jit(lookup_and_gradient)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source, model = folder / "embedding.mlir", folder / "embedding.air"
        source.write_text(function.lower(*arguments.values()).as_text())
        jumar_graph("compile", source, "--emit", "mair")
        jumar_graph("compile", source, "-o", model)

        for name, array in arguments.items():
            np.save(folder / f"{name}.npy", array)
        jumar_graph("run", model, *(folder / f"{name}.npy" for name in arguments), "-o", folder)

        for n, expected in enumerate(function(*arguments.values())):
            np.testing.assert_array_equal(np.load(folder / f"out{n}.npy"), expected)
    print("Both results equal JAX's.")


if __name__ == "__main__":
    main()
