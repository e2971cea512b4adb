"""The examples, and the command that the package brings."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest

import jumar

TRANSPOSE = """
func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
"""


def python(*arguments, cwd=None, status=0):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == status, done.stderr
    return done.stdout


def test_the_quickstart_and_its_operators_own_program(root, tmp_path):
    python("-m", "jumar", "op", "new", "my_add", cwd=tmp_path)
    printed = python(root / "examples" / "python" / "quickstart.py", cwd=tmp_path)
    assert printed.count("[[ 6.  7.  8.]\n [ 9. 10. 11.]]") == 2
    assert "[27. 30. 33.]" in printed
    assert "cases pass" in printed
    assert "correct" in python(
        "-m", "jumar", "run", "--op", ".", "main.cpp", cwd=tmp_path / "my_add"
    )


def test_the_command_is_the_sdks(tmp_path):
    assert jumar.__version__ in python("-m", "jumar", "info")
    python("-m", "jumar", "run", "missing.cpp", cwd=tmp_path, status=1)


def test_the_command_writes_the_examples(root, tmp_path):
    python("-m", "jumar", "examples", "-o", "我的 examples", cwd=tmp_path)
    for name in "kernels/racy.cpp", "torch_extension/conftest.py":
        written = tmp_path / "我的 examples" / name
        assert written.read_bytes() == (root / "examples" / name).read_bytes()
    python("-m", "jumar", "examples", "-o", "我的 examples", cwd=tmp_path, status=1)


def test_the_command_compiles_and_runs_a_graph(graph_compiler, tmp_path):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    np.save(tmp_path / "x.npy", x)
    (tmp_path / "f.mlir").write_text(TRANSPOSE)
    python("-m", "jumar", "graph", "compile", "f.mlir", "-o", "f.air", cwd=tmp_path)
    python("-m", "jumar", "graph", "run", "f.air", "x.npy", "-o", ".", cwd=tmp_path)
    assert (np.load(tmp_path / "out0.npy") == x.T).all()


def test_only_numpy_is_imported():
    optional = "{'torch', 'jax', 'ml_dtypes'}"
    assert python("-c", f"import sys, jumar; print({optional} & set(sys.modules))") == "set()\n"


def test_fine_tuning_gives_pytorchs_losses(root):
    for package in "torch", "transformers":
        if importlib.util.find_spec(package) is None:
            pytest.skip(f"{package} is not installed")
    printed = python(root / "examples" / "python" / "finetune.py", "--steps", "4")
    assert "2 embeddings run on jumar" in printed
    assert float(printed.split()[-1]) <= 1e-4
