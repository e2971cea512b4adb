#include "ops/common/aicore.h"

#include "ops/repeat_interleave/repeat_interleave.h"

namespace jumar::ops {

bool repeat_aicore(const Tensor& self, const Runs& runs, const Tensor& out) {
  int64_t count = runs.longest();
  const Tensor repeats = runs.uniform() ? Tensor::dense(&count, DType::int64, {}) : runs.counts();
  return run_on_aicore("repeat_interleave",
                       {.inputs = {{self}, {repeats}},
                        .outputs = {{out}},
                        .attributes = {{"axis", int64_t{1}}, {"output_size", runs.total()}}});
}

}  // namespace jumar::ops
