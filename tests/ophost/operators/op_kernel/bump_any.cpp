#include "bump_key.h"
#include "kernel_operator.h"

__aicore__ inline uint32_t Length(GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);  // Ahead of the registration, which holds for the whole file.
  return data.length;
}

template <int STEP, bool NEGATE, typename T>
__global__ __aicore__ void bump_v2(GM_ADDR x, GM_ADDR xOut, GM_ADDR calls, GM_ADDR workspace,
                                   GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(BumpTiling);
  AscendC::GlobalTensor<T> in, out;
  AscendC::GlobalTensor<int32_t> counter;
  in.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
  out.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(xOut));
  counter.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(calls));
  for (uint32_t i = 0; i < Length(tiling); ++i)
    out.SetValue(i, in.GetValue(i) + (NEGATE ? -STEP : STEP));
  counter.SetValue(0, counter.GetValue(0) + 1);
}
