// Builds `mair` operations as if computing with arrays. Result types are inferred, and whatever
// would do nothing folds away at once, so a lowering need not treat such cases specially.
#pragma once

#include <mlir/IR/Builders.h>

#include "graph/compiler/mair.h"

namespace jumar::mair {

class Builder {
 public:
  Builder(mlir::OpBuilder& builder, mlir::Location location)
      : builder_(builder), location_(location) {}

  /// Throws Error if the operator does not take these operands.
  template <class Op>
  Value make(llvm::ArrayRef<Value> operands, const graph::Attributes& attributes = {}) {
    return make(Op::getOperationName(), operands, attributes);
  }
  Value make(llvm::StringRef name, llvm::ArrayRef<Value> operands,
             const graph::Attributes& attributes);

  mlir::Type integer_type(unsigned bits) { return builder_.getIntegerType(bits); }

  Value constant(mlir::DenseElementsAttr value);
  Value scalar(mlir::Type element, int64_t value);
  /// The i64 scalar or vector that an operator takes for an axis, a shape or a permutation.
  Value parameter(int64_t value) { return scalar(integer_type(64), value); }
  Value parameters(DimList values);
  Value zeros(mlir::Type element, DimList shape) { return broadcast(scalar(element, 0), shape); }

  /// 0, 1, 2, ... along `dim` of `shape`, in a form that broadcasts to that shape.
  Value iota(mlir::Type element, DimList shape, int64_t dim);

  Value cast(Value x, mlir::Type element);
  Value reshape(Value x, DimList shape) { return make<ReshapeOp>({x, parameters(shape)}); }
  Value broadcast(Value x, DimList shape) { return make<BroadcastToOp>({x, parameters(shape)}); }
  Value transpose(Value x, DimList order) { return make<TransposeOp>({x, parameters(order)}); }
  Value slice(Value x, Value offsets, DimList sizes);
  Value concat(llvm::ArrayRef<Value> parts, int64_t dim);

  /// Reorders dimensions that are known by number. `x` holds the dimensions `from`, in that order
  /// and merged or split in any way; the result holds them in the order `to`, and has `shape`.
  /// `sizes[n]` is the size of dimension n, and those of size 1 need not be listed.
  Value reorder(Value x, DimList sizes, DimList from, DimList to, DimList shape);

  /// A binary arithmetic operator. GE has none for ui32 or ui64, which go through i64.
  template <class Op>
  Value arithmetic(Value x, Value y) {
    return cast(make<Op>({without_unsigned(x), without_unsigned(y)}), element_of(x));
  }

 private:
  Value without_unsigned(Value x);

  mlir::OpBuilder& builder_;
  mlir::Location location_;
};

}  // namespace jumar::mair
