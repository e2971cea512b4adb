// Reductions. A body that GE has an operator for is recognised by its formula. Any other is applied
// to whole tensors, which halves them until one element is left.
#include <fmt/format.h>

#include "graph/compiler/formula.h"
#include "graph/compiler/lowering.h"

namespace jumar::mair {
namespace {

/// Halves the last of two dimensions, and keeps the order of the elements.
Values reduce_by_halving(Builder& b, const Reducer& reducer, Values rest) {
  const auto part = [&](int64_t start, int64_t count) {
    return llvm::map_to_vector(rest, [&](Value x) { return b.narrow(x, 1, start, count, 2); });
  };
  Values tail;
  for (int64_t n = shape_of(rest[0])[1]; n > 1; n /= 2) {
    if (n % 2 == 1) tail = tail.empty() ? part(n - 1, 1) : reducer.combine(part(n - 1, 1), tail);
    rest = reducer.combine(part(0, n / 2), part(1, n / 2));
  }
  return tail.empty() ? rest : reducer.combine(rest, tail);
}

bool is_identity(llvm::StringRef reduction, Value initial) {
  if (reduction == "Sum" || reduction == "Any") return is_zero(initial);
  if (reduction == "Prod" || reduction == "All") {
    return uniform_integer(initial) == 1 || uniform_real(initial) == 1;
  }
  const double infinity = std::numeric_limits<double>::infinity();
  return !reduction.empty() && uniform_real(initial) == (reduction == "Max" ? -infinity : infinity);
}

/// "Max" or "Min" if this is how JAX writes argmax or argmin: the first of the extremes, or of the
/// NaNs.
llvm::StringRef position_sought(hlo::ReduceOp op) {
  mlir::Region& body = op.getBody();
  if (op.getNumResults() != 2 || op.getDimensions().size() != 1 ||
      body.front().back().getNumOperands() != 2) {
    return {};
  }
  auto iota = op.getValues()[1].getDefiningOp<hlo::IotaOp>();
  if (!iota || iota.getIotaDimensionAttr().getInt() != op.getDimensions().front() ||
      !(element_of(iota).isInteger(32) || element_of(iota).isInteger(64))) {
    return {};
  }
  for (const auto& [direction, extreme] : {std::pair{"GT", "Max"}, {"LT", "Min"}}) {
    const std::string wins = fmt::format("or({}(0,2),NE(0,0))", direction);
    if (describe(body, body.front().back().getOperand(0)) == fmt::format("select({},0,2)", wins) &&
        describe_result(body) == fmt::format("select(or({},and(EQ(0,2),LT(1,3))),1,3)", wins)) {
      return extreme;
    }
  }
  return {};
}

/// The extreme along `dim`, and its position.
Values find_extreme(Builder& b, llvm::StringRef extreme, Operands in, int64_t dim) {
  const DType dtype = shape_of(in[0])[dim] > INT32_MAX ? DType::int64 : DType::int32;
  const Value position = b.make(extreme == "Max" ? "ArgMaxV2" : "ArgMin", {in[0], b.parameter(dim)},
                                {{"dtype", static_cast<int64_t>(dtype)}});
  DimVector kept(shape_of(in[0]));
  kept[dim] = 1;
  return {b.reshape(b.take_along(in[0], b.reshape(position, kept), dim), shape_of(position)),
          b.cast(position, element_of(in[1]))};
}

}  // namespace

llvm::StringRef reduction_of(mlir::Region& body) {
  // The operation, and its reduction of numbers and of booleans.
  constexpr std::array<const char*, 3> kReductions[] = {
      {"add", "Sum", "Any"},     {"multiply", "Prod", "All"}, {"maximum", "Max", "Any"},
      {"minimum", "Min", "All"}, {"or", "", "Any"},           {"and", "", "All"}};
  if (body.getNumArguments() != 2 || is_complex(body.getArgument(0))) return {};
  const std::string formula = describe_result(body);
  for (const auto& [name, of_numbers, of_booleans] : kReductions) {
    if (formula == fmt::format("{}(0,1)", name) || formula == fmt::format("{}(1,0)", name)) {
      return is_boolean(body.getArgument(0)) ? of_booleans : of_numbers;
    }
  }
  return {};
}

Reducer reducer_of(Lowering& b, mlir::Region& body) {
  const auto combine = [&b, &body](Operands left, Operands right) {
    Values arguments(left);
    arguments.append(right.begin(), right.end());
    return b.apply(body, arguments, llvm::map_to_vector(left, element_of));
  };
  return {combine, reduction_of(body)};
}

Values reduce(Builder& b, const Reducer& reducer, Operands inputs, DimList dims) {
  const DimList shape = shape_of(inputs[0]);
  DimVector axes(dims);
  llvm::erase_if(axes, [&](int64_t dim) { return shape[dim] == 1; });
  llvm::sort(axes);
  const DimVector kept = other_dims(shape, dims);
  Values results(inputs);
  if (!axes.empty() && !reducer.reduction.empty()) {
    results[0] = b.make(("Reduce" + reducer.reduction).str(), {inputs[0], b.parameters(axes)});
  } else if (!axes.empty()) {
    for (Value& x : results) {
      x = b.reorder(x, shape, all_dims(shape), joined(kept, axes),
                    {product(pick(shape, kept)), product(pick(shape, axes))});
    }
    results = reduce_by_halving(b, reducer, results);
  }
  for (Value& x : results) x = b.reshape(x, pick(shape, kept));
  return results;
}

Values starting_from(const Reducer& reducer, Operands initial, Operands reduced) {
  const Values combined = reducer.combine(initial, reduced);  // Which also checks the body.
  return is_identity(reducer.reduction, initial[0]) ? Values(reduced) : combined;
}

Values lower(Lowering& b, hlo::ReduceOp op, Operands in) {
  const Operands inputs = in.take_front(in.size() / 2);
  const Operands initial = in.drop_front(in.size() / 2);
  const DimList shape = shape_of(in[0]);
  const DimList dims = op.getDimensions();
  if (product(shape) == 0) {
    const DimVector kept = pick(shape, other_dims(shape, dims));
    return llvm::map_to_vector(initial, [&](Value x) { return b.broadcast(x, kept); });
  }
  const Reducer reducer = reducer_of(b, op.getBody());
  const llvm::StringRef extreme = position_sought(op);
  if (extreme.empty()) return starting_from(reducer, initial, reduce(b, reducer, inputs, dims));
  const Values found = find_extreme(b, extreme, inputs, dims.front());
  const bool neutral = is_identity(extreme, initial[0]) && is_zero(initial[1]);
  return neutral ? found : reducer.combine(initial, found);
}

}  // namespace jumar::mair
