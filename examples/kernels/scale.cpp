// y = 2x on four cores, with double buffering. The queues order the pipes.
//
//   jumar run examples/kernels/scale.cpp
#include "kernel_operator.h"
#include "tikicpulib.h"

using namespace AscendC;

constexpr uint32_t CORES = 4, TILE = 1024, N = 50000;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y) {
  GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer((__gm__ float*)x, N);
  yGm.SetGlobalBuffer((__gm__ float*)y, N);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inQue;
  TQue<TPosition::VECOUT, 1> outQue;
  pipe.InitBuffer(inQue, 2, TILE * sizeof(float));
  pipe.InitBuffer(outQue, 2, TILE * sizeof(float));

  for (uint32_t at = GetBlockIdx() * TILE; at < N; at += CORES * TILE) {
    const uint32_t count = N - at < TILE ? N - at : TILE;
    const DataCopyExtParams exactly(1, count * sizeof(float), 0, 0, 0);

    LocalTensor<float> in = inQue.AllocTensor<float>();
    DataCopyPad(in, xGm[at], exactly, {});
    inQue.EnQue(in);

    in = inQue.DeQue<float>();
    LocalTensor<float> out = outQue.AllocTensor<float>();
    Muls(out, in, 2.0f, count);
    inQue.FreeTensor(in);
    outQue.EnQue(out);

    out = outQue.DeQue<float>();
    DataCopyPad(yGm[at], out, exactly);
    outQue.FreeTensor(out);
  }
}

int main() {
  auto* x = (float*)GmAlloc(N * sizeof(float));
  auto* y = (float*)GmAlloc(N * sizeof(float));
  for (uint32_t i = 0; i < N; ++i) x[i] = i;
  ICPU_RUN_KF(scale, CORES, (GM_ADDR)x, (GM_ADDR)y);
  uint32_t right = 0;
  for (uint32_t i = 0; i < N; ++i) right += y[i] == 2.0f * i;
  printf("%u of %u results are right\n", right, N);
  GmFree(x);
  GmFree(y);
  return right == N ? 0 : 1;
}
