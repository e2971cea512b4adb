#include "ops/gather_elements/gather_elements.h"

#include "ops/lookup/lookup.h"

namespace jumar::ops {

GatherElementsPlan plan_gather_elements(const Tensor& self, int64_t dim, const Tensor& index,
                                        const Tensor& out) {
  GatherElementsPlan plan{at_least_1d(self), at_least_1d(index), at_least_1d(out), 0};
  plan.axis = normalize_axis(dim, plan.self.rank());
  require_dtype("index", index, kIndexTypes);
  require_index_fits(plan.index, "self", plan.self, plan.axis);
  require(plan.range().length > 0 || index.empty(),
          "self has shape {}, so there is nothing on dim {} for index to select", self.shape, dim);
  require_operands({{"self", self}, {"index", index}}, out, index.shape);
  plan.self.shape = plan.index.shape.with(plan.axis, plan.range().length);
  return plan;
}

void run(const GatherElementsPlan& plan, Engine engine) {
  if (engine == Engine::aicore && !plan.out.empty() && gather_elements_aicore(plan)) return;
  const Lookup lookup{.origin = {plan.self.data, plan.self.dtype, plan.out.shape,
                                 plan.self.strides.with(plan.axis, 0)},
                      .stride = plan.self.strides[plan.axis],
                      .index = plan.index,
                      .range = plan.range(),
                      .out = plan.out};
  if (!look_up(lookup)) check_indices({"index", plan.index}, plan.range());
}

}  // namespace jumar::ops
