// The `mair` dialect, and the bridge from its operations to the table in graph/operators.h.
#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpDefinition.h>
#include <mlir/Interfaces/InferTypeOpInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "graph/model.h"

namespace jumar::mair {

using mlir::Value;
using DimList = llvm::ArrayRef<int64_t>;
using DimVector = llvm::SmallVector<int64_t>;

inline DimList shape_of(Value value) {
  return llvm::cast<mlir::ShapedType>(value.getType()).getShape();
}
inline mlir::Type element_of(Value value) {
  return llvm::cast<mlir::ShapedType>(value.getType()).getElementType();
}

// Types and constants. The conversions from MLIR throw Error for what a graph cannot hold.

DType dtype_of(mlir::Type element);
graph::TensorType tensor_type_of(mlir::Type type);
graph::SharedTensor to_tensor(mlir::DenseElementsAttr value);
/// `bytes` is row-major, with a byte per boolean.
mlir::DenseElementsAttr to_attribute(mlir::ShapedType type, llvm::ArrayRef<char> bytes);

/// The elements of a constant of indices.
std::optional<DimVector> constant_integers(Value value);
/// The value of every element, if they are known to be one integer. Saturates at INT64_MAX.
std::optional<int64_t> uniform_integer(Value value);
bool is_zero(Value value);

// Operations

/// An operation as GE sees it.
struct Application {
  const graph::Operator& op;
  llvm::SmallVector<Value> inputs;
  graph::Attributes attributes;
};

graph::Attributes attributes_of(mlir::Operation* op);
Application as_application(mlir::OperationName name, mlir::ValueRange operands,
                           graph::Attributes attributes);
inline Application as_application(mlir::Operation* op) {
  return as_application(op->getName(), op->getOperands(), attributes_of(op));
}

/// Throws Error if the operator does not take these inputs.
mlir::RankedTensorType infer_type(const Application& application);

mlir::LogicalResult verify_operator(mlir::Operation* op);
mlir::OpFoldResult fold_constants(mlir::Operation* op);

// The traits of mair.td. mlir::Op constructs them, so their constructors cannot be private.
// NOLINTBEGIN(bugprone-crtp-constructor-accessibility)

template <class Op>
struct GeOperator : mlir::OpTrait::TraitBase<Op, GeOperator> {
  // The hook for regions runs last, when the operands and attributes are known to be there.
  static mlir::LogicalResult verifyRegionTrait(mlir::Operation* op) { return verify_operator(op); }
  static mlir::OpFoldResult foldTrait(mlir::Operation* op, llvm::ArrayRef<mlir::Attribute>) {
    return fold_constants(op);
  }
};

template <class Op>
struct Broadcasts : mlir::OpTrait::TraitBase<Op, Broadcasts> {};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace jumar::mair

#include "mair_dialect.h.inc"

#define GET_OP_CLASSES
#include "mair_ops.h.inc"
