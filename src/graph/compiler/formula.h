// Values of a body as formulas, such as "select(GT(0,1),0,1)", by which the lowerings recognise
// what a body computes. Two values with one formula are equal.
#pragma once

#include <mlir/IR/Region.h>

#include <string>

namespace jumar::mair {

using Renaming = llvm::function_ref<std::string(unsigned argument)>;

/// The formula of `value`, in which `rename` spells the body's arguments.
std::string describe(mlir::Region& body, mlir::Value value, Renaming rename);

/// The same, with the arguments spelled by their numbers.
std::string describe(mlir::Region& body, mlir::Value value);

/// The formula of the body's last result, such as "subtract(0,1)".
std::string describe_result(mlir::Region& body);

}  // namespace jumar::mair
