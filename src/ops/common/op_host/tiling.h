// What the operators' host code shares: the platform, shapes, and the tilings of tiling_data.h.
#pragma once

#include <algorithm>
#include <vector>

#include "../op_kernel/tiling_data.h"
#include "graph/utils/type_utils.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

/// Fails the host function with a printf-style message unless the condition holds.
#define REQUIRE(context, condition, ...) \
  OP_CHECK_IF(!(condition), OP_LOGE(context, __VA_ARGS__), return ge::GRAPH_FAILED)

namespace jumar_ops {

inline int64_t CeilDiv(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
inline int64_t RoundUp(int64_t value, int64_t unit) { return CeilDiv(value, unit) * unit; }
inline int64_t RoundDown(int64_t value, int64_t unit) { return value / unit * unit; }

/// The dtypes of the operators that only move elements, whose kernels see just their size.
inline std::vector<ge::DataType> MovedTypes() {
  return {ge::DT_FLOAT,  ge::DT_FLOAT16, ge::DT_BF16,  ge::DT_DOUBLE,   ge::DT_INT8,
          ge::DT_INT16,  ge::DT_INT32,   ge::DT_INT64, ge::DT_UINT8,    ge::DT_UINT16,
          ge::DT_UINT32, ge::DT_UINT64,  ge::DT_BOOL,  ge::DT_COMPLEX64};
}

inline ge::graphStatus InferTypeOfFirstInput(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, context->GetInputDataType(0));
}

struct Platform {
  explicit Platform(gert::TilingContext* context) {
    // For what is too small to count: a window of indices, barrier flags, rounding to blocks.
    constexpr int64_t kSpareBytes = 4096;
    // The vendor's library functions use the top of UB as scratch.
    constexpr int64_t kLibraryBytes = 8192;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t size = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, size);
    cores = platform.GetCoreNumAiv();
    ubBytes = static_cast<int64_t>(size) - kLibraryBytes - kSpareBytes;
    systemWorkspaceBytes = platform.GetLibApiWorkSpaceSize();
  }

  int64_t cores;
  int64_t ubBytes;  ///< For tiles.
  int64_t systemWorkspaceBytes;
};

inline const gert::Shape& InputShape(gert::TilingContext* context, size_t input) {
  return context->GetInputShape(input)->GetStorageShape();
}

inline int64_t ElementBytes(gert::TilingContext* context, size_t input) {
  return ge::GetSizeByDataType(context->GetInputDesc(input)->GetDataType());
}

inline int64_t Rank(const gert::Shape& shape) { return static_cast<int64_t>(shape.GetDimNum()); }

/// The product of the lengths of the axes [first, end).
inline int64_t Product(const gert::Shape& shape, int64_t first, int64_t end) {
  int64_t product = 1;
  for (int64_t axis = first; axis < end; ++axis) product *= shape.GetDim(axis);
  return product;
}

/// `dim` in [-rank, rank) as an axis in [0, rank); any other gives -1.
inline int64_t AxisOf(int64_t dim, const gert::Shape& shape) {
  if (dim < -Rank(shape) || dim >= Rank(shape)) return -1;
  return dim < 0 ? dim + Rank(shape) : dim;
}

inline ge::graphStatus SetLaunch(gert::TilingContext* context, uint64_t key, int64_t cores,
                                 int64_t workspaceBytes = 0) {
  context->GetWorkspaceSizes(1)[0] = workspaceBytes;
  context->SetTilingKey(key);
  return context->SetBlockDim(cores);
}

inline Split SplitEvenly(int64_t items, int64_t cores) {
  cores = std::max<int64_t>(std::min(items, cores), 1);
  return {cores, items / cores, items % cores};
}

/// Leaves no core with less than a block to write, which the 310P cannot store safely.
inline Split SplitRows(int64_t rows, int64_t rowBytes, int64_t cores) {
  return SplitEvenly(rows, std::min(cores, rows / CeilDiv(kBlockBytes, rowBytes)));
}

inline int64_t LargestShare(const Split& split) { return split.each + (split.extra > 0 ? 1 : 0); }

inline RowTiling TileRows(int64_t rows, int64_t rowBytes, const Platform& platform) {
  // Copies reach their full rate well below this, and smaller tiles fill the pipes sooner.
  constexpr int64_t kTileBytes = 32768;
  constexpr int64_t kShortestStrip = 2048;
  constexpr int64_t kFastAlignment = 512;
  const int64_t forAllCores = std::min(CeilDiv(platform.cores, rows), rowBytes / kShortestStrip);
  const int64_t wanted = std::max(CeilDiv(rowBytes, kTileBytes), forAllCores);

  RowTiling tiling{rows, rowBytes, 1, rowBytes};
  if (wanted > 1) {
    tiling.stripBytes = RoundUp(CeilDiv(rowBytes, wanted), kFastAlignment);
    tiling.strips = CeilDiv(rowBytes - (kBlockBytes - 1), tiling.stripBytes);
  }
  const int64_t lastBytes = rowBytes - (tiling.strips - 1) * tiling.stripBytes;
  tiling.pitch = RoundUp(std::max(tiling.stripBytes, lastBytes), kBlockBytes);
  tiling.split = SplitRows(tiling.strips * rows, rowBytes, platform.cores);
  tiling.tileRows = std::clamp<int64_t>(kTileBytes / tiling.pitch, 1, LargestShare(tiling.split));
  return tiling;
}

/// The most units in a tile of the vector Gather.
constexpr int64_t kGatherTileUnits = 2048;
/// Beyond this many units, one copy moves a row sooner than the vector Gather does.
constexpr int64_t kWidestGatheredRow = 32;

inline int64_t UnitBytes(int64_t elementBytes) {
  return elementBytes % 4 == 0 ? 4 : elementBytes % 2 == 0 ? 2 : 1;
}

inline bool IsNarrow(int64_t rowBytes) {
  return rowBytes / UnitBytes(rowBytes) <= kWidestGatheredRow;
}

/// Completes a tiling whose first five fields are set. Returns false if no slab fits in UB, or if
/// so little of it is wanted that loading it would not pay.
inline bool TileSlabs(SlabTiling& tiling, int64_t elementBytes, int64_t indexBytes,
                      const Platform& platform) {
  // Fetching one element by itself takes about as long as loading this many bytes with others.
  constexpr int64_t kBytesPerFetch = 512;
  constexpr int64_t kTables = 4;
  const int64_t unitBytes = UnitBytes(elementBytes);
  const int64_t units = elementBytes / unitBytes;
  const int64_t room =
      platform.ubBytes - kGatherTileUnits * (kTables * 4 + 2 * indexBytes + 2 * unitBytes);
  const int64_t asHalves = unitBytes == 1 ? 2 : 0;

  const int64_t columnBytes = tiling.xRows * elementBytes;
  int64_t width = std::min(room / (1 + asHalves) / columnBytes, kGatherTileUnits / units);
  if (width < tiling.columns) {
    // The rows of a strip are whole blocks, of elements and of indices.
    const int64_t step = CeilDiv(kBlockBytes, std::min(elementBytes, indexBytes));
    if (width < step) return false;
    tiling.strips = CeilDiv(tiling.columns, RoundDown(width, step));
    width = RoundUp(CeilDiv(tiling.columns, tiling.strips), step);
  } else {
    tiling.strips = 1;
    width = tiling.columns;
  }

  const int64_t rows = tiling.strips * tiling.slabs * tiling.yRows;
  tiling.split = SplitRows(rows, width * elementBytes, platform.cores);
  const int64_t share = LargestShare(tiling.split);
  if (columnBytes > kBytesPerFetch * std::min(tiling.yRows, share)) return false;

  const int64_t slabBytes = columnBytes * width;
  const int64_t tileRows = std::min(kGatherTileUnits / (width * units), share);
  const int64_t fitTwice = room / (2 + asHalves) / slabBytes;
  tiling.slabBuffers = fitTwice > 0 ? 2 : 1;
  tiling.tileSlabs = std::max<int64_t>(std::min(tileRows / tiling.yRows, fitTwice), 1);
  tiling.gather = {unitBytes,  units,    width,
                   indexBytes, tileRows, RoundUp(tiling.tileSlabs * slabBytes, kBlockBytes)};
  return true;
}

}  // namespace jumar_ops
