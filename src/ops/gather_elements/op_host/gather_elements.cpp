#include "../../common/op_host/tiling.h"
#include "../op_kernel/gather_elements_tiling.h"

namespace jumar_ops {
namespace {

enum Key : uint64_t { kScalarKey = 1, kVectorKey = 2 };

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(1);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& x = InputShape(context, 0);
  const gert::Shape& index = InputShape(context, 1);
  const int64_t axis = AxisOf(*context->GetAttrs()->GetInt(0), x);
  const bool scalarOnly = *context->GetAttrs()->GetBool(1);
  REQUIRE(context, axis >= 0, "dim is not an axis of x");
  REQUIRE(context, Rank(index) == Rank(x), "index must have the rank of x");
  for (int64_t i = 0; i < Rank(x); ++i) {
    // Otherwise x and the index would not flatten to the same preDim and postDim.
    REQUIRE(context, i == axis || index.GetDim(i) == x.GetDim(i),
            "index and x differ on axis %ld: cut x down to the size of index", i);
  }
  REQUIRE(context, x.GetShapeSize() > 0 && index.GetShapeSize() > 0, "x or index is empty");

  const Platform platform(context);
  auto& tiling = *context->GetTilingData<GatherElementsTiling>();
  tiling = {Product(x, 0, axis),           x.GetDim(axis),           index.GetDim(axis),
            Product(x, axis + 1, Rank(x)), ElementBytes(context, 0), ElementBytes(context, 1)};

  SlabTiling slab{tiling.preDim, 1, tiling.xGatherDim, tiling.idxGatherDim, tiling.postDim};
  if (!scalarOnly && TileSlabs(slab, tiling.elementBytes, tiling.indexBytes, platform)) {
    tiling.slab = slab;
    return SetLaunch(context, kVectorKey, slab.split.cores);
  }
  // Half of UB for the indices and half for the output, each as two buffers of whole blocks.
  const int64_t bufferBytes = RoundDown(platform.ubBytes / 4, kBlockBytes);
  tiling.tileSize =
      std::min(tiling.postDim, bufferBytes / std::max(tiling.elementBytes, tiling.indexBytes));
  const int64_t totalRows = tiling.preDim * tiling.idxGatherDim;
  return SetLaunch(context, kScalarKey, std::min(totalRows, platform.cores));
}

}  // namespace
}  // namespace jumar_ops

namespace ops {

class GatherElements : public OpDef {
 public:
  explicit GatherElements(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataTypeList(jumar_ops::MovedTypes())
        .FormatList({ge::FORMAT_ND});
    Input("index")
        .ParamType(REQUIRED)
        .DataTypeList({ge::DT_INT32, ge::DT_INT64})
        .FormatList({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).Follow("x", FollowType::DTYPE).FormatList({ge::FORMAT_ND});
    Attr("dim").AttrType(OPTIONAL).Int(0);
    Attr("scalar_only").AttrType(OPTIONAL).Bool(false);  // Forces key 1, to compare the two.
    SetInferShape(jumar_ops::InferShape).SetInferDataType(jumar_ops::InferTypeOfFirstInput);
    AICore().SetTiling(jumar_ops::Tile);
    for (const char* soc : {"ascend910b", "ascend910_93", "ascend310b"}) AICore().AddConfig(soc);
  }
};

OP_ADD(GatherElements);

}  // namespace ops
