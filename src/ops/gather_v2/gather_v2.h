#pragma once

#include "ops/common/contract.h"

namespace jumar::ops {

/// What sets the spellings of GatherV2 apart.
struct GatherV2Options {
  int64_t batch_dims = 0;  ///< Leading axes that `self` and `index` share.
  bool negative_indices = false;
  std::string_view self_name = "self";
  std::string_view index_name = "index";
};

/// The slices of `self` along `axis` that `index` names. Its own axes take the place of `axis`.
struct GatherV2Plan {
  Tensor self;  ///< Never 0-D.
  Tensor index;
  Tensor out;
  int axis;
  int batch_dims;
  IndexRange range;
  std::string_view index_name;
};

Shape gather_v2_shape(const Tensor& self, int64_t dim, const Tensor& index, int64_t batch_dims = 0);
GatherV2Plan plan_gather_v2(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& out,
                            const GatherV2Options& options = {});
void run(const GatherV2Plan& plan, Engine engine);

/// Returns false if it has no kernel for the call. The output must not be empty.
bool gather_v2_aicore(const GatherV2Plan& plan);

}  // namespace jumar::ops
