// Runs on the host before each launch: checks the call and shares the work among the cores.
#include <algorithm>

#include "../op_kernel/new_operator_tiling_data.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kLeastBytesPerCore = 4096;
constexpr int64_t kBuffers = 3 * 2;  // x, y and z, each double-buffered

static ge::graphStatus Tiling(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(context->GetInputShape(1)->GetStorageShape() != shape ||
                  context->GetOutputShape(0)->GetStorageShape() != shape,
              OP_LOGE(context, "x, y and z must have the same shape"), return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  const int64_t cores = platform.GetCoreNumAiv();
  const int64_t elementBytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const int64_t bytes = shape.GetShapeSize() * elementBytes;

  using Ops::Base::CeilAlign, Ops::Base::CeilDiv, Ops::Base::FloorAlign;
  const int64_t coreBytes =
      CeilAlign(std::max(CeilDiv(bytes, cores), kLeastBytesPerCore), kBlockBytes);
  const int64_t tileBytes = FloorAlign(static_cast<int64_t>(ubBytes) / kBuffers, kBlockBytes);

  auto* tiling = context->GetTilingData<NewOperatorTilingData>();
  tiling->length = shape.GetShapeSize();
  tiling->coreLength = coreBytes / elementBytes;
  tiling->tileLength = static_cast<uint32_t>(std::min(tileBytes, coreBytes) / elementBytes);
  tiling->alpha = *context->GetAttrs()->GetFloat(0);
  context->SetBlockDim(static_cast<uint32_t>(CeilDiv(bytes, coreBytes)));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(NewOperator).Tiling(Tiling);

}  // namespace optiling
