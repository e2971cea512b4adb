// Times small kernels on the simulator, each beside a scalar C++ loop with the same arithmetic.
// Run it with `jumar run --threads 1 [--check basic]`; a name after `--` chooses one kernel.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

#include "kernel_operator.h"
#include "tikicpulib.h"

using namespace AscendC;

constexpr uint32_t kCores = 8;
constexpr uint32_t kTile = 4096;
constexpr uint32_t kCount = 256 * kTile;
constexpr uint32_t kRow = 64;
constexpr uint32_t kRun = 32;  // of Sort32

using Tile = const LocalTensor<float>&;

// The yardsticks are not vectorised, and the checker's watch over host code does not slow them.
#define PLAIN [[gnu::noinline, gnu::no_sanitize_address, gnu::optimize("O2", "no-tree-vectorize")]]

[[gnu::always_inline]] constexpr uint32_t scattered(uint32_t i) { return i * 1237 % kTile; }

/// Short instructions, and a result that the scalar pipe passes on.
struct Softmax {
  static __aicore__ void Run(Tile out, Tile in, Tile work) {
    for (uint32_t at = 0; at < kTile; at += kRow) {
      ReduceMax(work, in[at], work[8], kRow);
      Adds(out[at], in[at], -work.GetValue(0), kRow);
      Exp(out[at], out[at], kRow);
      ReduceSum(work, out[at], work[8], kRow);
      Muls(out[at], out[at], 1 / work.GetValue(0), kRow);
    }
  }
  PLAIN static void Loop(float* out, const float* in) {
    for (uint32_t at = 0; at < kTile; at += kRow) {
      float most = in[at];
      float sum = 0;
      for (uint32_t i = at; i < at + kRow; ++i) most = in[i] > most ? in[i] : most;
      for (uint32_t i = at; i < at + kRow; ++i) sum += out[i] = __builtin_expf(in[i] - most);
      const float scale = 1 / sum;
      for (uint32_t i = at; i < at + kRow; ++i) out[i] *= scale;
    }
  }
};

/// Long reductions.
struct Centre {
  static __aicore__ void Run(Tile out, Tile in, Tile work) {
    ReduceSum(work, in, work[8], kTile);
    Adds(out, in, -work.GetValue(0) / kTile, kTile);
  }
  PLAIN static void Loop(float* out, const float* in) {
    float sum = 0;
    for (uint32_t i = 0; i < kTile; ++i) sum += in[i];
    for (uint32_t i = 0; i < kTile; ++i) out[i] = in[i] - sum / kTile;
  }
};

struct Activation {
  static __aicore__ void Run(Tile out, Tile in, Tile work) {
    Tanh(work, in, kTile);
    Sigmoid(out, work, kTile);
  }
  PLAIN static void Loop(float* out, const float* in) {
    for (uint32_t i = 0; i < kTile; ++i) out[i] = 1 / (1 + __builtin_expf(-__builtin_tanhf(in[i])));
  }
};

struct Sorts {
  static __aicore__ void Run(Tile out, Tile in, Tile work) {
    const LocalTensor<uint32_t> places = work[2 * kTile].ReinterpretCast<uint32_t>();
    Duplicate(places, 0U, kTile);
    Sort32(work, in, places, kTile / kRun);
    Extract(out, places, work, kTile / kRun);
  }
  PLAIN static void Loop(float* out, const float* in) {
    for (uint32_t i = 0; i < kTile; ++i) {
      uint32_t at = i;
      for (; at % kRun != 0 && out[at - 1] < in[i]; --at) out[at] = out[at - 1];
      out[at] = in[i];
    }
  }
};

struct Shuffle {
  static __aicore__ void Run(Tile out, Tile in, Tile /*work*/) {
    for (uint32_t i = 0; i < kTile; ++i) out.SetValue(i, in.GetValue(scattered(i)));
  }
  PLAIN static void Loop(float* out, const float* in) {
    for (uint32_t i = 0; i < kTile; ++i) out[i] = in[scattered(i)];
  }
};

template <typename Work>
__global__ __aicore__ void in_tiles(__gm__ float* x, __gm__ float* y) {
  GlobalTensor<float> from;
  GlobalTensor<float> to;
  from.SetGlobalBuffer(x);
  to.SetGlobalBuffer(y);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  TBuf<> work;
  pipe.InitBuffer(inputs, 2, kTile * sizeof(float));
  pipe.InitBuffer(outputs, 2, kTile * sizeof(float));
  pipe.InitBuffer(work, 3 * kTile * sizeof(float));
  for (uint32_t at = GetBlockIdx() * kTile; at < kCount; at += kCores * kTile) {
    LocalTensor<float> in = inputs.AllocTensor<float>();
    DataCopy(in, from[at], kTile);
    inputs.EnQue(in);
    in = inputs.DeQue<float>();
    LocalTensor<float> out = outputs.AllocTensor<float>();
    Work::Run(out, in, work.Get<float>());
    inputs.FreeTensor(in);
    outputs.EnQue(out);
    out = outputs.DeQue<float>();
    DataCopy(to[at], out, kTile);
    outputs.FreeTensor(out);
  }
}

__global__ __aicore__ void double_in_global_memory(__gm__ float* x, __gm__ float* y) {
  GlobalTensor<float> from;
  GlobalTensor<float> to;
  from.SetGlobalBuffer(x);
  to.SetGlobalBuffer(y);
  const uint32_t first = GetBlockIdx() * (kCount / kCores);
  for (uint32_t i = first; i < first + kCount / kCores; ++i) to.SetValue(i, 2 * from.GetValue(i));
}

PLAIN void double_in_a_loop(float* out, const float* in) {
  for (uint32_t i = 0; i < kTile; ++i) out[i] = 2 * in[i];
}

template <typename Call>
double nanoseconds_an_element(Call call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
             .count() /
         kCount;
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*kernel)(float*, float*);
    void (*loop)(float*, const float*);
  } cases[] = {
      {"softmax of short rows", in_tiles<Softmax>, Softmax::Loop},
      {"centring", in_tiles<Centre>, Centre::Loop},
      {"tanh and sigmoid", in_tiles<Activation>, Activation::Loop},
      {"sorts of 32", in_tiles<Sorts>, Sorts::Loop},
      {"scalars in UB", in_tiles<Shuffle>, Shuffle::Loop},
      {"scalars in global memory", double_in_global_memory, double_in_a_loop},
  };
  auto* x = static_cast<float*>(GmAlloc(kCount * sizeof(float)));
  auto* y = static_cast<float*>(GmAlloc(kCount * sizeof(float)));
  std::mt19937 random(1);
  std::generate_n(x, kCount, [&] { return static_cast<float>(random() % 2048) / 256 - 4; });
  std::vector<float> expected(kCount);

  std::printf("%-26s %10s %10s %7s\n", "ns an element", "simulator", "loop", "ratio");
  for (const auto& [name, kernel, loop] : cases) {
    if (argc > 1 && std::string_view(name).find(argv[1]) == std::string_view::npos) continue;
    double simulated = INFINITY;
    double plain = INFINITY;
    for (int lap = 0; lap < 10; ++lap) {
      simulated = std::min(
          simulated, nanoseconds_an_element([&, run = kernel] { ICPU_RUN_KF(run, kCores, x, y); }));
      plain = std::min(plain, nanoseconds_an_element([&, run = loop] {
                         for (uint32_t at = 0; at < kCount; at += kTile) run(&expected[at], x + at);
                       }));
    }
    const auto near = [](float a, float b) { return std::fabs(a - b) <= 1e-5F; };
    if (!std::equal(expected.begin(), expected.end(), y, near)) {
      std::printf("%s: the results differ\n", name);
      return 1;
    }
    std::printf("%-26s %10.2f %10.2f %7.2f\n", name, simulated, plain, simulated / plain);
  }
  GmFree(x);
  GmFree(y);
}
