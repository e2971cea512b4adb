"""`jumar op new`, `op build` and `op survey`, and `jumar run --op`."""

import json
import shutil
import subprocess

import pytest

CORRECT = "length 3: correct\nlength 5001: correct\nlength 1000003: correct\n"


@pytest.fixture(scope="module")
def started(jumar, tmp_path_factory):
    """What `op new` writes. Tests that change it work on a copy."""
    parent = tmp_path_factory.mktemp("新 operator")
    assert jumar("op", "new", "scaled_add", cwd=parent).returncode == 0
    return parent / "scaled_add"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_new_operator_runs_clean_as_it_stands(jumar, started):
    result = jumar("run", "--op", started, started / "main.cpp")
    assert (result.returncode, result.stdout, result.stderr) == (0, CORRECT, "")


def test_new_keeps_what_exists_and_refuses_bad_names(jumar, started):
    assert "already exists" in jumar("op", "new", "ScaledAdd", cwd=started.parent).stderr
    for name in ["3d", "a-b", "../up", "加法", "_", "Xor"]:
        assert "cannot name an operator" in jumar("op", "new", name, cwd=started.parent).stderr
    assert [path.name for path in started.parent.iterdir()] == ["scaled_add"]


def test_a_built_operator_is_relocatable_and_needs_no_compiler(jumar, started, tmp_path):
    # The folder above stands for the operator directories in it.
    assert jumar("op", "build", started.parent, "-o", tmp_path / "out").returncode == 0
    out = (tmp_path / "out").rename(tmp_path / "moved")
    flags = ["-I", out / "include", "-L", out / "lib", "-l", "cust_opapi"]
    assert jumar("build", started / "main.cpp", *flags, "-o", tmp_path / "main").returncode == 0
    assert jumar("run", tmp_path / "main", env={"JUMAR_CXX": "absent"}).stdout == CORRECT
    assert (
        "was not built for Ascend310B1" in jumar("run", "--soc", "310b", tmp_path / "main").stderr
    )


def test_cmake_and_ctest_drive_an_operator(sdk, started, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(demo CXX)
        find_package(jumar REQUIRED)
        jumar_add_operator(ops "{started}")
        add_executable(demo "{started}/main.cpp")
        target_link_libraries(demo PRIVATE ops)
        enable_testing()
        add_test(NAME demo COMMAND demo)
    """)
    build = tmp_path / "build"
    package = f"-Djumar_DIR={sdk}/lib64/cmake/jumar"
    subprocess.run(["cmake", "-GNinja", "-S", tmp_path, "-B", build, package], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    tested = subprocess.run(["ctest", "-V"], cwd=build, capture_output=True, text=True, check=True)
    assert "length 1000003: correct" in tested.stdout


def test_a_broken_kernel_is_named_and_nothing_is_written(jumar, started, tmp_path):
    copy = shutil.copytree(started, tmp_path / "copy")
    edit(copy / "op_kernel" / "scaled_add.cpp", "Add(z,", "AddTwice(z,")
    edit(copy / "op_host" / "scaled_add_def.cpp", 'AddConfig("ascend910b")', 'AddConfig("x")')
    built = jumar("op", "build", "copy", "-o", "out", cwd=tmp_path)
    ran = jumar("run", "--op", "copy", "copy/main.cpp", cwd=tmp_path)
    for result in (built, ran):
        assert result.returncode == 1
        assert "using Ascend910_9391" in result.stderr
        assert "copy/op_kernel/scaled_add.cpp:" in result.stderr
        assert "jumar does not implement AddTwice" in result.stderr
    assert not (tmp_path / "out").exists()


CALLER = """\
#include <vector>
#include "acl/acl.h"
#include "aclnn_probe.h"
#include "aclnnop/aclnn_bump_v2.h"

template <typename T>
struct Device {
  std::vector<T> host;
  void* data;
  aclTensor* tensor;
  Device(aclDataType type, std::vector<T> values) : host(values) {
    int64_t length = host.size(), bytes = length * sizeof(T);
    aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(data, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    tensor = aclCreateTensor(&length, 1, type, nullptr, 0, ACL_FORMAT_ND, &length, 1, data);
  }
  void print() {
    aclrtSynchronizeDevice();
    const size_t bytes = host.size() * sizeof(T);
    aclrtMemcpy(host.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    for (T value : host) printf("%g ", double(value));
    puts("");
  }
};

int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  Device<float> x(ACL_FLOAT, {3}), report(ACL_FLOAT, std::vector<float>(16));
  Device<int64_t> part(ACL_INT64, {20, 21});
  Device<int32_t> sizes(ACL_INT32, {66}), other(ACL_INT32, {100}), calls(ACL_INT32, {9});
  int64_t two = 2, numbers[] = {30, 12};
  aclScalar* scale = aclCreateScalar(&two, ACL_INT64);
  aclIntArray* array = aclCreateIntArray(numbers, 2);
  aclTensorList* parts = aclCreateTensorList(&part.tensor, 1);
  uint64_t size;
  aclOpExecutor* executor;
  void* workspace;

  aclnnProbeGetWorkspaceSize(x.tensor, nullptr, parts, scale, array, 8, 0.5, false, "ab", array,
                             report.tensor, &size, &executor);
  aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
  aclnnProbe(workspace, size, executor, nullptr);
  report.print();
  aclnnProbeTensorGetWorkspaceSize(x.tensor, x.tensor, parts, scale, sizes.tensor, 8, 0.5, true,
                                   nullptr, nullptr, report.tensor, &size, &executor);
  aclnnProbe(workspace, size, executor, nullptr);
  report.print();

  aclnnBumpV2GetWorkspaceSize(sizes.tensor, 1, calls.tensor, &size, &executor);
  aclSetAclOpExecutorRepeatable(executor);
  aclnnBumpV2(nullptr, 0, executor, nullptr);
  aclSetInputTensorAddr(executor, 0, sizes.tensor, other.data);
  aclSetOutputTensorAddr(executor, 0, sizes.tensor, other.data);
  aclnnBumpV2(nullptr, 0, executor, nullptr);
  sizes.print();
  other.print();

  printf("%d ", aclnnBumpV2GetWorkspaceSize(nullptr, 1, calls.tensor, &size, &executor));
  printf("%d ", aclnnBumpV2GetWorkspaceSize(x.tensor, 1, calls.tensor, &size, &executor));
  printf("%d ", aclnnBumpV2GetWorkspaceSize(sizes.tensor, 5, calls.tensor, &size, &executor));
  printf("%d ", aclnnBumpV2GetWorkspaceSize(sizes.tensor, 2, calls.tensor, &size, &executor));
}
"""


@pytest.mark.parametrize("route", ["--op", "op build"])
def test_every_kind_of_argument_passes_through_the_generated_api(jumar, root, tmp_path, route):
    operators = root / "tests" / "ophost" / "operators"
    (tmp_path / "main.cpp").write_text(CALLER)
    flags = ["--op", operators]
    if route == "op build":
        built = jumar(
            "op", "build", operators, "--only", "Probe", "--only", "BumpV2", "-o", tmp_path
        )
        assert built.returncode == 0, built.stderr
        flags = ["-Iinclude", "-Llib", "-lcust_opapi"]
    result = jumar("run", *flags, "main.cpp", cwd=tmp_path)
    assert result.stdout.splitlines() == [
        "6 -1 1 20 2 30 30 8 0.5 0 2 42 1 0 1 16 ",
        "6 3 1 20 2 66 66 8 0.5 1 3 9 1 0 1 16 ",
        "67 ",
        "101 ",
        "161001 161002 561002 561003 ",
    ], result.stderr


def test_every_host_header_compiles(jumar, sdk, tmp_path):
    include = sdk / "include"
    folders = [
        "exe_graph",
        "graph",
        "log",
        "op_common",
        "op_host",
        "platform",
        "register",
        "tiling",
        "util",
    ]
    headers = [
        path.relative_to(include) for name in folders for path in (include / name).rglob("*.h")
    ]
    assert len(headers) > 30
    lines = [f'#include "{header}"' for header in sorted(headers)]
    (tmp_path / "a.cpp").write_text("\n".join([*lines, "int main() { return ge::DT_BF16; }"]))
    assert jumar("run", tmp_path / "a.cpp").returncode == 27


def test_survey_says_how_far_each_got_and_what_blocks_most(jumar, tmp_path):
    def kernel(name, body):
        return f'#include "kernel_operator.h"\n__global__ __aicore__ void {name} {{ {body} }}'

    def host(name, body=""):
        return f"""#include "register/op_def_registry.h"
            struct {name} : ops::OpDef {{
              {name}(const char* name) : OpDef(name) {{
                Output("y").DataType({{ge::DT_FLOAT}});
                AICore().SetTiling([](gert::TilingContext*) {{ return 0U; }});
                AICore().AddConfig("ascend310p");
                {body}
              }}
            }};
            OP_ADD({name});"""

    files = {
        "tree/op_host/good.cpp": host("Good"),
        "tree/op_kernel/good.cpp": kernel(
            "good(GM_ADDR y)", "static_assert(__CCE_AICORE__ == 200);"
        ),
        "tree/op_host/odd.cpp": host("Odd", "Levitate();"),
        "flat/both_host.cpp": host("Flat"),
        "flat/both_kernel.cpp": kernel("flat(GM_ADDR y)", "AscendC::Frob();"),
        "lone/a.asc": kernel("a()", "AscendC::Frob(); AscendC::Twist();"),
        "lone/b.cpp": kernel("b()", ""),
        "lone/host_only.cpp": "not even C++",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "loop").symlink_to(tmp_path)

    report = json.loads(jumar("op", "survey", tmp_path, "--json").stdout)
    assert [(item["path"], item["operator"], item["stage"]) for item in report["items"]] == [
        ("flat", "Flat", "kernel"),
        ("lone/a.asc", None, "kernel"),
        ("lone/b.cpp", None, "built"),
        ("tree", "Good", "built"),
        ("tree", "Odd", "host"),
    ]
    assert report["missing"][0] == {"name": "AscendC::Frob", "count": 2}
    text = jumar("op", "survey", tmp_path / "lone", "--full").stdout
    assert "kernel  a.asc: needs AscendC::Frob, AscendC::Twist" in text
    assert "1 of 2 build" in text


def test_the_survey_finds_a_kernel_that_a_macro_defines(jumar, tmp_path):
    (tmp_path / "define.h").write_text("#define KERNEL(T) __global__ __aicore__ void k_##T(T*) {}")
    (tmp_path / "k.cpp").write_text('#include "define.h"\nKERNEL(half)')
    assert "1 of 1 build" in jumar("op", "survey", tmp_path).stdout


def test_host_code_keeps_jumars_string_abi(jumar, started):
    old = "-D_GLIBCXX_USE_CXX11_ABI=0"
    done = jumar("run", old, "--op", started, started / "main.cpp")
    assert (done.returncode, done.stdout.count("correct")) == (0, 3), done.stderr
