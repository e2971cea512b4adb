#include "ops/common/aicore.h"

#include "ops/cross/cross.h"

namespace jumar::ops {

bool cross_aicore(const CrossPlan& plan) {
  return run_on_aicore("cross", {.inputs = {{plan.self}, {plan.other}},
                                 .outputs = {{plan.out}},
                                 .attributes = {{"dim", int64_t{plan.axis}}}});
}

}  // namespace jumar::ops
