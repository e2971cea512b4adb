#include "../../common/op_host/tiling.h"
#include "../op_kernel/embedding_dense_grad_tiling.h"

namespace jumar_ops {
namespace {

enum Key : uint64_t { kRowKey = 1, kPieceKey = 2, kPackedKey = 3 };

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  const gert::Shape& grad = *context->GetInputShape(0);
  REQUIRE(context, Rank(grad) > 0, "grad must have at least one axis");
  *context->GetOutputShape(0) = {*context->GetAttrs()->GetInt(0), grad.GetDim(Rank(grad) - 1)};
  return ge::GRAPH_SUCCESS;
}

int64_t WorkspaceBytes(const EmbeddingDenseGradTiling& tiling, int64_t cores) {
  const int64_t countBytes = tiling.scaleGradByFreq ? kBlockBytes : 0;
  const int64_t sumBytes = tiling.sumsInOutput ? 0 : tiling.pitch * sizeof(float);
  return cores * kBlockBytes + tiling.numWeights * (countBytes + sumBytes);
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& grad = InputShape(context, 0);
  const gert::RuntimeAttrs& attributes = *context->GetAttrs();
  REQUIRE(context, Rank(grad) > 0, "grad must have at least one axis");
  auto& tiling = *context->GetTilingData<EmbeddingDenseGradTiling>();
  tiling = {Product(grad, 0, Rank(grad) - 1),
            grad.GetDim(Rank(grad) - 1),
            *attributes.GetInt(0),
            *attributes.GetInt(1),
            *attributes.GetBool(2),
            ElementBytes(context, 1)};
  REQUIRE(context, InputShape(context, 1).GetShapeSize() == tiling.gradRows,
          "indices must have an element for each of the %ld rows of grad", tiling.gradRows);
  REQUIRE(context, tiling.numWeights > 0 && tiling.dimSize > 0, "the output is empty");

  const Platform platform(context);
  const int64_t elementBytes = ElementBytes(context, 0);
  const int64_t perBlock = kBlockBytes / elementBytes;
  tiling.pitch = RoundUp(tiling.dimSize, perBlock);
  tiling.sumsInOutput = elementBytes == sizeof(float) && tiling.pitch == tiling.dimSize;
  tiling.scatter = SplitEvenly(tiling.gradRows, platform.cores);
  tiling.weights = SplitRows(tiling.numWeights, tiling.dimSize * elementBytes, platform.cores);

  // Two double-buffered queues, which hold floats whatever grad is.
  const int64_t tileBytes = (platform.ubBytes - kMaxFinishRows * kBlockBytes) / 4;
  const int64_t tileLength = RoundDown(tileBytes / sizeof(float), perBlock);
  tiling.pieceLength = std::min(tiling.pitch, tileLength);
  tiling.tileRows = std::min(tileLength / tiling.pieceLength,
                             std::max(LargestShare(tiling.scatter), LargestShare(tiling.weights)));

  Key key = tiling.sumsInOutput && !tiling.scaleGradByFreq ? kPackedKey : kRowKey;
  if (tiling.pitch > tileLength) key = kPieceKey;
  const int64_t cores = std::max(tiling.scatter.cores, tiling.weights.cores);
  context->SetScheduleMode(1);  // The barrier needs all its cores at once.
  return SetLaunch(context, key, cores,
                   platform.systemWorkspaceBytes + WorkspaceBytes(tiling, cores));
}

}  // namespace
}  // namespace jumar_ops

namespace ops {

class EmbeddingDenseGrad : public OpDef {
 public:
  explicit EmbeddingDenseGrad(const char* name) : OpDef(name) {
    Input("grad")
        .ParamType(REQUIRED)
        .DataTypeList({ge::DT_FLOAT, ge::DT_FLOAT16})
        .FormatList({ge::FORMAT_ND});
    Input("indices")
        .ParamType(REQUIRED)
        .DataTypeList({ge::DT_INT32, ge::DT_INT64})
        .FormatList({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).Follow("grad", FollowType::DTYPE).FormatList({ge::FORMAT_ND});
    Attr("num_weights").AttrType(REQUIRED).Int();
    Attr("padding_idx").AttrType(OPTIONAL).Int(-1);
    Attr("scale_grad_by_freq").AttrType(OPTIONAL).Bool(false);
    SetInferShape(jumar_ops::InferShape).SetInferDataType(jumar_ops::InferTypeOfFirstInput);
    AICore().SetTiling(jumar_ops::Tile);
    for (const char* soc : {"ascend310p", "ascend910b", "ascend910_93"}) AICore().AddConfig(soc);
  }
};

OP_ADD(EmbeddingDenseGrad);

}  // namespace ops
