#include "ops/common/aicore.h"

#include "ops/gather_elements/gather_elements.h"

namespace jumar::ops {

bool gather_elements_aicore(const GatherElementsPlan& plan) {
  check_indices({"index", plan.index}, plan.range());
  return run_on_aicore("gather_elements", {.inputs = {{plan.self}, {plan.index}},
                                           .outputs = {{plan.out}},
                                           .attributes = {{"dim", int64_t{plan.axis}}}});
}

}  // namespace jumar::ops
