// Between MLIR and the graph library: types, constants and operations.
#include <cstring>

#include "core/copy.h"
#include "graph/compiler/mair.h"
#include "graph/operators.h"

namespace jumar::mair {
namespace {

mlir::DenseElementsAttr constant_of(Value value) {
  auto constant = value.getDefiningOp<ConstOp>();
  return constant ? constant.getValueAttr() : nullptr;
}

/// The constant that `value` repeats, if all its elements are known to be equal.
mlir::DenseElementsAttr splat_of(Value value) {
  while (llvm::isa_and_nonnull<BroadcastToOp, ReshapeOp>(value.getDefiningOp())) {
    value = value.getDefiningOp()->getOperand(0);
  }
  const mlir::DenseElementsAttr constant = constant_of(value);
  return constant && constant.isSplat() && !constant.empty() ? constant : nullptr;
}

/// The inputs of an operation as the table takes them: small constants have data.
class Inputs {
 public:
  explicit Inputs(llvm::ArrayRef<Value> values) {
    for (const Value value : values) {
      const graph::TensorType type = tensor_type_of(value.getType());
      const mlir::DenseElementsAttr constant = constant_of(value);
      const bool known = constant && constant.size() <= kMaxFoldedElements;
      views_.push_back(known ? constants_.emplace_back(to_tensor(constant)).view
                             : Tensor::dense(nullptr, type.dtype, type.shape));
    }
  }

  std::span<const Tensor> views() const { return views_; }
  bool all_known() const { return constants_.size() == views_.size(); }

 private:
  std::vector<graph::SharedTensor> constants_;
  std::vector<Tensor> views_;
};

}  // namespace

mlir::Type element_type(mlir::MLIRContext* context, DType dtype) {
  const auto integer = [&](mlir::IntegerType::SignednessSemantics sign) {
    return mlir::IntegerType::get(context, 8 * size_of(dtype), sign);
  };
  switch (dtype) {
    using enum DType;
    case boolean: return mlir::IntegerType::get(context, 1);
    case int8:
    case int16:
    case int32:
    case int64: return integer(mlir::IntegerType::Signless);
    case uint8:
    case uint16:
    case uint32:
    case uint64: return integer(mlir::IntegerType::Unsigned);
    case float16: return mlir::Float16Type::get(context);
    case bfloat16: return mlir::BFloat16Type::get(context);
    case float32: return mlir::Float32Type::get(context);
    case float64: return mlir::Float64Type::get(context);
    case complex64: return mlir::ComplexType::get(mlir::Float32Type::get(context));
    case complex128: return mlir::ComplexType::get(mlir::Float64Type::get(context));
  }
  return nullptr;
}

DType dtype_of(mlir::Type element) {
  using enum DType;
  for (const DType dtype : {int32, int64, float32, boolean, float16, bfloat16, float64, int8, int16,
                            uint8, uint16, uint32, uint64, complex64, complex128}) {
    if (element_type(element.getContext(), dtype) == element) return dtype;
  }
  fail("an element must be i1, i8 to i64, ui8 to ui64, f16, bf16, f32, f64 or complex");
}

graph::TensorType tensor_type_of(mlir::Type type) {
  const auto tensor = llvm::dyn_cast<mlir::TensorType>(type);
  require(tensor != nullptr, "a graph holds only tensors");
  require(tensor.hasStaticShape(), "it has a dynamic shape, and a graph needs static ones");
  require(!llvm::cast<mlir::RankedTensorType>(type).getEncoding(), "it has an encoding");
  return {dtype_of(tensor.getElementType()), graph::checked_shape(tensor.getShape())};
}

graph::SharedTensor to_tensor(mlir::DenseElementsAttr value) {
  graph::SharedTensor tensor = graph::SharedTensor::allocate(tensor_type_of(value.getType()));
  const Tensor& view = tensor.view;
  if (view.empty()) return tensor;
  if (view.dtype == DType::boolean) {  // MLIR packs these into bits.
    llvm::copy(value.getValues<bool>(), view.as<uint8_t>());
    return tensor;
  }
  // A splat stores one element.
  const llvm::ArrayRef<char> stored = value.getRawData();
  for (int64_t at = 0; at < view.bytes(); at += std::ssize(stored)) {
    std::memcpy(view.data + at, stored.data(), stored.size());
  }
  return tensor;
}

mlir::DenseElementsAttr to_attribute(mlir::ShapedType type, llvm::ArrayRef<char> bytes) {
  if (bytes.empty()) return mlir::DenseElementsAttr::get(type, llvm::ArrayRef<mlir::Attribute>{});
  if (!type.getElementType().isInteger(1)) {
    return mlir::DenseElementsAttr::getFromRawBuffer(type, bytes);
  }
  const llvm::SmallVector<bool> booleans(bytes.begin(), bytes.end());
  return mlir::DenseElementsAttr::get(type, booleans);
}

std::optional<DimVector> constant_integers(Value value) {
  const auto constant = llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(constant_of(value));
  if (!constant) return std::nullopt;
  DimVector integers;
  for (const llvm::APInt& element : constant) integers.push_back(element.getSExtValue());
  return integers;
}

std::optional<int64_t> uniform_integer(Value value) {
  const auto splat = llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(splat_of(value));
  if (!splat) return std::nullopt;
  const llvm::APInt element = *splat.begin();
  const bool is_unsigned = splat.getElementType().isUnsignedInteger() || element.getBitWidth() == 1;
  return is_unsigned ? static_cast<int64_t>(element.getLimitedValue(INT64_MAX))
                     : element.getSExtValue();
}

std::optional<double> uniform_real(Value value) {
  const auto splat = llvm::dyn_cast_if_present<mlir::DenseFPElementsAttr>(splat_of(value));
  return splat ? std::optional((*splat.begin()).convertToDouble()) : std::nullopt;
}

bool is_zero(Value value) {
  const mlir::DenseElementsAttr splat = splat_of(value);
  return splat && llvm::all_of(splat.getRawData(), [](char byte) { return byte == 0; });
}

graph::Attributes attributes_of(mlir::Operation* op) {
  graph::Attributes attributes;
  for (const mlir::NamedAttribute attribute : op->getAttrs()) {
    const auto integer = llvm::dyn_cast<mlir::IntegerAttr>(attribute.getValue());
    if (integer && integer.getValue().getBitWidth() <= 64) {
      attributes[attribute.getName().getValue()] = integer.getValue().getSExtValue();
    }
  }
  return attributes;
}

Application as_application(mlir::OperationName name, mlir::ValueRange operands,
                           graph::Attributes attributes) {
  const graph::Operator& op = graph::operator_named(name.stripDialect());
  if (name.getStringRef() == GatherV2Op::getOperationName() && operands.size() > op.inputs.size()) {
    const std::optional<int64_t> batch_dims = uniform_integer(operands.back());
    require(batch_dims && shape_of(operands.back()).empty(),
            "batch_dims must be a constant scalar");
    attributes["batch_dims"] = *batch_dims;
    operands = operands.drop_back();
  }
  return {op, Values(operands), graph::complete_attributes(op, attributes), {}};
}

graph::Signature signature_of(mlir::Region& subgraph) {
  graph::Signature signature;
  for (const mlir::Type type : subgraph.getArgumentTypes()) {
    signature.inputs.push_back(tensor_type_of(type));
  }
  require(!subgraph.empty() && !subgraph.front().empty() &&
              llvm::isa<NetOutputOp>(subgraph.front().back()),
          "a subgraph must end with mair.NetOutput");
  for (const mlir::Type type : subgraph.front().back().getOperandTypes()) {
    signature.outputs.push_back(tensor_type_of(type));
  }
  return signature;
}

Application as_application(mlir::Operation* op) {
  Application application = as_application(op->getName(), op->getOperands(), attributes_of(op));
  for (mlir::Region& region : op->getRegions()) {
    application.subgraphs.push_back(signature_of(region));
  }
  return application;
}

llvm::SmallVector<mlir::Type> infer_types(mlir::MLIRContext* context,
                                          const Application& application) {
  const Inputs inputs(application.inputs);
  llvm::SmallVector<mlir::Type> types;
  for (const graph::TensorType& type : graph::infer(
           application.op, {inputs.views(), application.attributes}, application.subgraphs)) {
    types.push_back(mlir::RankedTensorType::get({type.shape.begin(), type.shape.end()},
                                                element_type(context, type.dtype)));
  }
  return types;
}

mlir::LogicalResult verify_operator(mlir::Operation* op) {
  try {
    const llvm::SmallVector<mlir::Type> expected =
        infer_types(op->getContext(), as_application(op));
    if (llvm::equal(expected, op->getResultTypes())) return mlir::success();
    return op->emitOpError("the result must be ") << mlir::TypeRange(expected);
  } catch (const Error& error) {
    return op->emitOpError(error.what());
  }
}

mlir::OpFoldResult fold_constants(mlir::Operation* op) {
  if (op->getNumResults() != 1) return nullptr;
  const auto type = llvm::cast<mlir::ShapedType>(op->getResult(0).getType());
  if (type.getNumElements() == 0) return to_attribute(type, {});
  if (type.getNumElements() > kMaxFoldedElements || !llvm::all_of(op->getOperands(), constant_of)) {
    return nullptr;
  }
  try {
    const Application application = as_application(op);
    const Inputs inputs(application.inputs);
    if (!inputs.all_known()) return nullptr;
    const graph::TensorType wanted = tensor_type_of(type);
    const std::vector<graph::SharedTensor> results =
        graph::evaluate(application.op, {inputs.views(), application.attributes}, {&wanted, 1});
    Array storage;
    const Tensor dense = make_dense(results.front().view, storage);
    return to_attribute(type, {dense.as<const char>(), static_cast<size_t>(dense.bytes())});
  } catch (const Error&) {
    return nullptr;  // An index out of range, say, which the run will report.
  }
}

}  // namespace jumar::mair
