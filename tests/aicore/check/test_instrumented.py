"""The checks that need the compiler's help, on one program with a mistake for each."""

import platform
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("programs") / "mistakes.cpp"
MARKS = {
    mark[1]: (str(number), mark[2])
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
    if (mark := re.search(r";  +// (\w+): ([\w-]+)$", line))
}
CLANG = shutil.which("clang++") or shutil.which("clang++-19")
GCC = int(subprocess.check_output(["g++", "-dumpversion"], text=True).partition(".")[0])
NO_PATTERN = "GCC before 12 cannot fill variables with a pattern"


@pytest.fixture(scope="module", params=["g++", "clang"])
def program(request, jumar, tmp_path_factory):
    compiler = CLANG if request.param == "clang" else shutil.which("g++")
    if compiler is None:
        pytest.skip(f"there is no {request.param}")
    path = tmp_path_factory.mktemp("mistakes") / request.param
    built = jumar("build", SOURCE, "-o", path, env={"JUMAR_CXX": compiler})
    assert built.returncode == 0, built.stderr
    return path


def run(program, name, **options):
    return subprocess.run([program, name], capture_output=True, text=True, timeout=60, **options)


def test_correct_code_is_left_alone(program):
    done = run(program, "nothing")
    assert (done.returncode, done.stderr, done.stdout) == (0, "", "the host goes on with 7\n")


@pytest.mark.parametrize("name", MARKS)
def test_a_mistake_gets_one_finding_at_its_line(program, name):
    if program.name == "clang" and name == "member":
        pytest.skip("Clang's pattern is also a common mask")
    if program.name == "g++" and GCC < 12 and name in ("local", "member"):
        pytest.skip(NO_PATTERN)
    done = run(program, name)
    found = re.findall(r"mistakes\.cpp:(\d+): (?:error|warning): ([\w-]+)", done.stderr)
    line, kind = MARKS[name]
    # Ubuntu's GCC probes a large frame as its function starts, which is the line before.
    probed = name == "array" and found == [(str(int(line) - 1), kind)]
    assert found == [(line, kind)] or probed, done.stderr
    assert "the host goes on" in done.stdout
    assert ("never set" in done.stderr) == (name in ("member", "local"))


def test_small_allocations_fit_under_a_limit_on_addresses(program):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    assert run(program, "many", preexec_fn=limit, env={"JUMAR_THREADS": "2"}).returncode == 0


@pytest.mark.skipif(GCC < 12, reason=NO_PATTERN)
def test_an_unset_member_is_zero_for_a_kernel_that_carries_on(jumar, tmp_path):
    (tmp_path / "k.cpp").write_text("""#include "tikicpulib.h"
        struct Sum {
          [[gnu::noinline]] __aicore__ void Add(int term) { total += term; }
          int total;
        };
        __global__ __aicore__ void k(__gm__ int* out) {
          Sum sum;
          sum.Add(3), sum.Add(4), *out = sum.total;
        }
        int main() {
          auto* out = (int*)AscendC::GmAlloc(32);
          ICPU_RUN_KF(k, 1, out);
          printf("%x", *out);
        }""")
    for flags, total in ([], "fefeff05"), (["--keep-going"], "7"):
        done = jumar("run", *flags, "k.cpp", cwd=tmp_path)
        assert (done.stdout, "never set" in done.stderr) == (total, True)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="a division does not trap")
@pytest.mark.parametrize("flags", [["--keep-going"], ["--suppress", "bad-parameter:k.cpp:4"]])
@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
def test_a_kernel_carries_on_from_a_division_by_zero(jumar, tmp_path, flags, optimisation):
    (tmp_path / "k.cpp").write_text("""#include "tikicpulib.h"
        template <typename T> [[gnu::noinline]] __aicore__ int Divide(T a) {
          static volatile T zeros[40];
          return 1000 * (a / zeros[39]) + a % zeros[block_idx];
        }
        __global__ __aicore__ void k(__gm__ int* out) {
          *out = Divide<uint8_t>(1) + Divide<uint16_t>(20) + Divide(-300) + Divide(4000L);
        }
        int main() {
          auto* out = (int*)AscendC::GmAlloc(32);
          ICPU_RUN_KF(k, 1, out);
          printf("%d", *out);
        }""")
    done = jumar("run", *flags, f"--cxxflag={optimisation}", "k.cpp", cwd=tmp_path)
    assert done.stdout == "3721", done.stderr
    assert ("k.cpp:4: error: bad-parameter" in done.stderr) == (flags == ["--keep-going"])
