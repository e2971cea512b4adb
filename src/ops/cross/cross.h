#pragma once

#include "ops/common/contract.h"

namespace jumar::ops {

/// out = self x other along `axis`. Integers wrap; half and bfloat16 compute in float.
struct CrossPlan {
  Tensor self;  ///< Both inputs are broadcast to the output's shape.
  Tensor other;
  Tensor out;
  int axis;
};

inline Shape cross_shape(const Tensor& self, const Tensor& other) {
  return broadcast(self.shape, other.shape);
}
CrossPlan plan_cross(const Tensor& self, const Tensor& other, int64_t dim, const Tensor& out);
void run(const CrossPlan& plan, Engine engine);

void cross_native(const CrossPlan& plan);
/// Returns false if it has no kernel for the call.
bool cross_aicore(const CrossPlan& plan);

}  // namespace jumar::ops
