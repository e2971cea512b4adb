import re

import ml_dtypes
import numpy as np
import pytest


class Graphs:
    """`jumar graph`, working in one folder."""

    def __init__(self, jumar, folder):
        self.jumar = jumar
        self.folder = folder
        self.source = folder / "model.mlir"
        self.model = folder / "model.air"

    def try_compile(self, text, *flags):
        self.source.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.jumar("graph", "compile", self.source.name, *flags, cwd=self.folder)

    def compile(self, text):
        done = self.try_compile(text, "-o", self.model)
        assert (done.returncode, done.stderr) == (0, "")
        return self.model

    def mair(self, text):
        done = self.try_compile(text, "--emit", "mair")
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def operators(self, text):
        """The operators of the graph, in order and without its constants."""
        return re.findall(r"mair\.(\w+)\(", self.mair(text))

    def refusal(self, text):
        done = self.try_compile(text, "-o", self.model)
        assert done.returncode == 1, done.stderr
        assert not self.model.exists()
        return done.stderr

    def run(self, model, *arrays, engine="native"):
        paths = [self.folder / f"arg{n}.npy" for n in range(len(arrays))]
        for path, array in zip(paths, arrays, strict=True):
            np.save(path, array)
        out = self.folder / "out"
        for stale in out.glob("*.npy"):
            stale.unlink()
        done = self.jumar("graph", "run", model, *paths, "-o", out, "--engine", engine)
        assert done.returncode == 0, done.stderr
        results = [np.load(out / f"out{n}.npy") for n in range(len(list(out.iterdir())))]
        return [r.view(ml_dtypes.bfloat16) if r.dtype.kind == "V" else r for r in results]

    def check(self, text, arrays, expected, engine="native"):
        """Compiles and runs. Every result must be exact, down to the sign of a zero."""
        results = self.run(self.compile(text), *arrays, engine=engine)
        for n, (got, wanted) in enumerate(zip(results, expected, strict=True)):
            assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), f"result {n}"
            if got.dtype.kind in "fV":
                got, wanted = got.astype(np.float64), wanted.astype(np.float64)
                assert (np.signbit(got) == np.signbit(wanted))[wanted == 0].all(), f"result {n}"
            np.testing.assert_array_equal(got, wanted, err_msg=f"result {n}")


@pytest.fixture
def runner(jumar, tmp_path):
    """For tests that compile nothing."""
    return Graphs(jumar, tmp_path)


@pytest.fixture
def graphs(sdk, runner):
    if not (sdk / "libexec" / "jumar" / "jumar-graph-compiler").exists():
        pytest.skip("this SDK was built without MLIR")
    return runner
