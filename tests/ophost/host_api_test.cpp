// The vendor's host headers, called directly.
#include "aclnn/opdev/common_types.h"
#include "graph/operator_reg.h"
#include "log/ops_log.h"
#include "ophost/host_library.h"
#include "register/op_def_registry.h"
#include "register/register.h"
#include "support.h"
#include "tiling/context/context_builder.h"
#include "tiling/tiling_api.h"
#include "toolchain/slog.h"

namespace ge {

// clang-format off
REG_OP(Clip)
    .INPUT(x, TensorType({DT_FLOAT, DT_FLOAT16}))
    .DYNAMIC_INPUT(more, TensorType::BasicType())
    .OUTPUT(y, TensorType({DT_FLOAT}))
    .ATTR(axes, ListInt, {1, 2})
    .REQUIRED_ATTR(limit, Float)
    .OP_END_FACTORY_REG(Clip)

IMPLEMT_INFERFUNC(Clip, InferClip) { return op.update_output_desc_y(op.get_input_desc_x()); }
INFER_FUNC_REG(Clip, InferClip);
// clang-format on

}  // namespace ge

REGISTER_CUSTOM_OP("Clip").FrameworkType(domi::ONNX).OriginOpType("Clip");

namespace jumar::ophost {
namespace {

using test::error_of;
using test::mentions;

ge::graphStatus tile_by_hand(gert::TilingContext* context) {
  *context->GetTilingData<int64_t>() = context->GetDynamicInputShape(1, 1)->GetStorageShape()[0] +
                                       context->GetInputTensor(0)->GetData<int32_t>()[1] +
                                       *context->GetAttrs()->GetInt(0);
  context->GetWorkspaceSizes(1)[0] = 64;
  return context->SetBlockDim(context->GetPlatformInfo()->GetCoreNum());
}
IMPL_OP_OPTILING(ByHand).Tiling(tile_by_hand);

TEST(ContextBuilder, LetsATestCallARegisteredTilingFunction) {
  const auto data = gert::TilingData::CreateCap(8);
  const auto sizes = gert::ContinuousVector::Create<size_t>(1);
  auto* workspaces = reinterpret_cast<gert::ContinuousVector*>(sizes.get());
  const int32_t values[] = {1, 20};
  const auto holder =
      context_ascendc::ContextBuilder()
          .NodeIoNum(2, 1)
          .IrInstanceNum({1, 2})
          .AddInputTd(0, ge::DT_INT32, ge::FORMAT_ND, ge::FORMAT_ND, {{2}, {2}}, values)
          .AddInputTd(2, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, {{300}, {300}})
          .AddAttr("step", 4)
          .AddPlatformInfo("Ascend310P3")
          .TilingData(data.get())
          .Workspace(workspaces)
          .BuildTilingContext();
  auto* context = holder->GetContext<gert::TilingContext>();
  EXPECT_EQ(context_ascendc::OpTilingRegistry().GetTilingFunc("ByHand")(context), 0);
  EXPECT_EQ(*context->GetTilingData<int64_t>(), 324);
  EXPECT_EQ(context->GetBlockDim(), 8);
  EXPECT_EQ(*static_cast<const size_t*>(workspaces->GetData()), 64);
  EXPECT_EQ(context->GetWorkspaceSizes(2), nullptr);
}

TEST(ContextBuilder, GivesAContextThatAnswersByParameterAndByPosition) {
  const auto data = gert::TilingData::CreateCap(8);
  const auto holder = context_ascendc::ContextBuilder()
                          .SetOpNameType("first", "Join")
                          .NodeIoNum(2, 1)
                          .IrInstanceNum({2, 1})
                          .AddInputTd(0, ge::DT_INT8, ge::FORMAT_ND, ge::FORMAT_ND, {{}, {}})
                          .AddInputTd(1, ge::DT_BF16, ge::FORMAT_ND, ge::FORMAT_ND, {{3}, {3}})
                          .AddInputTd(2, ge::DT_FLOAT, ge::FORMAT_NCHW, ge::FORMAT_ND, {{5}, {8}})
                          .AddAttr("scales", std::vector{0.5F, 2.0F})
                          .TilingData(data.get())
                          .BuildTilingContext();
  auto& context = *holder->GetContext<gert::TilingContext>();
  EXPECT_STREQ(context.GetNodeName(), "first");
  EXPECT_STREQ(context.GetNodeType(), "Join");
  EXPECT_EQ(context.GetComputeNodeInfo()->GetInputInstanceInfo(1)->GetInstanceStart(), 2);
  EXPECT_TRUE(context.GetDynamicInputTensor(0, 0)->GetOriginShape().IsScalar());
  EXPECT_EQ(context.GetDynamicInputDesc(0, 1)->GetDataType(), ge::DT_BF16);
  EXPECT_EQ(context.GetDynamicInputDesc(0, 2), nullptr);
  EXPECT_EQ(context.GetRequiredInputShape(1)->GetOriginShape(), gert::Shape{5});
  EXPECT_EQ(context.GetOptionalInputTensor(1)->GetShapeSize(), 8);
  EXPECT_EQ(context.GetOptionalInputDesc(1)->GetOriginFormat(), ge::FORMAT_NCHW);
  EXPECT_EQ(context.GetAttrs()->GetAttrNum(), 1);
  EXPECT_EQ(context.GetAttrs()->GetListFloat(0)->GetData()[1], 2);
  context.SetTilingCond(7), context.SetAicpuBlockDim(3);
  EXPECT_EQ(context.GetTilingCond() * context.GetAicpuBlockDim(), 21);
  EXPECT_EQ(context.GetRawTilingData()->Append(int32_t{1}), ge::GRAPH_SUCCESS);
  EXPECT_EQ(context.GetRawTilingData()->Append(int64_t{2}), ge::GRAPH_FAILED);
  EXPECT_EQ(context.GetRawTilingData()->GetDataSize(), 4);
}

TEST(HostTypes, TensorDataSharesThroughItsManager) {
  const gert::TensorAddrManager count = [](void* users, gert::TensorOperateType what, void** out) {
    if (what == gert::kGetTensorAddress) *out = users;
    *static_cast<int*>(users) += what == gert::kPlusShareCount ? 1
                                 : what == gert::kFreeTensor   ? -1
                                                               : 0;
    return ge::GRAPH_SUCCESS;
  };
  int users = 1;
  {
    gert::Tensor tensor;
    tensor.SetData(gert::TensorData(&users, count, 4, gert::kOnHost));
    EXPECT_EQ(users, 1);
    EXPECT_EQ(tensor.GetAddr(), &users);
    EXPECT_EQ(tensor.GetTensorData().GetPlacement(), gert::kOnHost);
  }
  EXPECT_EQ(users, 0);
}

TEST(HostTypes, EveryDtypeAndFormatComesBackFromItsName) {
  using ge::TypeUtils;
  for (const ge::DataType dtype : {ge::DT_FLOAT, ge::DT_INT4, ge::DT_DUAL, ge::DT_VARIANT})
    EXPECT_EQ(TypeUtils::AscendStringToDataType(TypeUtils::DataTypeToAscendString(dtype)), dtype);
  for (const ge::Format format : {ge::FORMAT_ND, ge::FORMAT_C1HWNCoC0, ge::FORMAT_FRACTAL_Z_C04})
    EXPECT_EQ(TypeUtils::SerialStringToFormat(TypeUtils::FormatToSerialString(format)), format);
  uint32_t length = 0;
  EXPECT_TRUE(TypeUtils::GetDataTypeLength(ge::DT_COMPLEX64, length));
  EXPECT_EQ(length, 8);
}

TEST(ScratchSizes, RunFromOneRepeatToTheInputsSize) {
  using namespace AscendC;
  const ge::Shape shape({10, 100});
  const platform_ascendc::PlatformAscendC platform(nullptr);
  uint32_t most = 0;
  uint32_t least = 0;
  const auto bounds = [&](bool) {
    return std::pair(std::exchange(least, 0), std::exchange(most, 0));
  };
  const std::pair wanted(256U, 2048U);
  EXPECT_EQ(bounds(GetAcosMaxMinTmpSize(shape, 2, false, most, least)), wanted);
  EXPECT_EQ(bounds(GetSiluTmpSize(shape, 2, false, most, least)), wanted);
  EXPECT_EQ(bounds(GetSumMaxMinTmpSize(1000, 2, false, most, least)), wanted);
  EXPECT_EQ(bounds(GetPowerMaxMinTmpSize(ge::Shape({1}), shape, false, 2, false, most, least)),
            wanted);
  EXPECT_EQ(bounds(GetUnPadMaxMinTmpSize(platform, shape, 2, most, least)), wanted);
  EXPECT_EQ(bounds(GetReduceSumMaxMinTmpSize(shape, ge::DT_FLOAT16, ReducePattern::AR, true, false,
                                             most, least)),
            wanted);
  EXPECT_EQ(std::pair(GetSoftMaxMinTmpSize(shape, 2, false), GetSoftMaxMaxTmpSize(shape, 2, false)),
            wanted);
}

TEST(GraphDeclarations, GiveAClassWithPortsAndAttributes) {
  ge::op::Clip clip;
  clip.update_input_desc_x(ge::TensorDesc(ge::Shape({3, 4})));
  EXPECT_EQ(ge::InferClip(clip.set_attr_limit(1.5)), ge::GRAPH_SUCCESS);
  EXPECT_EQ(clip.GetOutputDesc(0).GetShape().GetShapeSize(), 12);
  EXPECT_EQ(clip.get_attr_axes(), (std::vector<int64_t>{1, 2}));
  EXPECT_EQ(clip.get_attr_limit(), 1.5);
  int64_t number = 0;
  EXPECT_EQ(clip.GetAttr("limit", number), ge::GRAPH_FAILED);
}

TEST(HostTypes, NamesFormatsAndShapes) {
  EXPECT_EQ(ge::TypeUtils::SerialStringToDataType("DT_BF16"), ge::DT_BF16);
  EXPECT_EQ(ge::TypeUtils::SerialStringToDataType("half"), ge::DT_UNDEFINED);
  const int32_t format = ge::GetFormatFromSub(ge::FORMAT_FRACTAL_Z, 300);
  EXPECT_EQ(ge::GetSubFormat(format), 300);
  EXPECT_STREQ(ge::GetFormatName(ge::Format(ge::GetPrimaryFormat(format))), "FRACTAL_Z");
  gert::Shape shape = {5, 7};
  EXPECT_EQ(gert::ExpandDimsType("1001").Expand(shape), ge::GRAPH_SUCCESS);
  EXPECT_EQ(shape, (gert::Shape{1, 5, 7, 1}));
  EXPECT_TRUE(op::BroadcastInferShape({4, 1}, {2, 1, 3}, shape));
  EXPECT_EQ(shape, (gert::Shape{2, 4, 3}));
  EXPECT_FALSE(op::CheckBroadcastShape({2}, {3}));
}

TEST(HostTypes, PromoteAsPyTorchDoes) {
  using enum ge::DataType;
  constexpr ge::DataType kCases[][3] = {
      {DT_UINT8, DT_INT8, DT_INT16},   {DT_INT64, DT_FLOAT16, DT_FLOAT16},
      {DT_BF16, DT_FLOAT16, DT_FLOAT}, {DT_BOOL, DT_UINT8, DT_UINT8},
      {DT_INT32, DT_UINT8, DT_INT32},  {DT_DOUBLE, DT_COMPLEX64, DT_COMPLEX128}};
  for (const auto& [a, b, both] : kCases) {
    EXPECT_EQ(op::PromoteType(a, b), both);
    EXPECT_EQ(op::PromoteType(b, a), both);
  }
}

TEST(HostPlatform, IsTheSelectedSocIfMadeFromNull) {
  using namespace platform_ascendc;
  const PlatformAscendC platform(nullptr);
  EXPECT_EQ(platform.CalcTschBlockDim(48, 24, 48), 24);
  EXPECT_EQ(platform.GetCoreNumAiv(), PlatformAscendCManager::GetInstance()->GetCoreNumAiv());
}

TEST(HostPlatform, HasEveryMemoryAndTheSocsDescription) {
  using namespace platform_ascendc;
  fe::PlatFormInfos info = platform_of(soc_named("Ascend910_9372"));
  PlatformAscendC platform(&info);
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_32K);
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
  uint64_t bytes = 0;
  platform.GetCoreMemSize(CoreMemType::UB, bytes);
  EXPECT_EQ(bytes, 196352 - 16384);
  platform.GetCoreMemSize(CoreMemType::L0_C, bytes);
  EXPECT_EQ(bytes, 128 << 10);
  std::string value;
  EXPECT_TRUE(info.GetPlatformResWithLock("version", "Short_SoC_version", value));
  EXPECT_EQ(value, "Ascend910_93");
  EXPECT_FALSE(info.GetPlatformRes("version", "colour", value));
}

TEST(HostLogs, EveryKindOfErrorReachesTheFailingCall) {
  const std::string message = error_of([] {
    call_host("tiling", Status::tiling_failed, [] {
      DlogSub(OP, "TILING", DLOG_ERROR, "first %d", 1);
      if (AlogCheckDebugLevel(OP, DLOG_ERROR) == 1) dlog_error(OP, "second");
      REPORT_PREDEFINED_ERR_MSG("E10001", {"value"}, {"7"});
      const void* shape = nullptr;
      OPS_LOG_E_IF_NULL("op", shape, OP_LOGE_IF(true, ge::GRAPH_FAILED, "op", "third"))
      return ge::GRAPH_SUCCESS;
    });
  });
  for (const char* part :
       {"first 1 (host_api_test.cpp:", "second", "E10001: value 7", "shape is null", "third"})
    EXPECT_TRUE(mentions(message, part));
}

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF_ARR(int32_t, 2, pair);
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(int32_t, first);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF

TEST(TilingFields, LiveInTheBufferOfSetDataPtr) {
  using Words = std::array<int32_t, 4>;
  Words buffer{1, 0, 2, 3};
  Outer tiling;
  tiling.SetDataPtr(buffer.data());
  tiling.set_first(tiling.get_first() + 10);
  tiling.inner.get_pair()[1] = 30;
  EXPECT_EQ(buffer, (Words{11, 0, 2, 30}));
  Words copy{};
  for (Words* target : {&buffer, &copy}) {
    tiling.SaveToBuffer(target->data(), sizeof(Words));
    EXPECT_EQ(*target, (Words{11, 0, 2, 30}));
  }
}

TEST(SecureC, NeverWritesPastTheRoom) {
  char text[8] = "";
  EXPECT_EQ(snprintf_s(text, sizeof text, 3, "%d", 12345), -1);
  EXPECT_STREQ(text, "123");
  EXPECT_EQ(strcat_s(text, sizeof text, "4567"), EOK);
  EXPECT_STREQ(text, "1234567");
  EXPECT_NE(strcat_s(text, sizeof text, "8"), EOK);
  EXPECT_STREQ(text, "");
  EXPECT_EQ(sprintf_s(text, sizeof text, "%s", "seven!!"), 7);
  EXPECT_NE(strcpy_s(text, sizeof text, "12345678"), EOK);
}

}  // namespace
}  // namespace jumar::ophost
