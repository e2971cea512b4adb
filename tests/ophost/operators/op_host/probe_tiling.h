#pragma once

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ProbeShape)
TILING_DATA_FIELD_DEF(uint8_t, rank);
TILING_DATA_FIELD_DEF_ARR(int32_t, 3, dims);
END_TILING_DATA_DEF;

// The widths are mixed, so that the host and the kernel must agree on padding.
BEGIN_TILING_DATA_DEF(ProbeTiling)
TILING_DATA_FIELD_DEF(bool, flag);
TILING_DATA_FIELD_DEF(int64_t, count);
TILING_DATA_FIELD_DEF(uint16_t, modeLength);
TILING_DATA_FIELD_DEF_STRUCT(ProbeShape, shape);
TILING_DATA_FIELD_DEF(float, ratio);
TILING_DATA_FIELD_DEF(size_t, listSum);
TILING_DATA_FIELD_DEF(ge::DataType, dtype);
TILING_DATA_FIELD_DEF_STRUCT(PadTiling, pad);
TILING_DATA_FIELD_DEF(int32_t, firstSize);
TILING_DATA_FIELD_DEF(uint32_t, partCount);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Probe, ProbeTiling)

}  // namespace optiling
