// The conversion from `stablehlo` to `mair`. Each operation has a function `lower`, which takes the
// operands in their lowered form, and throws Error to refuse.
#pragma once

#include <mlir/IR/IRMapping.h>

#include "graph/compiler/builder.h"
#include "graph/compiler/stablehlo.h"

namespace jumar::mair {

namespace hlo = stablehlo;

/// A builder that can also lower the regions of an operation, as often as it is asked to.
class Lowering : public Builder {
 public:
  using Builder::Builder;

  /// The results of the region on arguments of the types that it declares.
  Values call(mlir::Region& region, Operands arguments) {
    return lower_block(region.front(), arguments, /*in_body=*/false);
  }

  /// The results of a function of scalars, such as the body of a reduction, at each element of the
  /// arguments. They have the shape of the last argument, and must have these element types.
  Values apply(mlir::Region& body, Operands arguments, mlir::TypeRange elements);

  /// What a value of the program became. In a body, that is as of the latest `apply`.
  Value lowered(Value value) const { return values_.lookup(value); }

  /// Whether an operation was refused, with a diagnostic.
  bool failed() const { return failed_; }

 private:
  Values lower_block(mlir::Block& block, Operands arguments, bool in_body);
  Values lower_op(mlir::Operation* op, bool in_body);

  mlir::IRMapping values_;
  int64_t lowered_ = 0;
  bool failed_ = false;
};

// lower_elementwise.cpp

bool is_elementwise(llvm::StringRef name);
Value lower_elementwise(Builder& b, llvm::StringRef name, Operands in);
Value lower(Builder& b, hlo::BitcastConvertOp op, Operands in);
Value lower(Builder& b, hlo::ClampOp op, Operands in);
Value lower(Builder& b, hlo::CompareOp op, Operands in);
Value lower(Builder& b, hlo::ConvertOp op, Operands in);
Value lower(Builder& b, hlo::ReducePrecisionOp op, Operands in);
Value lower(Builder& b, hlo::SelectOp op, Operands in);

/// Signed integers in the order of `x`. For floats that is the total order, from -NaN to +NaN.
Value ordered_integers(Builder& b, Value x);

// lower_complex.cpp

/// `lower_elementwise` for complex operands.
Value lower_complex(Builder& b, llvm::StringRef name, Operands in);

// lower_special.cpp

Value fused_multiply_add(Builder& b, Operands in);
Value log_gamma(Builder& b, Operands in);
Value digamma(Builder& b, Operands in);
Value polygamma(Builder& b, Operands in);
Value inverse_erf(Builder& b, Operands in);

// lower_gather.cpp and lower_scatter.cpp

Value lower(Builder& b, hlo::GatherOp op, Operands in);
Value lower(Builder& b, hlo::DynamicSliceOp op, Operands in);
Value lower(Lowering& b, hlo::ScatterOp op, Operands in);
Value lower(Builder& b, hlo::DynamicUpdateSliceOp op, Operands in);

/// Sums the rows of `updates` into a table of `rows` rows, leaving out those whose id is `rows`.
Value sum_rows(Builder& b, Value updates, Value ids, int64_t rows);

// lower_reduce.cpp

Values lower(Lowering& b, hlo::ReduceOp op, Operands in);

/// What follows "Reduce" in the name of the GE operator that reduces with this body, such as "Sum".
/// Empty if there is none.
llvm::StringRef reduction_of(mlir::Region& body);

/// An associative way to combine two lists of tensors into one, element by element.
struct Reducer {
  std::function<Values(Operands left, Operands right)> combine;
  llvm::StringRef reduction;  ///< As from `reduction_of`.
};

Reducer reducer_of(Lowering& b, mlir::Region& body);
/// Reduces dimensions that are not empty.
Values reduce(Builder& b, const Reducer& reducer, Operands inputs, DimList dims);
/// Brings in the initial values, unless they are known to change nothing.
Values starting_from(const Reducer& reducer, Operands initial, Operands reduced);

// lower_sort.cpp

Values lower(Lowering& b, hlo::SortOp op, Operands in);
Values lower_top_k(Builder& b, Value x, int64_t k);

// lower_product.cpp

Value lower(Builder& b, hlo::DotGeneralOp op, Operands in);

/// [batch, m, k] times [batch, k, n], or times the transpose of [batch, n, k].
Value multiply(Builder& b, Value lhs, Value rhs, bool transposed);
/// The type in which a product is computed: that of its result, unless the operands are wider.
mlir::Type product_type(mlir::Operation* op);

// lower_window.cpp

Value lower(Builder& b, hlo::ConvolutionOp op, Operands in);
Values lower(Lowering& b, hlo::ReduceWindowOp op, Operands in);
Value lower(Lowering& b, hlo::SelectAndScatterOp op, Operands in);

}  // namespace jumar::mair
