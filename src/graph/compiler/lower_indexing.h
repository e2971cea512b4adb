// Gather, dynamic_slice and scatter in terms of GE operators; docs/graphs.md explains the routes.
// The values are the operation's operands, already lowered.
#pragma once

#include "graph/compiler/builder.h"
#include "graph/compiler/stablehlo.h"

namespace jumar::mair {

Value lower_gather(Builder& b, stablehlo::GatherOp op, Value operand, Value indices);

Value lower_dynamic_slice(Builder& b, Value operand, mlir::ValueRange starts, DimList sizes);

/// The sum of a scatter's updates, each at its place in a tensor of zeros.
Value lower_scatter_sum(Builder& b, stablehlo::ScatterOp op, Value indices, Value updates);

}  // namespace jumar::mair
