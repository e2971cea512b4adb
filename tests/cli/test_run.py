"""`jumar run`, `jumar build` and `jumar info`, with a real compiler."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

HELPER = """\
#include "kernel_operator.h"
struct Range { int32_t first, count; };
class Filler {  // Another file has a different class of this name.
 public:
  __aicore__ inline __attribute__((noinline)) int32_t Value(int32_t i) { return VALUE; }
};
__aicore__ static inline void Fill(GM_ADDR out, Range range) {
  AscendC::GlobalTensor<int32_t> gm;
  gm.SetGlobalBuffer((__gm__ int32_t*)out);
  for (int i = range.first; i < range.first + range.count; ++i) gm.SetValue(i, Filler().Value(i));
}
"""

SQUARES = """\
#define VALUE (i * i)
#include "helper.h"
#define KERNEL(name) \\
  extern "C" __global__ __aicore__ void fill_##name(GM_ADDR out, int shift, Range range) { \\
    Fill(out + 4 * shift, range); \\
  }
KERNEL(squares)
"""

NEGATIVES = """\
#define VALUE (-i)
#include "helper.h"
namespace demo {
template <typename T>
__global__ __aicore__ void fill(GM_ADDR out, T first) { Fill(out, {first, 2}); }
}
void launch_negatives(void* stream, void* out) { demo::fill<<<1, nullptr, stream>>>(out, 4); }
"""

LAUNCHER = """\
#include "acl/acl.h"
#include "aclrtlaunch_fill_squares.h"
void launch_negatives(void* stream, void* out);
int main() {
  aclrtStream stream;
  void* device;
  int32_t values[6], range[] = {1, 4};
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  aclrtMalloc(&device, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(device, 64, 0, 64);
  ACLRT_LAUNCH_KERNEL(fill_squares)(1, stream, (char*)device + 4, -1, range);
  range[1] = 1000;  // The launch has its own copy.
  launch_negatives(stream, device);
  if (aclrtSynchronizeStream(stream) != 0) return 1;
  aclrtMemcpy(values, sizeof values, device, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  for (int32_t value : values) printf("%d ", value);
}
"""
LAUNCHED = "0 1 4 9 -4 -5 "


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.fixture
def kernels(tmp_path):
    files = {
        "helper.h": HELPER,
        "squares.cpp": SQUARES,
        "negatives.asc": NEGATIVES,
        "main.cpp": LAUNCHER,
    }
    windows = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
    return write(tmp_path / "算子 a#b", windows)


def test_both_launch_forms_reach_kernels_in_other_files(jumar, kernels):
    result = jumar("run", "main.cpp", "squares.cpp", "negatives.asc", cwd=kernels)
    assert (result.returncode, result.stdout, result.stderr) == (0, LAUNCHED, "")


def test_cmake_builds_a_library_of_kernels(sdk, kernels):
    project = kernels.rename(kernels.parent / "算子 library")
    (project / "include").mkdir()
    (project / "helper.h").rename(project / "include" / "helper.h")
    (project / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(demo CXX)
        find_package(jumar REQUIRED)
        ascendc_library(kernels STATIC squares.cpp negatives.asc)
        ascendc_include_directories(kernels PRIVATE include)
        ascendc_compile_definitions(kernels PRIVATE -DUNUSED=1 $<$<IN_LIST:c,a;b>:Fill=1>)
        add_executable(demo main.cpp)
        target_link_libraries(demo PRIVATE kernels)
    """)
    build = project / "build"
    package = f"-Djumar_DIR={sdk}/lib64/cmake/jumar"
    subprocess.run(["cmake", "-GNinja", "-S", project, "-B", build, package], check=True)

    def output():
        subprocess.run(["cmake", "--build", build], check=True)
        return subprocess.run([build / "demo"], capture_output=True, text=True, check=True).stdout

    assert output() == LAUNCHED
    (project / "include" / "helper.h").write_text(HELPER.replace("VALUE", "VALUE + 1"))
    assert output() == "0 2 5 10 -3 -4 "


FAULTY = """\
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __aicore__ void overrun(GM_ADDR out);
int main() {
  void* device;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&device, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  overrun<<<1,
            nullptr,
            nullptr>>>(device);
  aclrtSynchronizeDevice();
}
__global__ __aicore__ void overrun(GM_ADDR out) {
  AscendC::GlobalTensor<float> gm;
  gm.SetGlobalBuffer((__gm__ float*)out);
  gm.SetValue(100, 1.0f);
}
"""


def test_a_finding_keeps_its_line_and_fails_a_program_that_ignores_it(jumar, tmp_path):
    result = jumar("run", write(tmp_path, {"k.asc": FAULTY}) / "k.asc")
    assert result.returncode == 1
    assert "k.asc:17: error: gm-out-of-bounds" in result.stderr


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_on_a_kernels_line(jumar, tmp_path):
    write(tmp_path, {"k.asc": FAULTY})
    assert jumar("build", "k.asc", "-o", "k", cwd=tmp_path).returncode == 0
    commands = ["gdb", "-nx", "-batch", "-ex", "break k.asc:17", "-ex", "run", tmp_path / "k"]
    shown = subprocess.run(commands, capture_output=True, text=True, check=False).stdout
    assert "gm.SetValue(100, 1.0f);" in shown


SETTINGS = """\
#include <stdlib.h>
#include "acl/acl.h"
#include "answer.h"
int main(int count, char** words) {
  printf("%d %s %s %s %s", ANSWER + EXTRA, aclrtGetSocName(), getenv("JUMAR_CHECK"),
         getenv("JUMAR_AUTO_SYNC"), words[count - 1]);
  ACL_APP_LOG(ACL_INFO, "shown %d", 1);
  ACL_APP_LOG(ACL_DEBUG, "hidden");
  return 7;
}
"""


def test_flags_arguments_status_and_the_cache(jumar, tmp_path):
    write(tmp_path, {"main.cpp": SETTINGS})
    first = tmp_path / "first"
    second = write(tmp_path / "second", {"answer.h": "#define ANSWER 40"})
    flags = ["--soc", "310p", "--check", "basic", "--no-auto-sync", "--log", "info"]
    includes = ["-I", first, f"-I{second}"]

    def run(extra=2):
        arguments = [*flags, *includes, f"-DEXTRA={extra}", "main.cpp", "--", "--soc $x"]
        result = jumar("run", *arguments, cwd=tmp_path, env={"JUMAR_CACHE": str(tmp_path / "c")})
        assert result.returncode == 7, result.stderr
        assert result.stderr.endswith(": main: shown 1\n")
        return result.stdout, result.stderr.count("compiling")

    with ThreadPoolExecutor(3) as pool:
        results = sorted(pool.map(run, [2, 2, 2]))
    assert results == [("42 Ascend310P3 basic 0 --soc $x", compiles) for compiles in (0, 0, 1)]
    os.utime(tmp_path / "main.cpp")
    assert run()[1] == 0
    assert run(extra=3)[0].startswith("43")
    write(second, {"answer.h": "#define ANSWER 50"})
    assert run()[0].startswith("52")
    write(first, {"answer.h": "#define ANSWER 60"})  # Hides the header that was read before.
    assert run()[0].startswith("62")


def test_runs_a_built_program_and_says_what_killed_it(jumar, tmp_path):
    write(tmp_path, {"a.cpp": "#include <signal.h>\nint main() { raise(SIGTERM); }"})
    assert jumar("build", "a.cpp", "-o", "a", cwd=tmp_path).returncode == 0
    result = jumar("run", "a", cwd=tmp_path)
    assert result.returncode == 128 + 15
    assert "Terminated" in result.stderr


def test_accepts_what_only_the_vendors_compiler_would(jumar, tmp_path):
    source = """#include "tikicpulib.h"
        #ifdef __DAV_C220_VEC__
        __global__ __aicore__ void k(GM_ADDR out) {
          int count = 8 ASSERT(no_such_name);
          AscendC::TPipe pipe;
          AscendC::TBuf<> buffer;
          pipe.InitBuffer(buffer, 32);
          Duplicate<T>(buffer.Get<T>(), A, count);
          *out = buffer.Get<int>().GetValue(7);
        }
        #endif
        int main() {
          auto* out = (uint8_t*)AscendC::GmAlloc(1);
          ICPU_RUN_KF(k, 1, out);
          return *out;
        }"""
    write(tmp_path, {"k.cpp": source})
    result = jumar("run", "-DT=int", "-DA=5", "k.cpp", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (5, "")


def test_missing_vendor_apis_take_one_line_each(jumar, tmp_path):
    source = """#include "kernel_operator.h"
        template <typename T> __aicore__ void Work(AscendC::LocalTensor<T> x) {
          AscendC::Frobnicator<T> engine;
          engine.Run(x);
          x.Transmogrify();
        }
        int main() { Work(AscendC::LocalTensor<float>()); }"""
    result = jumar("run", "k.cpp", cwd=write(tmp_path, {"k.cpp": source}))
    assert result.returncode == 1
    assert [line.split(": ", 1)[1] for line in result.stderr.splitlines()] == [
        "error: jumar does not implement AscendC::Frobnicator",
        "error: jumar does not implement AscendC::LocalTensor::Transmogrify",
    ]
    assert result.stderr.startswith("k.cpp:3:")


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ("", ["gone.cpp"], "cannot read gone.cpp: No such file"),
        ("", ["."], "is a folder"),
        ("", ["a.cpp"], "none of the sources defines main()"),
        ("int main() { return }", ["a.cpp"], "a.cpp:1:"),
        ('#include "simt_api/a.h"', ["a.cpp"], "jumar does not implement simt_api/a.h"),
        ('#include "aclnn_my_add.h"', ["a.cpp"], "--op"),
        ('#include "aclrtlaunch_k.h"', ["a.cpp"], "none of the sources defines that kernel"),
        ("", ["--soc", "Ascend1", "a.cpp"], "--soc: there is no SoC named 'Ascend1'"),
        ("", ["--threads", "0", "a.cpp"], "--threads: '0' is not a whole number"),
        ("", ["--op", "gone", "a.cpp"], "cannot read the operator directory gone"),
    ],
)
def test_bad_input_is_refused_with_its_cause(jumar, tmp_path, text, arguments, cause):
    result = jumar("run", *arguments, cwd=write(tmp_path, {"a.cpp": text}))
    assert result.returncode in (1, 2)
    assert cause in result.stderr


def test_a_broken_environment_is_named(jumar, tmp_path):
    write(tmp_path, {"a.cpp": "int main() {}"})
    for variable, value in [
        ("JUMAR_CXX", "no-such-c++"),
        ("JUMAR_CACHE", "a.cpp/x"),
        ("JUMAR_SOC", "?"),
    ]:
        result = jumar("run", "a.cpp", cwd=tmp_path, env={variable: value})
        assert result.returncode == 1
        assert variable in result.stderr


def test_build_never_overwrites_a_source(jumar, tmp_path):
    write(tmp_path, {"a.cpp": "int main() {}"})
    assert jumar("build", "a.cpp", "-o", "./a.cpp", cwd=tmp_path).returncode == 1
    assert (tmp_path / "a.cpp").read_text() == "int main() {}"


def test_info(jumar, sdk):
    shown = jumar("info", env={"JUMAR_SOC": "310p"}).stdout
    for part in [str(sdk), "* Ascend310P3", "  Ascend910B1", "aclnnRepeatInterleaveWithDim"]:
        assert part in shown
