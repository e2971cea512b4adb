#include "ops/common/aicore.h"

#include "ops/gather_v2/gather_v2.h"

namespace jumar::ops {

bool gather_v2_aicore(const GatherV2Plan& plan) {
  check_indices({plan.index_name, plan.index}, plan.range);
  return run_on_aicore("gather_v2", {.inputs = {{plan.self}, {plan.index}},
                                     .outputs = {{plan.out}},
                                     .attributes = {{"axis", int64_t{plan.axis}},
                                                    {"batch_dims", int64_t{plan.batch_dims}}}});
}

}  // namespace jumar::ops
