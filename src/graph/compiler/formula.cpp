#include "graph/compiler/formula.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "graph/compiler/lowering.h"

namespace jumar::mair {
namespace {

/// A long formula is cut short in a way that makes it equal to no other.
class Formula {
 public:
  Formula(mlir::Region& body, Renaming rename) : body_(body), rename_(rename) {}

  std::string of(Value value) {
    constexpr int kMaxTerms = 256;
    auto constant = value.getDefiningOp<hlo::ConstantOp>();
    if (constant) return fmt::format("{}", constant.getValue().getAsOpaquePointer());
    if (value.getParentRegion() != &body_ || ++terms_ > kMaxTerms) {
      return fmt::format("{}", value.getAsOpaquePointer());
    }
    mlir::Operation* op = value.getDefiningOp();
    if (op == nullptr) return rename_(llvm::cast<mlir::BlockArgument>(value).getArgNumber());
    std::vector<std::string> operands;
    for (const Value operand : op->getOperands()) operands.push_back(of(operand));
    return fmt::format("{}({})", name_of(op), fmt::join(operands, ","));
  }

 private:
  static std::string name_of(mlir::Operation* op) {
    if (auto compare = llvm::dyn_cast<hlo::CompareOp>(op)) {
      const bool total = compare.getCompareType() == hlo::Ordering::TOTALORDER;
      return stringifyDirection(compare.getComparisonDirection()).str() + (total ? "!" : "");
    }
    std::string name = op->getName().stripDialect().str();
    if (llvm::isa<hlo::SelectOp>(op) || is_elementwise(op->getName().getStringRef())) return name;
    return fmt::format("{}{}{}", name, op->getAttrDictionary().getAsOpaquePointer(),
                       op->getResult(0).getType().getAsOpaquePointer());
  }

  mlir::Region& body_;
  Renaming rename_;
  int terms_ = 0;
};

}  // namespace

std::string describe(mlir::Region& body, Value value, Renaming rename) {
  return Formula(body, rename).of(value);
}

std::string describe(mlir::Region& body, Value value) {
  return describe(body, value, [](unsigned argument) { return std::to_string(argument); });
}

std::string describe_result(mlir::Region& body) {
  const mlir::ValueRange results = body.front().back().getOperands();
  return results.empty() ? "" : describe(body, results.back());
}

}  // namespace jumar::mair
