// Each row of x, as many times as `repeats` says. No count may be negative.
#include "../../common/op_kernel/vector_gather.h"
#include "runs.h"

namespace jumar_ops {

/// Loads a tile of rows once, and stores each of them once per repeat.
class WideRepeat {
 public:
  __aicore__ inline void Init(TPipe& pipe, GM_ADDR x, GM_ADDR y,
                              const RepeatInterleaveTiling& tiling) {
    rows_ = tiling.rows;
    x_.Init(x, tiling.slabs * tiling.xRows * rows_.rowBytes);
    y_.Init(pipe, y);
    pipe.InitBuffer(queue_, kDoubleBuffer, rows_.tileRows * rows_.pitch);
  }

  __aicore__ inline void Process(Runs& runs) {
    for (Strips strip(rows_); strip.Next();) {
      y_.Own(strip.rows.begin * rows_.rowBytes, strip.rows.end * rows_.rowBytes);
      const int64_t sourceEnd = runs.Locate(strip.rows.end - 1).source + 1;
      Place place = runs.Locate(strip.rows.begin);
      for (int64_t row = strip.rows.begin; row < strip.rows.end;) {
        const Share held{place.source, Smaller(place.source + rows_.tileRows, sourceEnd)};
        CopyIn(strip, held);
        Bytes tile = queue_.DeQue<uint8_t>();
        while (row < strip.rows.end && place.source < held.end) {
          y_.Store(row * rows_.rowBytes + strip.column,
                   tile[(place.source - held.begin) * rows_.pitch], RowsOf(strip, 1));
          --place.left;
          if (++row < strip.rows.end) runs.Refill(place);
        }
        queue_.FreeTensor(tile);
      }
    }
  }

 private:
  __aicore__ inline Rows RowsOf(const Strips& strip, int64_t count) const {
    return {count, strip.bytes, rows_.rowBytes, rows_.pitch};
  }

  __aicore__ inline void CopyIn(const Strips& strip, Share rows) {
    const Bytes tile = queue_.AllocTensor<uint8_t>();
    x_.Load(tile, rows.begin * rows_.rowBytes + strip.column, RowsOf(strip, rows.end - rows.begin));
    queue_.EnQue(tile);
  }

  RowTiling rows_;
  Source x_;
  Sink y_;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue_;
};

/// Numbers the source of each row of an output tile, and lets the vector Gather fill the tile.
class NarrowRepeat {
 public:
  __aicore__ inline void Init(TPipe& pipe, GM_ADDR x, GM_ADDR y,
                              const RepeatInterleaveTiling& tiling) {
    repeat_ = tiling.repeat;
    rowBytes_ = tiling.rows.rowBytes;
    tileRows_ = tiling.gather.tileRows;
    share_ = ShareOf(tiling.rows.split, GetBlockIdx());
    x_.Init(x, tiling.slabs * tiling.xRows * rowBytes_);
    y_.Init(pipe, y);
    pipe.InitBuffer(xQueue_, kDoubleBuffer, tiling.gather.sourceBytes);
    pipe.InitBuffer(yQueue_, kDoubleBuffer, tiling.gather.sourceBytes);
    pipe.InitBuffer(sourceBuffer_, WholeBlocks(tileRows_ * sizeof(int32_t)));
    gather_.Init(pipe, tiling.gather);
  }

  __aicore__ inline void Process(Runs& runs) {
    y_.Own(share_.begin * rowBytes_, share_.end * rowBytes_);
    Place place = runs.Locate(share_.begin);
    for (int64_t row = share_.begin; row < share_.end;) {
      const int64_t most = Smaller(tileRows_, share_.end - row);
      const Tile tile = repeat_ > 0 ? NumberEqualRuns(runs, row, most) : Number(runs, place, most);
      CopyIn(tile);
      Compute(tile);
      CopyOut(row, tile);
      row += tile.rows;
    }
  }

 private:
  struct Tile {
    Share sources;  ///< Rows of x.
    int64_t rows;   ///< Of y.
  };

  __aicore__ inline Tile NumberEqualRuns(Runs& runs, int64_t row, int64_t rows) {
    const Place first = runs.Locate(row);
    // A run that is longer than the tile looks the same when it is cut down to the tile.
    const int64_t run = Smaller(repeat_, rows);
    FillQuotients(sourceBuffer_.Get<int32_t>(), run - Smaller(first.left, run), run, rows);
    return {{first.source, runs.Locate(row + rows - 1).source + 1}, rows};
  }

  /// Stops short of `most` rows if their sources would not fit in a tile.
  __aicore__ inline Tile Number(Runs& runs, Place& place, int64_t most) {
    runs.Refill(place);
    Tile tile{{place.source, place.source}, 0};
    while (tile.rows < most && place.source - tile.sources.begin < tileRows_) {
      const int64_t run = Smaller(place.left, most - tile.rows);
      Fill(tile.rows, tile.rows + run, place.source - tile.sources.begin);
      tile.sources.end = place.source + 1;
      tile.rows += run;
      place.left -= run;
      if (tile.rows < most) runs.Refill(place);
    }
    return tile;
  }

  /// The vector unit takes over a long run from its first whole block.
  __aicore__ inline void Fill(int64_t at, int64_t end, int32_t source) {
    constexpr int64_t kPerBlock = kBlockBytes / sizeof(int32_t);
    const Integers sources = sourceBuffer_.Get<int32_t>();
    for (; at < end && (at % kPerBlock != 0 || end - at < kPerBlock); ++at) {
      sources.SetValue(at, source);
    }
    if (at < end) Duplicate(sources[at], source, end - at);
  }

  __aicore__ inline int64_t SourceBytes(const Tile& tile) const {
    return (tile.sources.end - tile.sources.begin) * rowBytes_;
  }

  __aicore__ inline void CopyIn(const Tile& tile) {
    const Bytes x = xQueue_.AllocTensor<uint8_t>();
    x_.Load(x, tile.sources.begin * rowBytes_, SourceBytes(tile));
    xQueue_.EnQue(x);
  }

  __aicore__ inline void Compute(const Tile& tile) {
    Bytes x = xQueue_.DeQue<uint8_t>();
    const Bytes y = yQueue_.AllocTensor<uint8_t>();
    gather_.SetSource(x, SourceBytes(tile));
    gather_.Run(y, sourceBuffer_.Get<uint8_t>(), tile.rows, 0);
    yQueue_.EnQue(y);
    xQueue_.FreeTensor(x);
  }

  __aicore__ inline void CopyOut(int64_t row, const Tile& tile) {
    Bytes y = yQueue_.DeQue<uint8_t>();
    y_.Store(row * rowBytes_, y, tile.rows * rowBytes_);
    yQueue_.FreeTensor(y);
  }

  int64_t repeat_;
  int64_t rowBytes_;
  int64_t tileRows_;
  Share share_;
  Source x_;
  Sink y_;
  TQue<TPosition::VECIN, 1> xQueue_;
  TQue<TPosition::VECOUT, 1> yQueue_;
  TBuf<TPosition::VECCALC> sourceBuffer_;
  VectorGather gather_;
};

}  // namespace jumar_ops

extern "C" __global__ __aicore__ void repeat_interleave(GM_ADDR x, GM_ADDR repeats, GM_ADDR y,
                                                        GM_ADDR workspace, GM_ADDR tilingData) {
  using namespace jumar_ops;
#if __CCE_AICORE__ == 220
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);  // What SyncAll needs.
#endif
  REGISTER_TILING_DEFAULT(jumar_ops::RepeatInterleaveTiling);
  GET_TILING_DATA(tiling, tilingData);
  TPipe pipe;
  Runs runs;
  runs.Init(pipe, repeats, GetUserWorkspace(workspace), tiling);
  if (TILING_KEY_IS(1)) {
    WideRepeat kernel;
    kernel.Init(pipe, x, y, tiling);
    kernel.Process(runs);
  } else if (TILING_KEY_IS(2)) {
    NarrowRepeat kernel;
    kernel.Init(pipe, x, y, tiling);
    kernel.Process(runs);
  }
}
