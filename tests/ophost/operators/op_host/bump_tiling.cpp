#include <cstdlib>

#include "bump_key.h"  // Found in op_kernel/.
#include "register/op_impl_registry.h"

namespace optiling {

struct CompileInfo {
  uint32_t blocks = 0;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  context->GetCompiledInfo<CompileInfo>()->blocks = 1;
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  const int64_t step = *context->GetAttrs()->GetInt(0);
  context->GetTilingData<BumpTiling>()->length = context->GetInputTensor(0)->GetShapeSize();
  ASCENDC_TPL_SEL_PARAM(context, std::abs(step), step < 0, context->GetInputDesc(0)->GetDataType());
  context->SetNeedAtomic(true);
  return context->SetBlockDim(context->GetCompileInfo<CompileInfo>()->blocks);
}

IMPL_OP_OPTILING(BumpV2).Tiling(Tile).TilingParse<CompileInfo>(Parse);

}  // namespace optiling
