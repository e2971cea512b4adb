// y = 2x with a race. Every result is right on this run, but on a device the next Muls may
// overwrite a tile while it is still being stored.
//
//   jumar run examples/kernels/racy.cpp
#include "kernel_operator.h"
#include "tikicpulib.h"

using namespace AscendC;

constexpr uint32_t TILE = 1024, N = 8 * TILE;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y) {
  GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer((__gm__ float*)x, N);
  yGm.SetGlobalBuffer((__gm__ float*)y, N);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inQue;
  TBuf<TPosition::VECOUT> outBuf;
  pipe.InitBuffer(inQue, 2, TILE * sizeof(float));
  pipe.InitBuffer(outBuf, TILE * sizeof(float));

  LocalTensor<float> out = outBuf.Get<float>();
  for (uint32_t at = 0; at < N; at += TILE) {
    LocalTensor<float> in = inQue.AllocTensor<float>();
    DataCopy(in, xGm[at], TILE);
    inQue.EnQue(in);

    in = inQue.DeQue<float>();
    Muls(out, in, 2.0f, TILE);
    inQue.FreeTensor(in);

    SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    DataCopy(yGm[at], out, TILE);
  }
}

int main() {
  auto* x = (float*)GmAlloc(N * sizeof(float));
  auto* y = (float*)GmAlloc(N * sizeof(float));
  for (uint32_t i = 0; i < N; ++i) x[i] = i;
  ICPU_RUN_KF(scale, 1, (GM_ADDR)x, (GM_ADDR)y);
  uint32_t right = 0;
  for (uint32_t i = 0; i < N; ++i) right += y[i] == 2.0f * i;
  printf("%u of %u results are right\n", right, N);
  GmFree(x);
  GmFree(y);
}
