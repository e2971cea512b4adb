#pragma once

#include "../../common/op_kernel/tiling_data.h"

namespace jumar_ops {

/// Tiling keys: 1 reads x element by element, and 2 gathers from slabs in UB.
struct GatherElementsTiling {
  // x is (preDim, xGatherDim, postDim); the index and y are (preDim, idxGatherDim, postDim).
  int64_t preDim;
  int64_t xGatherDim;
  int64_t idxGatherDim;
  int64_t postDim;
  int64_t elementBytes;
  int64_t indexBytes;
  int64_t tileSize;  ///< For key 1: elements along postDim.
  SlabTiling slab;   ///< For key 2.
};

}  // namespace jumar_ops
