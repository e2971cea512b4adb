"""`jumar graph run`, on a graph of format version 1. Nothing here needs the compiler."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

MODEL = Path(__file__).parent / "data" / "format_1.air"
TABLE = np.arange(15, dtype=np.float32).reshape(5, 3)
IDS = np.array([3, 9, 0, 3], np.int32)
ROWS = TABLE[[3, 4, 0, 3]]
ADDED = TABLE * np.array([[2], [1], [1], [3], [1]], np.float32)


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / "词 table.npy", tmp_path / "ids.npy"]
    np.save(paths[0], TABLE)
    np.save(paths[1], IDS)
    return paths


@pytest.mark.parametrize("engine", ["native", "aicore"])
def test_format_version_1(runner, engine):
    rows, added = runner.run(MODEL, TABLE, IDS, engine=engine)
    np.testing.assert_array_equal(rows, ROWS, strict=True)
    np.testing.assert_array_equal(added, ADDED, strict=True)


def test_the_aicore_engine_launches_both_kernels(jumar, files, tmp_path):
    flags = ["--engine", "aicore", "--fallback", "error", "--profile", tmp_path / "trace.json"]
    done = jumar("graph", "run", MODEL, *files, "-o", tmp_path, *flags)
    assert done.returncode == 0, done.stderr
    trace = (tmp_path / "trace.json").read_text().lower().replace("_", "")
    assert "gatherv2" in trace
    assert "embeddingdensegrad" in trace


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_every_layout_of_npy(jumar, files, tmp_path, version, dtype, order):
    with files[0].open("wb") as file:
        np.lib.format.write_array(file, TABLE.astype(dtype, order), version)
    done = jumar("graph", "run", MODEL, *files, "-o", tmp_path / "new" / "folder")
    assert done.returncode == 0, done.stderr
    np.testing.assert_array_equal(np.load(tmp_path / "new/folder/out1.npy"), ADDED, strict=True)


def test_an_argument_may_be_a_pipe_or_an_earlier_result(sdk, files, tmp_path):
    table = files[0].rename(tmp_path / "out0.npy")
    command = [sdk / "bin" / "jumar", "graph", "run", MODEL, table, "/dev/stdin", "-o", tmp_path]
    subprocess.run(command, input=files[1].read_bytes(), check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), ROWS)
    np.testing.assert_array_equal(np.load(tmp_path / "out1.npy"), ADDED)


def test_refusals_name_the_file_and_the_cause(jumar, files, tmp_path):
    def refusal(*arguments, out=tmp_path / "out"):
        done = jumar("graph", "run", *arguments, "-o", out)
        assert done.returncode == 1
        assert not (tmp_path / "out").exists()
        return done.stderr

    table, ids = files
    assert "takes 2 .npy files, but got 1\n  input 0: float32[5, 3]" in refusal(MODEL, table)
    assert "ids.npy is int32[4], but input 0 of the graph is float32[5, 3]" in refusal(
        MODEL, ids, ids
    )
    assert "cannot read absent.npy: No such file" in refusal(MODEL, table, "absent.npy")
    assert "Is a directory" in refusal(MODEL, table, tmp_path)
    assert "format_1.air: this is not a .npy file" in refusal(MODEL, table, MODEL)
    assert "ids.npy: the file is damaged, or is no GE graph" in refusal(ids)
    assert "cannot create the folder" in refusal(MODEL, table, ids, out=ids)
    table.write_bytes(table.read_bytes()[:-1])
    assert "table.npy: a float32[5, 3] needs 60 bytes, but" in refusal(MODEL, table, ids)
