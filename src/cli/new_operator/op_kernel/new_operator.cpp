// Runs on each core: copies a tile in, computes, and copies it out. The queues order the three.
#include "kernel_operator.h"
#include "new_operator_tiling_data.h"

using namespace AscendC;

template <typename T>
class NewOperatorKernel {
 public:
  __aicore__ inline NewOperatorKernel(GM_ADDR x, GM_ADDR y, GM_ADDR z,
                                      const NewOperatorTilingData& tiling)
      : tiling_(tiling) {
    xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), tiling.length);
    yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y), tiling.length);
    zGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z), tiling.length);
    pipe_.InitBuffer(xQueue_, 2, tiling.tileLength * sizeof(T));
    pipe_.InitBuffer(yQueue_, 2, tiling.tileLength * sizeof(T));
    pipe_.InitBuffer(zQueue_, 2, tiling.tileLength * sizeof(T));
  }

  __aicore__ inline void Process() {
    const int64_t begin = GetBlockIdx() * tiling_.coreLength;
    const int64_t end = Smaller(begin + tiling_.coreLength, tiling_.length);
    for (int64_t at = begin; at < end; at += tiling_.tileLength) {
      const auto count = static_cast<uint32_t>(Smaller(tiling_.tileLength, end - at));
      CopyIn(xQueue_, xGm_[at], count);
      CopyIn(yQueue_, yGm_[at], count);
      Compute(count);
      CopyOut(zGm_[at], count);
    }
  }

 private:
  using InQueue = TQue<TPosition::VECIN, 1>;

  __aicore__ static inline int64_t Smaller(int64_t a, int64_t b) { return a < b ? a : b; }

  // DataCopyPad counts bytes, so the last tile need not fill a block of 32.
  __aicore__ static inline DataCopyExtParams Bytes(uint32_t count) {
    return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
  }

  __aicore__ inline void CopyIn(InQueue& queue, const GlobalTensor<T>& from, uint32_t count) {
    LocalTensor<T> tile = queue.AllocTensor<T>();
    DataCopyPad(tile, from, Bytes(count), DataCopyPadExtParams<T>{});
    queue.EnQue(tile);
  }

  __aicore__ inline void Compute(uint32_t count) {
    LocalTensor<T> x = xQueue_.DeQue<T>();
    LocalTensor<T> y = yQueue_.DeQue<T>();
    LocalTensor<T> z = zQueue_.AllocTensor<T>();
    Muls(z, y, static_cast<T>(tiling_.alpha), count);
    Add(z, x, z, count);
    zQueue_.EnQue(z);
    xQueue_.FreeTensor(x);
    yQueue_.FreeTensor(y);
  }

  __aicore__ inline void CopyOut(const GlobalTensor<T>& to, uint32_t count) {
    LocalTensor<T> z = zQueue_.DeQue<T>();
    DataCopyPad(to, z, Bytes(count));
    zQueue_.FreeTensor(z);
  }

  const NewOperatorTilingData& tiling_;
  TPipe pipe_;
  InQueue xQueue_, yQueue_;
  TQue<TPosition::VECOUT, 1> zQueue_;
  GlobalTensor<T> xGm_, yGm_, zGm_;
};

extern "C" __global__ __aicore__ void new_operator(GM_ADDR x, GM_ADDR y, GM_ADDR z,
                                                   GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(NewOperatorTilingData);
  GET_TILING_DATA(tilingData, tiling);
  NewOperatorKernel<DTYPE_X>(x, y, z, tilingData).Process();
}
