#include "ops/gather_v2/gather_v2.h"

#include "ops/lookup/lookup.h"

namespace jumar::ops {

Shape gather_v2_shape(const Tensor& self, int64_t dim, const Tensor& index, int64_t batch_dims) {
  const Shape shape = at_least_1d(self).shape;
  const int axis = normalize_axis(dim, shape.rank());
  require_batch(self, {"index", index}, batch_dims, std::min(axis, index.rank()));
  require_rank_limit("out", shape.rank() - 1 + index.rank() - batch_dims);
  return shape.slice(0, axis) + index.shape.from(static_cast<int>(batch_dims)) +
         shape.from(axis + 1);
}

GatherV2Plan plan_gather_v2(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& out,
                            const GatherV2Options& options) {
  require_dtype(options.index_name, index, kIndexTypes);
  require_operands({{options.self_name, self}, {options.index_name, index}}, out,
                   gather_v2_shape(self, dim, index, options.batch_dims));
  const Tensor table = at_least_1d(self);
  const int axis = normalize_axis(dim, table.rank());
  require(table.shape[axis] > 0 || index.empty(),
          "{} has shape {}, so there is nothing on dim {} for {} to select", options.self_name,
          self.shape, dim, options.index_name);
  const IndexRange range{table.shape[axis], options.negative_indices};
  return {table, index, out, axis, static_cast<int>(options.batch_dims), range, options.index_name};
}

void run(const GatherV2Plan& plan, Engine engine) {
  if (engine == Engine::aicore && !plan.out.empty() && gather_v2_aicore(plan)) return;
  const auto& [self, index, out, axis, batch, range, index_name] = plan;
  // The output's axes are: the batch, self's up to `axis`, the index's own, and the rest of self's.
  const Strides origin_strides =
      self.strides.slice(0, axis) + Dims::zeros(index.rank() - batch) + self.strides.from(axis + 1);
  const Strides index_strides = index.strides.slice(0, batch) + Dims::zeros(axis - batch) +
                                index.strides.from(batch) + Dims::zeros(self.rank() - axis - 1);
  const Lookup lookup{.origin = {self.data, self.dtype, out.shape, origin_strides},
                      .stride = self.strides[axis],
                      .index = {index.data, index.dtype, out.shape, index_strides},
                      .range = range,
                      .out = out};
  if (out.empty() || !look_up(lookup)) check_indices({index_name, index}, range);
}

}  // namespace jumar::ops
