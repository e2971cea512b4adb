#include "ops/common/contract.h"

#include <mutex>
#include <set>

#include "core/log.h"
#include "core/loop.h"
#include "core/thread_pool.h"

namespace jumar::ops {

void require_operands(std::initializer_list<Input> inputs, const Tensor& out, const Shape& shape) {
  const Soc& soc = *options().soc;
  for (const auto& [name, tensor] : inputs) {
    require_rank_limit(name, tensor.rank());
    require(tensor.dtype != DType::bfloat16 || soc.has_bfloat16(),
            "{} is bfloat16, which {} does not have", name, soc.name);
  }
  require_rank_limit("out", shape.rank());
  require_same_dtype("out", out, inputs.begin()->name, inputs.begin()->tensor);
  require_shape("out", out, shape);
  require_writable("out", out);
  for (const auto& [name, tensor] : inputs) require_apart("out", out, name, tensor);
}

void require_index_fits(const Tensor& index, std::string_view name, const Tensor& self, int axis) {
  require(index.rank() == self.rank(), "index has shape {}, but must have the rank of {}, {}",
          index.shape, name, self.shape);
  for (int i = 0; i < self.rank(); ++i) {
    require(i == axis || index.shape[i] <= self.shape[i],
            "index has shape {}, which is longer than {}, {}, on axis {}", index.shape, name,
            self.shape, i);
  }
}

void require_batch(const Tensor& self, Input index, int64_t batch_dims, int most) {
  require(batch_dims >= 0 && batch_dims <= most, "batchDims is {}, but must be in [0, {}]",
          batch_dims, most);
  const int batch = static_cast<int>(batch_dims);
  require(self.shape.slice(0, batch) == index.tensor.shape.slice(0, batch),
          "self has shape {} and {} has shape {}, but with batchDims {} they must start alike",
          self.shape, index.name, index.tensor.shape, batch);
}

void fail_index(Input index, int64_t position, int64_t value, IndexRange range) {
  const Shape& shape = index.tensor.shape;
  fail(Status::launch_failed, "{}{} is {}, but must be in [{}, {}){}", index.name,
       shape.rank() > 0 ? to_string(unravel(position, shape)) : "", value, range.lowest(),
       range.length, shape.rank() > 1 ? fmt::format(" (flat position {})", position) : "");
}

void check_indices(Input index, IndexRange range, std::optional<int64_t> exempt) {
  const Tensor& tensor = index.tensor;
  const Loop<1> loop(tensor.shape, {tensor.strides});
  visit_index(tensor.dtype, [&]<typename Index>(Index) {
    parallel_for(loop.count(), grain_for(sizeof(Index)), [&](int64_t begin, int64_t end) {
      loop.for_each(begin, end, [&, position = begin](const auto& at) mutable {
        const int64_t value = tensor.as<Index>()[at[0]];
        if (!range.contains(value) && value != exempt) fail_index(index, position, value, range);
        ++position;
      });
    });
  });
}

void fall_back(std::string_view op, std::string_view reason) {
  if (options().fallback == Fallback::error) {
    fail(Status::no_kernel, "the aicore engine cannot run this {}: {}", op, reason);
  }
  struct Said {
    std::mutex mutex;
    std::set<std::string> lines;
  };
  static auto& said = *new Said;  // Never destroyed: a stream may still be at work at exit.
  const std::string line = fmt::format("{} runs on the native engine: {}", op, reason);
  const std::scoped_lock lock(said.mutex);
  log(said.lines.insert(line).second ? LogLevel::warning : LogLevel::debug, "{}", line);
}

}  // namespace jumar::ops
