#pragma once

#include "ops/common/contract.h"

namespace jumar::ops {

/// For axis 0, out[i][j] = self[index[i][j]][j]. The output has the shape of `index`.
struct GatherElementsPlan {
  Tensor self;  ///< Cut down to the size of `index` on every other axis. None of the three is 0-D.
  Tensor index;
  Tensor out;
  int axis;

  IndexRange range() const { return {self.shape[axis], true}; }
};

GatherElementsPlan plan_gather_elements(const Tensor& self, int64_t dim, const Tensor& index,
                                        const Tensor& out);
void run(const GatherElementsPlan& plan, Engine engine);

/// Returns false if it has no kernel for the call. The output must not be empty.
bool gather_elements_aicore(const GatherElementsPlan& plan);

}  // namespace jumar::ops
