#include "ops/table/aclnn.h"

#include "ops/table/operator.h"
#include "runtime/arguments.h"
#include "runtime/boundary.h"
#include "runtime/executor.h"

namespace jumar::ops {
namespace {

/// A C call, less its tensors: an executor may be given new addresses for those.
class Request {
 public:
  explicit Request(const Operator& op) : op_(&op), values_(op.parameters.size()) {
    operands_.reserve(values_.size() + 1);
    places_.reserve(values_.size() + 1);
  }

  std::span<const runtime::Operand> operands() const { return operands_; }

  void add(std::string_view name, const aclTensor* tensor) {
    if (tensor != nullptr) bind(name, tensor, runtime::Role::input, slot(name));
  }
  void add(std::string_view name, const aclTensorList* list) {
    const auto tensors = runtime::tensor_lists().get(list, name);
    values_[slot(name)] = Tensors();
    for (const aclTensor* tensor : *tensors) bind(name, tensor, runtime::Role::input, slot(name));
  }
  void add(std::string_view name, AclnnOutput out) {
    if (out.handle != nullptr || !out.optional) {
      bind(name, out.handle, runtime::Role::output, outputs_);
    }
    ++outputs_;
  }
  void add(std::string_view name, const aclScalar* handle) {
    if (handle == nullptr) return require_optional(name);
    const auto scalar = runtime::scalars().get(handle, name);
    values_[slot(name)] = Number(scalar->dtype, scalar->bytes.data());
  }
  void add(std::string_view name, const aclIntArray* handle) {
    if (handle != nullptr) values_[slot(name)] = *runtime::int_arrays().get(handle, name);
  }
  void add(std::string_view name, aclDataType code) {
    const std::optional<DType> dtype = dtype_numbered(code);
    require(dtype || code == ACL_DT_UNDEFINED, "{} is {}, which jumar does not implement", name,
            static_cast<int>(code));
    if (dtype) values_[slot(name)] = *dtype;
  }
  void add(std::string_view name, int64_t value) {
    // Each mode allows a device to drop precision. None demands it.
    if (name == "cubeMathType") {
      return require(value >= 0 && value <= 4, "{} is {}, but must be in [0, 4]", name, value);
    }
    if (name == "speedMode") return;  // It lets a device add in any order.
    const size_t n = slot(name);
    values_[n] = op_->parameters[n].kind == Kind::integers ? Value(Integers{value}) : Number(value);
  }
  void add(std::string_view name, bool value) { values_[slot(name)] = Number(value); }
  void add(std::string_view name, double value) { values_[slot(name)] = Number(value); }

  runtime::Launch operator()(std::span<const Tensor> views) const {
    std::vector<Value> values = values_;
    for (size_t n = 0; n < views.size(); ++n) {
      if (operands_[n].role == runtime::Role::output) {
        // Where the C function has no dtype, that of its output stands for it.
        const bool open = op_->parameters.back().kind == Kind::dtype &&
                          !op_->parameters.back().required &&
                          std::holds_alternative<std::monostate>(values.back());
        if (open) values.back() = views[n].dtype;
        continue;
      }
      auto* list = std::get_if<Tensors>(&values[places_[n]]);
      list != nullptr ? list->push_back(views[n]) : void(values[places_[n]] = views[n]);
    }
    const auto call = std::make_shared<const Call>(*op_, std::move(values));
    std::vector<std::optional<Tensor>> outputs(call->results().size());
    for (size_t n = 0; n < views.size(); ++n) {
      if (operands_[n].role == runtime::Role::output) outputs[places_[n]] = views[n];
    }
    call->require_outputs(outputs);
    return {
        [call, outputs = std::move(outputs)](std::byte*) { call->run(outputs, options().engine); }};
  }

 private:
  size_t slot(std::string_view name) const {
    const auto found = std::ranges::find(op_->parameters, name, &Parameter::name);
    if (found == op_->parameters.end()) fail(Status::internal, "there is no parameter {}", name);
    return found - op_->parameters.begin();
  }

  /// In C, null stands for None, and never for another default.
  void require_optional(std::string_view name) const {
    if (!std::holds_alternative<std::monostate>(op_->parameters[slot(name)].fallback)) {
      fail(Status::null_argument, "{} is null", name);
    }
  }

  void bind(std::string_view name, const aclTensor* tensor, runtime::Role role, size_t place) {
    operands_.push_back({name, tensor, role});
    places_.push_back(place);
  }

  const Operator* op_;
  std::vector<Value> values_;
  std::vector<runtime::Operand> operands_;
  std::vector<size_t> places_;  ///< Of each operand, among the parameters or the results.
  size_t outputs_ = 0;
};

}  // namespace

aclnnStatus aclnn_first_phase(const char* function, std::string_view op,
                              std::initializer_list<AclnnArgument> arguments,
                              uint64_t* workspace_size, aclOpExecutor** executor) noexcept {
  return runtime::guard(runtime::Api::aclnn, function, [&] {
    std::string_view second = function;
    second.remove_suffix(std::string_view("GetWorkspaceSize").size());
    Request request(operator_named(op));
    for (const AclnnArgument& argument : arguments) {
      std::visit([&](auto value) { request.add(argument.name, value); }, argument.value);
    }
    const auto operands = request.operands();  // They stay where they are when it moves.
    runtime::prepare(second, operands, std::move(request), workspace_size, executor);
  });
}

aclnnStatus aclnn_second_phase(const char* function, void* workspace, uint64_t workspace_size,
                               aclOpExecutor* executor, aclrtStream stream) noexcept {
  return runtime::guard_launch(runtime::Api::aclnn, function, stream, [&] {
    runtime::submit(function, workspace, workspace_size, executor, stream);
  });
}

}  // namespace jumar::ops
