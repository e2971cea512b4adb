// How the cores share work and wait for each other.
#pragma once

#include "kernel_operator.h"
#include "tiling_data.h"

namespace jumar_ops {

using namespace AscendC;

constexpr int32_t kDoubleBuffer = 2;

__aicore__ inline int64_t Smaller(int64_t a, int64_t b) { return a < b ? a : b; }
__aicore__ inline int64_t WholeBlocks(int64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

/// The items [begin, end).
struct Share {
  int64_t begin;
  int64_t end;
};

__aicore__ inline Share ShareOf(const Split& split, int64_t core) {
  if (core >= split.cores) return {0, 0};
  const int64_t begin = core * split.each + Smaller(core, split.extra);
  return {begin, begin + split.each + (core < split.extra ? 1 : 0)};
}

/// Makes one pipe wait for what another has been given so far.
template <HardEvent event>
__aicore__ inline void Order() {
  const auto id = static_cast<event_t>(GetTPipePtr()->FetchEventID(event));
  SetFlag<event>(id);
  WaitFlag<event>(id);
}

/// Holds every core until the stores of all have landed. The 310P has no hardware for that, and
/// polls one block of global memory per core.
class Barrier {
 public:
#if __CCE_AICORE__ == 200
  __aicore__ inline void Init(TPipe& pipe, GM_ADDR flags) {
    const int64_t bytes = GetBlockNum() * kBlockBytes;
    flags_.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(flags));
    pipe.InitBuffer(scratch_, bytes);
    // A workspace holds anything at first, so no core may poll flags that it has not cleared.
    Duplicate(scratch_.Get<int32_t>(), 0, bytes / sizeof(int32_t));
    Order<HardEvent::V_MTE3>();
    DataCopy(flags_, scratch_.Get<int32_t>(), bytes / sizeof(int32_t));
  }

  __aicore__ inline void Wait() {
    PipeBarrier<PIPE_ALL>();
    SyncAll(flags_, scratch_.Get<int32_t>());
  }

 private:
  GlobalTensor<int32_t> flags_;
  TBuf<TPosition::VECCALC> scratch_;
#else
  __aicore__ inline void Init(TPipe& /*pipe*/, GM_ADDR /*flags*/) {}

  __aicore__ inline void Wait() {
    PipeBarrier<PIPE_ALL>();
    SyncAll();
  }
#endif
};

/// Walks this core's share of a RowTiling, one strip at a time.
class Strips {
 public:
  __aicore__ inline explicit Strips(const RowTiling& tiling)
      : tiling_(tiling), left_(ShareOf(tiling.split, GetBlockIdx())) {}

  /// Moves to the next strip, if there is one.
  __aicore__ inline bool Next() {
    if (left_.begin == left_.end) return false;
    const int64_t strip = left_.begin / tiling_.rows;
    rows.begin = left_.begin % tiling_.rows;
    rows.end = Smaller(tiling_.rows, rows.begin + left_.end - left_.begin);
    column = strip * tiling_.stripBytes;
    bytes = strip + 1 < tiling_.strips ? tiling_.stripBytes : tiling_.rowBytes - column;
    left_.begin += rows.end - rows.begin;
    return true;
  }

  Share rows;
  int64_t column;  ///< In bytes.
  int64_t bytes;

 private:
  const RowTiling& tiling_;
  Share left_;
};

}  // namespace jumar_ops
