#include <algorithm>

#include "acl/acl_op_compiler.h"
#include "runtime/on_device.h"

namespace jumar::test {
namespace {

struct Argument {
  aclDataType dtype;
  std::vector<int64_t> shape;
  void* data;
  size_t bytes;
};

class Aclop : public OnDevice {
 protected:
  ~Aclop() override { aclopDestroyAttr(attr); }

  /// The last argument is the output.
  int launch(const char* type, const std::vector<Argument>& arguments) {
    std::vector<aclTensorDesc*> descs;
    std::vector<aclDataBuffer*> buffers;
    for (const auto& [dtype, shape, data, bytes] : arguments) {
      descs.push_back(
          aclCreateTensorDesc(dtype, static_cast<int>(shape.size()), shape.data(), ACL_FORMAT_ND));
      buffers.push_back(aclCreateDataBuffer(data, bytes));
    }
    const int status = aclopCompileAndExecute(
        type, static_cast<int>(descs.size()) - 1, descs.data(), buffers.data(), 1, &descs.back(),
        &buffers.back(), attr, ACL_ENGINE_SYS, ACL_COMPILE_SYS, nullptr, stream);
    std::ranges::for_each(descs, aclDestroyTensorDesc);
    std::ranges::for_each(buffers, aclDestroyDataBuffer);
    return status;
  }

  aclopAttr* attr = aclopCreateAttr();
};

TEST_F(Aclop, RunsAnOperatorOfTheGraphsWithAnInputOnTheHost) {
  const Floats x({4, 2}, {1, 2, 3, 4, 5, 6, 7, 8}), out({2, 2});
  const Ints ids({4}, {1, 0, 1, 2});  // With check_ids, the last is left out.
  int64_t count = 2;
  aclopSetAttrBool(attr, "check_ids", 1);
  ASSERT_EQ(launch("UnsortedSegmentSum", {{ACL_FLOAT, {4, 2}, x.data, 32},
                                          {ACL_INT64, {4}, ids.data, 32},
                                          {ACL_INT64, {}, &count, 8},
                                          {ACL_FLOAT, {2, 2}, out.data, 16}}),
            ACL_SUCCESS);
  count = -1;  // The call has its own.
  ASSERT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  EXPECT_EQ(out.read(), (std::vector<float>{3, 4, 6, 8}));
}

TEST_F(Aclop, TakesAttributesAndRefusesByName) {
  const Floats x({2}, {1.5, -2.5});
  const Ints out({2});
  const Argument in{ACL_FLOAT, {2}, x.data, 8}, result{ACL_INT64, {2}, out.data, 16};
  constexpr int kInvalid = ACL_ERROR_INVALID_PARAM;
  EXPECT_TRUE(refused(launch("Cast", {in, result}), kInvalid, "dst_type is missing"));
  aclopSetAttrInt(attr, "dst_type", ACL_INT64);
  ASSERT_EQ(launch("Cast", {in, result}), ACL_SUCCESS);
  ASSERT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  EXPECT_EQ(out.read(), (std::vector<int64_t>{1, -2}));

  EXPECT_TRUE(refused(launch("RotatedIou", {in, result}), ACL_ERROR_OP_NOT_FOUND, "RotatedIou"));
  EXPECT_TRUE(refused(launch("Abs", {in, in}), kInvalid, "attribute dst_type"));
  EXPECT_TRUE(
      refused(launch("Cast", {{ACL_FLOAT, {3}, x.data, 8}, result}), kInvalid, "needs 12 bytes"));
  ASSERT_EQ(launch("Cast", {in, in}), ACL_SUCCESS);
  EXPECT_TRUE(refused(aclrtSynchronizeStream(stream), kInvalid, "the result is int64[2]"));
}

}  // namespace
}  // namespace jumar::test
