// Sorts. GE sorts by value alone, so a comparator is read as a list of keys.
#include <fmt/format.h>

#include "graph/compiler/formula.h"
#include "graph/compiler/lowering.h"

namespace jumar::mair {
namespace {

/// A comparison of one function of an element with the same function of the other element.
struct Key {
  Value value;
  std::string formula;
  hlo::Direction direction;
  bool total;
};

std::optional<Key> as_key(mlir::Region& comparator, Value value) {
  auto compare = value.getDefiningOp<hlo::CompareOp>();
  if (!compare) return std::nullopt;
  // The arguments come in pairs: of the first element, and of the second.
  const auto formula = [&](Value side, unsigned element) {
    const auto rename = [&](unsigned n) {
      return n % 2 == element ? std::to_string(n / 2) : fmt::format("other{}", element);
    };
    return describe(comparator, side, rename);
  };
  Key key{compare.getLhs(), formula(compare.getLhs(), 0), compare.getComparisonDirection(),
          compare.getCompareType() == hlo::Ordering::TOTALORDER};
  if (key.formula == formula(compare.getRhs(), 1)) return key;
  key.formula = formula(compare.getLhs(), 1);
  if (key.formula != formula(compare.getRhs(), 0)) return std::nullopt;
  if (key.direction == hlo::Direction::LT || key.direction == hlo::Direction::GT) {
    key.direction = key.direction == hlo::Direction::LT ? hlo::Direction::GT : hlo::Direction::LT;
  }
  return key;
}

/// The operands of `value` if it is the result of the operation `name`.
mlir::ValueRange operands_of(Value value, llvm::StringRef name) {
  mlir::Operation* op = value.getDefiningOp();
  return op != nullptr && op->getName().getStringRef() == name ? op->getOperands()
                                                               : mlir::ValueRange();
}

/// Reads `k < k' or (k == k' and ...)`, with the most significant key first.
std::vector<Key> keys_of(mlir::Region& comparator) {
  const auto check = [](bool holds) {
    require(holds, "is supported only with a comparator that orders by one or more keys");
  };
  std::vector<Key> keys;
  Value rest = comparator.front().back().getOperand(0);
  while (true) {
    const mlir::ValueRange either = operands_of(rest, "stablehlo.or");
    const std::optional<Key> key = as_key(comparator, either.empty() ? rest : either[0]);
    check(key && (key->direction == hlo::Direction::LT || key->direction == hlo::Direction::GT));
    keys.push_back(key.value());
    if (either.empty()) return keys;
    const mlir::ValueRange both = operands_of(either[1], "stablehlo.and");
    const std::optional<Key> tie = both.empty() ? std::nullopt : as_key(comparator, both[0]);
    check(tie && tie->direction == hlo::Direction::EQ && tie->formula == keys.back().formula);
    rest = both[1];
  }
}

}  // namespace

Values lower(Lowering& b, hlo::SortOp op, Operands in) {
  const DimList shape = shape_of(in[0]);
  const int64_t dim =
      normalize_axis(static_cast<int64_t>(op.getDimension()), static_cast<int>(shape.size()));
  Values pairs;
  for (const Value x : in) pairs.append({x, x});
  b.apply(op.getComparator(), pairs, b.integer_type(1));

  // Stable sorts, from the last key to the first. As integers, the keys have no NaN to differ on.
  const std::vector<Key> keys = keys_of(op.getComparator());
  Value order;
  for (const Key& key : llvm::reverse(keys)) {
    Value x = b.lowered(key.value);
    if (is_float(x) && !key.total) x = b.add(x, b.like(x, 0));  // -0.0 becomes 0.0.
    x = b.broadcast(ordered_integers(b, x), shape);
    if (key.direction == hlo::Direction::GT) x = b.make("Invert", {x});
    const Value step = b.make_all("Sort", order ? b.take_along(x, order, dim) : x,
                                  {{"axis", dim}, {"stable", 1}})[1];
    order = order ? b.take_along(order, step, dim) : step;
  }
  return llvm::map_to_vector(in, [&](Value x) { return b.take_along(x, order, dim); });
}

Values lower_top_k(Builder& b, Value x, int64_t k) {
  require(0 <= k && k <= INT32_MAX, "k is {}", k);
  const Value positions =
      b.make_all("TopKV2", {ordered_integers(b, x), b.scalar(b.integer_type(32), k)})[1];
  return {b.take_along(x, positions, std::ssize(shape_of(x)) - 1), positions};
}

}  // namespace jumar::mair
