#include "ops/cross/cross.h"

namespace jumar::ops {

CrossPlan plan_cross(const Tensor& self, const Tensor& other, int64_t dim, const Tensor& out) {
  require(self.dtype != DType::boolean, "self is bool, but a cross product needs numbers");
  require_same_dtype("other", other, "self", self);
  const Shape shape = cross_shape(self, other);
  const int axis = normalize_axis(dim, shape.rank());
  require(shape[axis] == 3, "dim {} has length {}, but a cross product needs 3", dim, shape[axis]);
  require_operands({{"self", self}, {"other", other}}, out, shape);
  return {self.expand(shape), other.expand(shape), out, axis};
}

void run(const CrossPlan& plan, Engine engine) {
  if (plan.out.empty()) return;
  if (engine == Engine::aicore && cross_aicore(plan)) return;
  cross_native(plan);
}

}  // namespace jumar::ops
