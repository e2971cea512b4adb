// libascendcl.so: the aclop calls, which run one of GE's operators by its name.
#include <cmath>
#include <set>
#include <utility>

#include "acl/acl_op_compiler.h"
#include "core/copy.h"
#include "graph/operators.h"
#include "runtime/arguments.h"
#include "runtime/boundary.h"
#include "runtime/device.h"
#include "runtime/executor.h"
#include "runtime/memory.h"

using namespace jumar;
using namespace jumar::graph;
using namespace jumar::runtime;

namespace {

/// No operator of the table takes a text or a list, so those have no value.
using Given = std::map<std::string, std::optional<double>, std::less<>>;

Handles<Given>& attribute_sets() { return handles_of<Given>("an aclopAttr"); }

aclError set(const char* function, aclopAttr* attr, const char* name, std::optional<double> value) {
  return guard(Api::acl, function,
               [&] { (*attribute_sets().get(attr, "attr"))[&deref(name, "attrName")] = value; });
}

Attributes attributes_of(const Operator& op, const aclopAttr* attr) {
  static const std::set<std::string_view> kHints{"N", "is_ids_sorted", "validate_indices"};
  Attributes known;
  for (const auto& [name, value] :
       attr != nullptr ? *attribute_sets().get(attr, "attr") : Given()) {
    const auto spec = std::ranges::find(op.attributes, name, &AttributeSpec::name);
    if (spec == op.attributes.end() && (kHints.contains(name) || name.starts_with('_'))) continue;
    require(spec != op.attributes.end() && value && std::abs(*value) < 0x1p62 &&
                (spec->kind != AttributeSpec::kFixedReal ||
                 *value == static_cast<double>(*spec->fallback)),
            "jumar's {} does not take this value for the attribute {}", op.type, name);
    known[spec->name] = static_cast<int64_t>(*value);
  }
  return complete_attributes(op, known);
}

const Operator& single_operator(std::string_view type) {
  const auto found = std::ranges::find(all_operators(), type, &Operator::type);
  if (found == all_operators().end() || found->infer == nullptr) {
    fail(Status{ACL_ERROR_OP_NOT_FOUND},
         "{} is an operator of the vendor's library, which jumar does not have", type);
  }
  return *found;
}

/// An input in host memory is copied, since its owner may free it once the call has returned.
SharedTensor operand(const std::string& name, Role role, const aclTensorDesc* desc,
                     const aclDataBuffer* buffer) {
  const std::optional<DType> dtype = dtype_numbered(aclGetTensorDescType(desc));
  require(dtype.has_value(), "{} has no dtype that jumar implements", name);
  const aclFormat format = aclGetTensorDescFormat(desc);
  require(is_plain_format(format), "{} has the format {}, which is not a plain one", name,
          static_cast<int>(format));
  Shape shape;
  for (size_t axis = 0; axis < aclGetTensorDescNumDims(desc); ++axis)
    shape.push_back(aclGetTensorDescDim(desc, axis));
  const Tensor view = Tensor::dense(aclGetDataBufferAddr(buffer), *dtype, shape);
  const size_t room = view.data != nullptr ? aclGetDataBufferSizeV2(buffer) : 0;
  require(std::cmp_less_equal(view.bytes(), room), "{} needs {} bytes, but its buffer has {}", name,
          view.bytes(), room);
  const std::optional<Allocation> block = find_allocation(view.data);
  if (role == Role::output || (block && block->on_device())) {
    require_device_memory(name, view.extent());
    return {view, nullptr};
  }
  SharedTensor own = SharedTensor::allocate(type_of(view));
  copy(view, own.view);
  return own;
}

std::vector<SharedTensor> operands(Role role, int count, const aclTensorDesc* const* descs,
                                   const aclDataBuffer* const* buffers) {
  const char* kind = role == Role::input ? "input" : "output";
  require(count == 0 || (count > 0 && descs != nullptr && buffers != nullptr),
          "the lists do not hold {} {}s", count, kind);
  std::vector<SharedTensor> all;
  for (int n = 0; n < count; ++n) {
    const bool is_absent = role == Role::input && descs[n] != nullptr &&
                           aclGetTensorDescType(descs[n]) == ACL_DT_UNDEFINED;
    if (!is_absent)
      all.push_back(operand(fmt::format("{} {}", kind, n), role, descs[n], buffers[n]));
  }
  return all;
}

/// In stream order, since the values of an input may decide the shape of a result.
void execute(const Operator& op, const Attributes& attributes, std::span<const SharedTensor> inputs,
             std::span<const SharedTensor> outputs) {
  std::vector<Tensor> in;
  std::ranges::transform(inputs, std::back_inserter(in), &SharedTensor::view);
  const Call call{in, attributes, options().engine};
  const std::vector<TensorType> types = infer(op, call);
  require(types.size() == outputs.size(), "there are {} outputs, not {}", types.size(),
          outputs.size());
  for (size_t n = 0; n < types.size(); ++n) {
    const Tensor& out = outputs[n].view;
    require(out.dtype == types[n].dtype && out.count() == types[n].shape.count(),
            "output {} is {}, but the result is {}", n, type_of(out), types[n]);
  }
  const std::vector<SharedTensor> results = evaluate(op, call, types);
  for (size_t n = 0; n < types.size(); ++n)
    copy(results[n].view, outputs[n].view.reshape(types[n].shape));
}

}  // namespace

aclopAttr* aclopCreateAttr() {
  return guard_value<aclopAttr*>(__func__, nullptr,
                                 [] { return attribute_sets().add(std::make_shared<Given>()); });
}

void aclopDestroyAttr(const aclopAttr* attr) {
  if (attr != nullptr) guard(Api::acl, __func__, [&] { attribute_sets().remove(attr, "attr"); });
}

#define JUMAR_SETTER(Kind, value, ...)                                              \
  aclError aclopSetAttr##Kind(aclopAttr* attr, const char* attrName, __VA_ARGS__) { \
    return set(__func__, attr, attrName, value);                                    \
  }
JUMAR_SETTER(Bool, attrValue != 0, uint8_t attrValue)
JUMAR_SETTER(Int, static_cast<double>(attrValue), int64_t attrValue)
JUMAR_SETTER(Float, attrValue, float attrValue)
JUMAR_SETTER(DataType, static_cast<int>(attrValue), aclDataType attrValue)
JUMAR_SETTER(String, std::nullopt, const char*)
JUMAR_SETTER(ListBool, std::nullopt, int, const uint8_t*)
JUMAR_SETTER(ListInt, std::nullopt, int, const int64_t*)
JUMAR_SETTER(ListFloat, std::nullopt, int, const float*)
JUMAR_SETTER(ListListInt, std::nullopt, int, const int*, const int64_t* const[])

// Hints for the vendor's compiler.
aclError aclSetTensorConst(aclTensorDesc*, void*, size_t) { return ACL_SUCCESS; }
aclError aclSetTensorShapeRange(aclTensorDesc*, size_t, int64_t[][2]) { return ACL_SUCCESS; }

aclError aclopCompileAndExecute(const char* opType, int numInputs,
                                const aclTensorDesc* const inputDesc[],
                                const aclDataBuffer* const inputs[], int numOutputs,
                                const aclTensorDesc* const outputDesc[],
                                aclDataBuffer* const outputs[], const aclopAttr* attr,
                                aclopEngineType, aclopCompileType, const char* /*opPath*/,
                                aclrtStream stream) {
  return guard_launch(Api::acl, __func__, stream, [&] {
    const Operator& op = single_operator(&deref(opType, "opType"));
    stream_of(stream)->enqueue([&op, attributes = attributes_of(op, attr),
                                in = operands(Role::input, numInputs, inputDesc, inputs),
                                out = operands(Role::output, numOutputs, outputDesc, outputs)] {
      try {
        execute(op, attributes, in, out);
      } catch (const Error& error) {
        fail(error.status(), "{}: {}", op.type, error.what());
      }
    });
  });
}

/// This one gives shapes back, so its caller is waiting, and must hear of the failure at once.
extern "C" aclError aclopCompileAndExecuteV2(const char* opType) {
  return guard(Api::acl, __func__, [&] {
    fail(Status{ACL_ERROR_OP_NOT_FOUND}, "jumar cannot run {} with shapes that depend on the data",
         &deref(opType, "opType"));
  });
}
