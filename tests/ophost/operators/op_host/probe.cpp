// An operator in the older layout that has every kind of parameter, and reports what it was given.
#include <cstring>

#include "log/log.h"
#include "probe_tiling.h"
#include "register/op_def_registry.h"

namespace optiling {

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::RuntimeAttrs* attrs = context->GetAttrs();
  const int64_t count = *attrs->GetInt(0);
  OP_CHECK_IF(count < 0, OP_LOGE(context, "count is %ld", count), return ge::GRAPH_FAILED);

  ProbeTiling tiling;
  tiling.set_count(count);
  tiling.set_ratio(*attrs->GetFloat(1));
  tiling.set_flag(*attrs->GetBool(2));
  tiling.set_modeLength(std::strlen(attrs->GetStr(3)));
  const auto* list = attrs->GetListInt(4);
  for (size_t i = 0; i < list->GetSize(); ++i)
    tiling.set_listSum(tiling.get_listSum() + list->GetData()[i]);

  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  int32_t dims[3] = {};
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) dims[axis] = shape[axis];
  tiling.shape.set_rank(shape.GetDimNum());
  tiling.shape.set_dims(dims);
  AscendC::PadTilingFunc(ge::Shape({2, 8}), ge::Shape({2, 5}), 0, 4, tiling.pad);
  tiling.set_dtype(context->GetInputDesc(0)->GetDataType());
  tiling.set_partCount(context->GetIrInputInstanceInfo(2)->GetInstanceNum());
  tiling.set_firstSize(context->GetRequiredInputTensor(4)->GetData<int32_t>()[0]);

  const ProbeTiling copy = tiling;
  copy.SaveToBuffer(context->GetRawTilingData()->GetData(),
                    context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(copy.GetDataSize());
  // A count of 99 asks for a key that the kernel lacks.
  context->SetTilingKey(count == 99 ? 7 : context->GetOptionalInputShape(1) != nullptr ? 2 : 1);
  context->SetBlockDim(1);
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 64;
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

class Probe : public OpDef {
 public:
  explicit Probe(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT, ge::DT_INT16});
    Input("bias").ParamType(OPTIONAL).Follow("x", FollowType::DTYPE);
    Input("parts").ParamType(DYNAMIC).DataType({ge::DT_INT64});
    Input("scale").ParamType(REQUIRED).Scalar().To("x");
    Input("sizes").ParamType(REQUIRED).DataType({ge::DT_INT32}).ValueDepend(REQUIRED);
    Output("report").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
    Attr("count").Int();
    Attr("ratio").AttrType(OPTIONAL).Float(0.25f);
    Attr("flag").AttrType(OPTIONAL).Bool(true);
    Attr("mode").AttrType(OPTIONAL).String("sum");
    Attr("list").AttrType(OPTIONAL).ListInt({4, 5});
    SetInferShape([](gert::InferShapeContext* context) {
      *context->GetOutputShape(0) = {16};
      return ge::GRAPH_SUCCESS;
    });
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");

    OpAICoreConfig narrow;
    narrow.Input("x").DataTypeList({ge::DT_INT16});
    AICore().AddConfig("ascend310p", narrow);
  }
};

OP_ADD(Probe);

}  // namespace ops
