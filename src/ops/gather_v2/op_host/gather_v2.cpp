#include "../../common/op_host/tiling.h"
#include "../op_kernel/gather_v2_tiling.h"

namespace jumar_ops {
namespace {

enum Key : uint64_t { kRowKey = 1, kSlabKey = 2 };

template <typename Context>
ge::graphStatus ReadAxes(Context* context, const gert::Shape& x, const gert::Shape& indices,
                         int64_t& axis, int64_t& batchDims) {
  axis = AxisOf(*context->GetAttrs()->GetInt(0), x);
  batchDims = *context->GetAttrs()->GetInt(1);
  REQUIRE(context, axis >= 0, "axis is not an axis of x");
  REQUIRE(context, batchDims >= 0 && batchDims <= std::min(axis, Rank(indices)),
          "batch_dims is %ld, but must be from 0 up to axis and the rank of indices", batchDims);
  for (int64_t i = 0; i < batchDims; ++i) {
    REQUIRE(context, indices.GetDim(i) == x.GetDim(i), "indices and x differ on batch axis %ld", i);
  }
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  const gert::Shape& x = *context->GetInputShape(0);
  const gert::Shape& indices = *context->GetInputShape(1);
  int64_t axis = 0;
  int64_t batchDims = 0;
  if (ReadAxes(context, x, indices, axis, batchDims) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;
  gert::Shape& y = *context->GetOutputShape(0);
  y.SetDimNum(0);
  for (int64_t i = 0; i < axis; ++i) y.AppendDim(x.GetDim(i));
  for (int64_t i = batchDims; i < Rank(indices); ++i) y.AppendDim(indices.GetDim(i));
  for (int64_t i = axis + 1; i < Rank(x); ++i) y.AppendDim(x.GetDim(i));
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& x = InputShape(context, 0);
  const gert::Shape& indices = InputShape(context, 1);
  int64_t axis = 0;
  int64_t batchDims = 0;
  if (ReadAxes(context, x, indices, axis, batchDims) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;
  REQUIRE(context, x.GetShapeSize() > 0 && indices.GetShapeSize() > 0, "x or indices is empty");

  const Platform platform(context);
  auto& tiling = *context->GetTilingData<GatherV2Tiling>();
  tiling = {Product(x, 0, batchDims), Product(x, batchDims, axis), x.GetDim(axis),
            Product(indices, batchDims, Rank(indices)), ElementBytes(context, 1)};
  const int64_t slabs = tiling.batches * tiling.outer;
  const int64_t rowBytes = Product(x, axis + 1, Rank(x)) * ElementBytes(context, 0);

  // To the vector Gather a narrow row is one element, in a slab of one column.
  SlabTiling slab{slabs, tiling.outer, tiling.xRows, tiling.yRows, 1};
  if (IsNarrow(rowBytes) && TileSlabs(slab, rowBytes, tiling.indexBytes, platform)) {
    tiling.slab = slab;
    return SetLaunch(context, kSlabKey, slab.split.cores);
  }
  tiling.rows = TileRows(slabs * tiling.yRows, rowBytes, platform);
  return SetLaunch(context, kRowKey, tiling.rows.split.cores);
}

}  // namespace
}  // namespace jumar_ops

namespace ops {

class GatherV2 : public OpDef {
 public:
  explicit GatherV2(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataTypeList(jumar_ops::MovedTypes())
        .FormatList({ge::FORMAT_ND});
    Input("indices")
        .ParamType(REQUIRED)
        .DataTypeList({ge::DT_INT32, ge::DT_INT64})
        .FormatList({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).Follow("x", FollowType::DTYPE).FormatList({ge::FORMAT_ND});
    Attr("axis").AttrType(OPTIONAL).Int(0);
    Attr("batch_dims").AttrType(OPTIONAL).Int(0);
    SetInferShape(jumar_ops::InferShape).SetInferDataType(jumar_ops::InferTypeOfFirstInput);
    AICore().SetTiling(jumar_ops::Tile);
    for (const char* soc : {"ascend910b", "ascend910_93", "ascend310p"}) AICore().AddConfig(soc);
  }
};

OP_ADD(GatherV2);

}  // namespace ops
