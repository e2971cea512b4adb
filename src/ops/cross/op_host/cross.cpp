#include "../../common/op_host/tiling.h"
#include "../op_kernel/cross_tiling.h"

namespace jumar_ops {
namespace {

/// The UB that each vector of a tile needs, in all the buffers of the kernel's Init.
int64_t BytesPerVector(ge::DataType dtype, bool groupMode) {
  const int64_t stored = ge::GetSizeByDataType(dtype);
  const bool widens = stored == 1 || dtype == ge::DT_FLOAT16;
  const int64_t wide = widens ? 4 : stored;
  int64_t bytes = 3 * 2 * 3 * stored + wide;     // Three double-buffered queues, and a product.
  if (widens || groupMode) bytes += 9 * wide;    // The planes of both inputs and the output.
  if (stored == 1) bytes += 3 * 2;               // Bytes as halves.
  if (groupMode && widens) bytes += 3 * 2;       // Planes of halves.
  if (groupMode) bytes += 3 * sizeof(uint32_t);  // The offsets that interleave the output.
  return bytes;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = InputShape(context, 0);
  const int64_t axis = AxisOf(*context->GetAttrs()->GetInt(0), shape);
  REQUIRE(context, shape == InputShape(context, 1), "x1 and x2 must have the same shape");
  REQUIRE(context, axis >= 0 && shape.GetDim(axis) == 3, "dim must be an axis of length 3");
  REQUIRE(context, shape.GetShapeSize() > 0, "the inputs are empty");

  const Platform platform(context);
  auto& tiling = *context->GetTilingData<CrossTiling>();
  tiling.intervalNum = Product(shape, axis + 1, Rank(shape));
  tiling.loopTimes = Product(shape, 0, axis);
  const bool groupMode = tiling.intervalNum == 1;

  const int64_t budget = BytesPerVector(context->GetInputDesc(0)->GetDataType(), groupMode);
  const int64_t capacity = RoundDown(platform.ubBytes / budget, kPlaneStep);
  const int64_t workUnits = groupMode ? tiling.loopTimes : tiling.intervalNum;
  tiling.tileDataNum = std::min(capacity, workUnits);
  tiling.totalTileCount =
      CeilDiv(workUnits, tiling.tileDataNum) * (groupMode ? 1 : tiling.loopTimes);
  tiling.tiles = SplitEvenly(tiling.totalTileCount, platform.cores);

  const int64_t pitch = RoundUp(tiling.tileDataNum, kBlockBytes / ElementBytes(context, 0));
  tiling.tilesPerPass = std::min(capacity / pitch, LargestShare(tiling.tiles));
  tiling.planeLength = RoundUp(tiling.tilesPerPass * pitch, kPlaneStep);
  return SetLaunch(context, 0, tiling.tiles.cores);
}

}  // namespace
}  // namespace jumar_ops

namespace ops {

class Cross : public OpDef {
 public:
  explicit Cross(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT32,
                                              ge::DT_INT16, ge::DT_INT8,    ge::DT_UINT8};
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("x1").ParamType(REQUIRED).DataType(dtypes).Format(formats);
    Input("x2").ParamType(REQUIRED).DataType(dtypes).Format(formats);
    Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
    Attr("dim").AttrType(OPTIONAL).Int(-1);
    SetInferShape(jumar_ops::InferShape).SetInferDataType(jumar_ops::InferTypeOfFirstInput);
    AICore().SetTiling(jumar_ops::Tile);
    for (const char* soc : {"ascend910b", "ascend910_93", "ascend310b"}) AICore().AddConfig(soc);
  }
};

OP_ADD(Cross);

}  // namespace ops
