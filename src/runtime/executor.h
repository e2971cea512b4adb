// The two phases of an aclnn call, for built-in operators and users' alike.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "aclnn/acl_meta.h"
#include "core/tensor.h"

namespace jumar::runtime {

enum class Role : uint8_t { input, output };

/// One tensor argument. `name` must outlive the executor.
struct Operand {
  std::string_view name;
  const aclTensor* handle = nullptr;
  Role role = Role::input;
  bool nd_only = false;  ///< Refuses the other plain formats, such as NCHW.
};

/// What the first phase decides. `run` is called in stream order, and is the first to see the data.
struct Launch {
  std::function<void(std::byte* workspace)> run;
  uint64_t workspace_bytes = 0;
};

/// Validates the operands, which come in the order that `prepare` was given, and plans the work.
/// It is called again when a repeatable executor gets a new address.
using Planner = std::function<Launch(std::span<const Tensor>)>;

// These throw; entry points wrap them in `guard` (runtime/boundary.h). `op` is the name of the
// second phase, such as "aclnnGather", and must outlive the executor.

/// The first phase.
void prepare(std::string_view op, std::span<const Operand> operands, Planner planner,
             uint64_t* workspace_size, aclOpExecutor** executor);

/// The second phase: enqueues the launch, and consumes the executor unless it is repeatable.
void submit(std::string_view op, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
            void* stream);

void make_repeatable(aclOpExecutor* executor);
void destroy_executor(aclOpExecutor* executor);

/// Gives new storage to `tensor`, or if the executor does not know that handle, to its `index`th
/// operand of that role.
void set_operand_address(aclOpExecutor* executor, Role role, size_t index, const aclTensor* tensor,
                         void* address);

}  // namespace jumar::runtime
