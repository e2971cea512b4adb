// The `stablehlo` dialect, as far as stablehlo.td declares it.
#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpDefinition.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/InferTypeOpInterface.h>

#include "stablehlo_dialect.h.inc"
#include "stablehlo_enums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "stablehlo_attrs.h.inc"

#define GET_OP_CLASSES
#include "stablehlo_ops.h.inc"

namespace jumar::stablehlo {

/// The one operation that the body of a reduce or a scatter applies to its two arguments, or null
/// if the body is anything else.
mlir::Operation* combiner(mlir::Region& body);

}  // namespace jumar::stablehlo
