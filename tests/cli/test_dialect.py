"""Where the vendor's compiler and a stock one differ, and what the cache must never do."""

import re
import subprocess

import pytest

ACCEPTED = """#include "interface/kernel_operator_vec_vconv_intf.h"
#include "lib/normalization/rmsnorm.h"
#include "tikicpulib.h"
#define __aicore__ [aicore]
struct Pair { int a, b; };
struct Plan { uint32_t width; uint32_t height; };
struct Image {
  int32_t width = 0, height, depth;
  __aicore__ float area() { return static_cast<float>(width) * static_cast<float>(height); }
};
inline [host, aicore] float widen(__bf16 x) { return x; }
__mix__(1, 2) __global__ __aicore__ void k(GM_ADDR out, GM_ADDR unused, Pair pair) {
  ASSERT(renamed > 0);
  ASSERT(pair.a == 1);  // kept
  if ASCEND_IS_AIV { out[64 * AscendC::GetBlockIdx()] = widen(3) + pair.b; }
}
template <typename T> __global__ __aicore__ void generic(T) {}
int main(int count, char**) {
  auto* out = (uint8_t*)AscendC::GmAlloc(128);
  int evaluations = 0;
  ICPU_RUN_KF(generic, 4, ++evaluations);
  ICPU_RUN_KF(k, 1, out, NULL, {count, 4});
  printf("%d %d %d", evaluations, out[0], out[64]);
}
"""

REFUSED = """#include "acl/acl.h"
#include "kernel_operator.h"
__aicore__ inline bool Init() {}  // FAULT
__global__ __aicore__ void k(GM_ADDR out, uint32_t count) {
  float sum = 1;
  *(__gm__ float*)out = count;  // FAULT
  *(__gm__ float*)out = sum / int32_t(count) / sizeof(sum) / (count + 0.0f);
}
float OnHost(uint32_t count) { return count; }
void Launch(uint8_t* out) {
#if __CCE_AICORE__ >= 220  // FAULT
  k<<<1, nullptr, nullptr>>>(out, 1u);
#endif
#if !defined(__CCE_AICORE__) || __CCE_AICORE__ >= 220
  k<<<1, nullptr, nullptr>>>(out, 1u);
#endif
}
int main() {}
"""


def lines_with(text, mark):
    return {number for number, line in enumerate(text.splitlines(), 1) if mark in line}


def test_the_vendors_dialect_runs(jumar, tmp_path):
    (tmp_path / "k.cpp").write_text(ACCEPTED)
    result = jumar("run", "k.cpp", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "1 7 7", "")
    result = jumar("run", "k.cpp", "--", "more", cwd=tmp_path)
    assert f"k.cpp:{min(lines_with(ACCEPTED, 'kept'))}: error: assertion" in result.stderr


def test_what_the_device_refuses_is_a_warning_on_every_run(jumar, tmp_path):
    (tmp_path / "k.cpp").write_text(REFUSED)
    for _ in range(2):
        result = jumar("run", "k.cpp", cwd=tmp_path)
        lines = re.findall(r"k\.cpp:(\d+): warning: device-compiler", result.stderr)
        assert (result.returncode, set(map(int, lines))) == (0, lines_with(REFUSED, "FAULT"))
    assert jumar("run", "--werror", "k.cpp", cwd=tmp_path).returncode == 1


def test_mistakes_in_calls_take_one_line_each(jumar, tmp_path):
    (tmp_path / "k.cpp").write_text("""using namespace AscendC;
        __global__ __aicore__ void k(GM_ADDR tiling, LocalTensor<half> a, LocalTensor<float> b) {
          Mul(a, a, b, 8);
          AscendC::DataCopyPadd(a, a);
          GET_TILING_DATA(data, tiling);
        }""")
    first, second, third = jumar("run", "k.cpp", cwd=tmp_path).stderr.splitlines()
    assert "no form of Mul takes (AscendC::LocalTensor<half>, " in first
    assert "implement AscendC::DataCopyPadd; did you mean 'DataCopyPad'?" in second
    assert "GET_TILING_DATA needs the operator's tiling definition" in third


@pytest.mark.parametrize("variable", ["CPLUS_INCLUDE_PATH", "LIBRARY_PATH"])
def test_the_cache_follows_what_the_environment_finds(jumar, tmp_path, variable):
    is_library = variable == "LIBRARY_PATH"
    declaration = "int value();" if is_library else "#include <value.h>"
    (tmp_path / "main.cpp").write_text(declaration + "\nint main() { return value(); }")
    for value, name in enumerate(["first", "first", "second"], 2):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        (folder / "value.h").write_text(f"int value() {{ return {value}; }}")
        if is_library:
            subprocess.run(["c++", "-xc++", "-c", "value.h"], cwd=folder, check=True)
            subprocess.run(["ar", "rcs", "libv.a", "value.o"], cwd=folder, check=True)
        flags = ["-l", "v"] * is_library
        result = jumar("run", *flags, "main.cpp", cwd=tmp_path, env={variable: str(folder)})
        assert result.returncode == value, result.stderr


def test_a_shared_module_may_leave_symbols_to_its_loader(jumar, tmp_path):
    (tmp_path / "a.cpp").write_text("int elsewhere(); int f() { return elsewhere(); }")
    assert jumar("build", "--shared", "a.cpp", "-o", "a.so", cwd=tmp_path).returncode == 0


def test_matmuls_helper_gives_way_to_a_kernels_own(jumar, tmp_path):
    (tmp_path / "a.cpp").write_text("""#include "lib/matmul_intf.h"
        using namespace matmul;
        template <typename T> constexpr T CeilDiv(T, T) { return -1; }
        static_assert(matmul::CeilDiv(9, 4) == 3 && CeilDiv(9, 4) == -1);
        __global__ void a() {}""")
    assert jumar("op", "survey", "--strict", "a.cpp", cwd=tmp_path).returncode == 0


def test_a_strict_survey_fails_and_names_the_folders_that_it_guessed(jumar, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "code").mkdir()
    (tmp_path / "code/a.h").write_text("")
    (tmp_path / "code/a.cpp").write_text('#include "code/a.h"\n__global__ void a() {}')
    result = jumar("op", "survey", "--strict", "code/a.cpp", cwd=tmp_path)
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "built   a.cpp, with -I .")
    (tmp_path / "far/away").mkdir(parents=True)
    (tmp_path / "far/away/c.h").write_text("")
    (tmp_path / "c.cpp").write_text('#include "c.h"\n__global__ void c() {}')
    assert "built   c.cpp, with -I far/away" in jumar("op", "survey", ".", cwd=tmp_path).stdout
    (tmp_path / "b.cpp").write_text("__global__ void b() { AscendC::Frob(); }")
    assert jumar("op", "survey", "--strict", ".", cwd=tmp_path).returncode == 1


def test_each_core_keeps_its_own_block_local_variables(jumar, tmp_path):
    (tmp_path / "k.cpp").write_text("""#include "tikicpulib.h"
        template <int, int> struct Tally { int count; };
        __BLOCK_LOCAL__ __inline__ int total = 100, steps[2];
        __BLOCK_LOCAL__ static Tally<1, 2> tally{5};
        __global__ __aicore__ void k(__gm__ int* out) {
          for (int& step : steps) {
            total += block_idx, step += block_idx, ++tally.count;
            AscendC::SyncAll();
          }
          out[16 * block_idx] = total + steps[1] + 1000 * tally.count;
        }
        int main() {
          auto* out = (int*)AscendC::GmAlloc(256);
          for (int launch = 0; launch < 2; ++launch) ICPU_RUN_KF(k, 4, out);
          for (int core = 0; core < 4; ++core) printf("%d ", out[16 * core]);
        }""")
    result = jumar("run", "k.cpp", cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("7100 7103 7106 7109 ", "")
