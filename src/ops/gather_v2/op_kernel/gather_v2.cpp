// y[b][o][g] = x[b][o][indices[b][g]], each a row of bytes. Indices must be in [-xRows, xRows).
#include "../../common/op_kernel/slab_gather.h"
#include "gather_v2_tiling.h"

namespace jumar_ops {

/// Collects a tile of rows with one copy each, and stores them together. The vector unit is idle.
class RowGather {
 public:
  __aicore__ inline void Init(TPipe& pipe, GM_ADDR x, GM_ADDR indices, GM_ADDR y,
                              const GatherV2Tiling& tiling) {
    tiling_ = &tiling;
    x_.Init(x, tiling.batches * tiling.outer * tiling.xRows * tiling.rows.rowBytes);
    indices_.Init(pipe, indices, tiling.batches * tiling.yRows, tiling.indexBytes);
    y_.Init(pipe, y);
    pipe.InitBuffer(queue_, kDoubleBuffer, tiling.rows.tileRows * tiling.rows.pitch);
  }

  __aicore__ inline void Process() {
    const RowTiling& rows = tiling_->rows;
    for (Strips strip(rows); strip.Next();) {
      y_.Own(strip.rows.begin * rows.rowBytes, strip.rows.end * rows.rowBytes);
      for (int64_t row = strip.rows.begin; row < strip.rows.end; row += rows.tileRows) {
        const int64_t count = Smaller(rows.tileRows, strip.rows.end - row);
        CopyIn(strip, row, count);
        CopyOut(strip, row, count);
      }
    }
  }

 private:
  __aicore__ inline int64_t SourceOf(int64_t row) {
    const int64_t slab = row / tiling_->yRows;
    const int64_t index =
        indices_.Get(slab / tiling_->outer * tiling_->yRows + row % tiling_->yRows);
    return slab * tiling_->xRows + (index < 0 ? index + tiling_->xRows : index);
  }

  __aicore__ inline void CopyIn(const Strips& strip, int64_t first, int64_t count) {
    const RowTiling& rows = tiling_->rows;
    const Bytes tile = queue_.AllocTensor<uint8_t>();
    for (int64_t i = 0; i < count; ++i) {
      x_.Load(tile[i * rows.pitch], SourceOf(first + i) * rows.rowBytes + strip.column,
              strip.bytes);
    }
    queue_.EnQue(tile);
  }

  __aicore__ inline void CopyOut(const Strips& strip, int64_t first, int64_t count) {
    const RowTiling& rows = tiling_->rows;
    Bytes tile = queue_.DeQue<uint8_t>();
    y_.Store(first * rows.rowBytes + strip.column, tile,
             Rows{count, strip.bytes, rows.rowBytes, rows.pitch});
    queue_.FreeTensor(tile);
  }

  const GatherV2Tiling* tiling_;
  Source x_;
  IndexReader indices_;
  Sink y_;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue_;
};

}  // namespace jumar_ops

extern "C" __global__ __aicore__ void gather_v2(GM_ADDR x, GM_ADDR indices, GM_ADDR y,
                                                GM_ADDR workspace, GM_ADDR tilingData) {
  using namespace jumar_ops;
  REGISTER_TILING_DEFAULT(jumar_ops::GatherV2Tiling);
  GET_TILING_DATA(tiling, tilingData);
  TPipe pipe;
  if (TILING_KEY_IS(1)) {
    RowGather kernel;
    kernel.Init(pipe, x, indices, y, tiling);
    kernel.Process();
  } else if (TILING_KEY_IS(2)) {
    SlabGather kernel;
    kernel.Init(pipe, x, indices, y, tiling.slab);
    kernel.Process();
  }
}
