"""What the SDK offers to a stock compiler and loader: its stamp, its exports and its headers."""

import re
import subprocess
import sys

import pytest

KERNEL = """#include "jumar/launch.h"
extern "C" int start() { jumar::aicore::run({}, jumar::aicore::Body([] {})); return 0; }
"""


def call(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


@pytest.fixture
def linking(sdk):
    return [f"-L{sdk}/lib64", f"-Wl,-rpath,{sdk}/lib64", "-ljumar"]


@pytest.mark.parametrize("is_stale", [False, True])
def test_code_with_another_stamp_is_told_to_rebuild(sdk, jumar, linking, tmp_path, is_stale):
    stamp = (sdk / "include/jumar/stamp_name.h").read_text()
    (tmp_path / "jumar").mkdir()
    (tmp_path / "jumar/stamp_name.h").write_text(stamp.replace("abi_", "abi_" + "0" * is_stale))
    (tmp_path / "k.cpp").write_text(KERNEL)
    (tmp_path / "main.c").write_text("int start(void); int main(void) { return start(); }")
    for command in (
        ["c++", "-std=c++17", "-c", "-fPIC", "-I.", f"-I{sdk}/include", "k.cpp"],
        ["c++", "-shared", "-o", "k.so", "k.o", "-Wl,--gc-sections", *linking],
    ):
        assert call(*command, cwd=tmp_path).returncode == 0

    for result in (
        call("cc", "main.c", "k.o", *linking, "-lstdc++", cwd=tmp_path),
        call(sys.executable, "-c", "import ctypes; ctypes.CDLL('./k.so').start()", cwd=tmp_path),
        jumar("build", "--shared", "k.o", "-o", "again.so", cwd=tmp_path),
    ):
        assert (result.returncode != 0) == is_stale, result.stderr
        assert ("rebuild it" in result.stderr) == is_stale


def test_a_program_from_before_the_stamp_is_told_to_rebuild(sdk, jumar, tmp_path):
    declaration = "namespace AscendC { void* GmAlloc(unsigned long size)"
    (tmp_path / "old.cpp").write_text(declaration + " { return nullptr; } }")
    (tmp_path / "main.cpp").write_text(declaration + "; } int main() { AscendC::GmAlloc(1); }")
    call("c++", "-shared", "-fPIC", "old.cpp", "-o", "libjumar.so", cwd=tmp_path)
    call("c++", "main.cpp", "-L.", "-ljumar", f"-Wl,-rpath,{sdk}/lib64", cwd=tmp_path)
    for result in (call("./a.out", cwd=tmp_path), jumar("run", "a.out", cwd=tmp_path)):
        assert result.returncode != 0
        assert "a.out was built against another jumar: rebuild it" in result.stderr


def test_the_installed_library_keeps_its_internals_to_itself(sdk):
    if (sdk / "CMakeCache.txt").exists():
        pytest.skip("the build tree exports everything")
    symbols = call("nm", "-DC", "--defined-only", "lib64/libjumar.so", cwd=sdk).stdout
    assert "AscendC::GetBlockIdx()@@JUMAR" in symbols
    internal = r"^\w+ . (?:std::|jumar::aicore::(?:Grid|Fiber|SpanMap)::).*"
    assert not re.findall(internal, symbols, re.MULTILINE)


def test_every_forwarding_header_names_a_real_one(sdk):
    forwards = {
        header: match[1]
        for header in (sdk / "include").rglob("*.h")
        if (match := re.fullmatch(r"// Another name.*\n#include <(.*)>\n", header.read_text()))
    }
    for name in ("register/op_impl_registry.h", "interface/kernel_common.h", "lib/math/erf.h"):
        assert sdk / "include" / name in forwards
    targets = {sdk / "include" / name for name in forwards.values()}
    assert all(target.exists() and target not in forwards for target in targets)


def test_host_tiling_takes_the_old_string_abi(sdk, tmp_path):
    (tmp_path / "main.cpp").write_text("""#include <cstdio>
        #include "tiling/tiling_api.h"
        int main() {
          matmul_tiling::MultiCoreMatmulTiling plan(
              *platform_ascendc::PlatformAscendCManager::GetInstance());
          plan.SetShape(64, 32, 16);
          plan.SetOrgShape(64, 32, 16);
          optiling::TCubeTiling tiling;
          int saved[100];
          if (plan.GetTiling(tiling) == -1) return 1;
          tiling.SaveToBuffer(saved, sizeof saved);
          printf("%d %d %d", saved[1], saved[2], tiling.get_Ka());
        }""")
    flags = ["-D_GLIBCXX_USE_CXX11_ABI=0", f"-I{sdk}/include", f"-L{sdk}/lib64", "-ltiling_api"]
    call("g++", "-std=c++17", "main.cpp", *flags, f"-Wl,-rpath,{sdk}/lib64", cwd=tmp_path)
    assert call(tmp_path / "a.out", cwd=tmp_path).stdout == "64 32 16"
