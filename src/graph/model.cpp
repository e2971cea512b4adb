#include "graph/model.h"

#include "core/checks.h"

namespace jumar::graph {

std::string to_string(const TensorType& type) {
  return fmt::format("{}{}", type.dtype, type.shape);
}

Shape checked_shape(std::span<const int64_t> sizes) {
  require_rank_limit("the tensor", std::ssize(sizes));
  const Shape shape(sizes);
  require(checked_count(shape) <= kMaxTensorElements, "shape {} has more than 2^36 elements",
          shape);
  return shape;
}

SharedTensor SharedTensor::allocate(const TensorType& type) {
  auto array = std::make_shared<const Array>(type.dtype, type.shape);
  return {array->view(), array};
}

}  // namespace jumar::graph
