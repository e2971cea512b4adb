#include "graph/compiler/builder.h"

namespace jumar::mair {

Value Builder::make(llvm::StringRef name, llvm::ArrayRef<Value> operands,
                    const graph::Attributes& attributes) {
  mlir::OperationState state(location_, name);
  state.addOperands(operands);
  state.addTypes(infer_type(as_application(state.name, operands, attributes)));
  for (const auto& [key, value] : attributes) {
    state.addAttribute(key, builder_.getI64IntegerAttr(value));
  }

  // What OpBuilder::createOrFold does for an operation whose class is known.
  mlir::Operation* op = mlir::Operation::create(state);
  llvm::SmallVector<Value, 1> folded;
  if (succeeded(builder_.tryFold(op, folded)) && !folded.empty()) {
    op->destroy();
    return folded.front();
  }
  return builder_.insert(op)->getResult(0);
}

Value Builder::constant(mlir::DenseElementsAttr value) {
  return builder_.create<ConstOp>(location_, value);
}

Value Builder::scalar(mlir::Type element, int64_t value) {
  const auto type = mlir::RankedTensorType::get({}, element);
  if (value == 0)
    return constant(to_attribute(type, std::vector<char>(size_of(dtype_of(element)))));
  if (const auto integer = llvm::dyn_cast<mlir::IntegerType>(element)) {
    const llvm::APInt bits(integer.getWidth(), value, /*isSigned=*/true);
    return constant(mlir::DenseElementsAttr::get(type, bits));
  }
  return cast(parameter(value), element);
}

Value Builder::parameters(DimList values) { return constant(builder_.getI64TensorAttr(values)); }

Value Builder::iota(mlir::Type element, DimList shape, int64_t dim) {
  const mlir::Type counter =
      integer_type(element.isInteger(64) || shape[dim] > INT32_MAX ? 64 : 32);
  const Value range =
      make<RangeOp>({scalar(counter, 0), scalar(counter, shape[dim]), scalar(counter, 1)});
  DimVector aligned(shape.size() - dim, 1);
  aligned.front() = shape[dim];
  return reshape(cast(range, element), aligned);
}

Value Builder::cast(Value x, mlir::Type element) {
  if (element_of(x) == element) return x;
  return make<CastOp>({x}, {{"dst_type", static_cast<int64_t>(dtype_of(element))}});
}

Value Builder::slice(Value x, Value offsets, DimList sizes) {
  // GE's Slice takes no booleans.
  const Value bytes = element_of(x).isInteger(1) ? cast(x, integer_type(8)) : x;
  return cast(make<SliceOp>({bytes, offsets, parameters(sizes)}), element_of(x));
}

Value Builder::concat(llvm::ArrayRef<Value> parts, int64_t dim) {
  llvm::SmallVector<Value> operands(parts);
  operands.push_back(parameter(dim));
  return make<ConcatV2Op>(operands, {{"N", std::ssize(parts)}});
}

Value Builder::reorder(Value x, DimList sizes, DimList from, DimList to, DimList shape) {
  DimVector held;
  DimVector held_sizes;
  for (const int64_t dim : from) {
    if (sizes[dim] == 1) continue;
    held.push_back(dim);
    held_sizes.push_back(sizes[dim]);
  }
  DimVector order;
  for (const int64_t dim : to) {
    if (sizes[dim] != 1) order.push_back(llvm::find(held, dim) - held.begin());
  }
  return reshape(llvm::is_sorted(order) ? x : transpose(reshape(x, held_sizes), order), shape);
}

Value Builder::without_unsigned(Value x) {
  const mlir::Type element = element_of(x);
  const bool lacking = element.isUnsignedInteger(32) || element.isUnsignedInteger(64);
  return lacking ? cast(x, integer_type(64)) : x;
}

}  // namespace jumar::mair
