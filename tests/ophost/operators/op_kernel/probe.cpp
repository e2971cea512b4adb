#include "kernel_operator.h"

template <typename T>
__aicore__ inline float First(__gm__ void* address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(static_cast<__gm__ T*>(address));
  return static_cast<float>(tensor.GetValue(0));
}

extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR bias, GM_ADDR parts, GM_ADDR scale,
                                            GM_ADDR sizes, GM_ADDR report, GM_ADDR workspace,
                                            GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  AscendC::GlobalTensor<float> out;
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(report), 16);
  const AscendC::ListTensorDesc list(parts);
  uint64_t lastShape[8] = {};
  AscendC::TensorDesc<int64_t> last;
  last.SetShapeAddr(lastShape);
  list.GetDesc(last, data.partCount - 1);

  int at = 0;
  out.SetValue(at++, First<DTYPE_X>(x) * First<DTYPE_SCALE>(scale));
  if (TILING_KEY_IS(1)) out.SetValue(at++, bias == nullptr ? -1 : -2);
  if (TILING_KEY_IS(2)) out.SetValue(at++, First<DTYPE_BIAS>(bias));
  out.SetValue(at++, list.GetSize());
  out.SetValue(at++, First<int64_t>(last.GetDataPtr()));
  out.SetValue(at++, lastShape[0]);
  out.SetValue(at++, First<int32_t>(sizes));
  out.SetValue(at++, data.firstSize);
  out.SetValue(at++, data.count);
  out.SetValue(at++, data.ratio);
  out.SetValue(at++, data.flag);
  out.SetValue(at++, data.modeLength);
  out.SetValue(at++, data.listSum);
  out.SetValue(at++, data.shape.rank);
  out.SetValue(at++, data.shape.dims[1]);
  out.SetValue(at++, data.dtype == ORIG_DTYPE_X && data.pad.srcOriWidth == 5);
  out.SetValue(at++, (AscendC::GetUserWorkspace(workspace) - AscendC::GetSysWorkSpacePtr()) >> 20);
}

// The vendor's template leaves such a function in many kernels, and its compiler skips them.
void probe_do(uint32_t blocks, void* stream, uint8_t* p) {
  probe<<<blocks, nullptr, stream>>>(p, long_since_renamed);
}
