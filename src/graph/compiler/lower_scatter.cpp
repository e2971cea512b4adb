// Scatter and dynamic_update_slice, as updates to the rows of a table.
#include "graph/compiler/formula.h"
#include "graph/compiler/indices.h"
#include "graph/compiler/lowering.h"

namespace jumar::mair {
namespace {

using llvm::SmallVector;

/// A scatter's operand seen as a table. The columns are the dimensions that every update covers.
struct Table {
  DimVector row_dims;
  DimVector column_dims;
  /// For each dimension of the operand, the dimension of the updates that runs along it, if any.
  SmallVector<DimVector, 0> windows;
  /// The dimensions of the updates that run over rows: the batch, and then the rows' windows.
  DimVector grid_dims;
};

Table as_table(stablehlo::ScatterOp op) {
  const stablehlo::ScatterDimsAttr numbers = op.getScatterDimensionNumbers();
  const DimList shape = shape_of(op.getInput());
  const DimList updates = shape_of(op.getUpdates());
  Table table;
  table.windows.resize(shape.size());
  table.grid_dims = other_dims(updates, numbers.getUpdateWindowDims());

  const DimVector dropped = joined(numbers.getInsertedWindowDims(), numbers.getInputBatchingDims());
  for (const auto [dim, window] :
       llvm::zip(other_dims(shape, dropped), numbers.getUpdateWindowDims())) {
    table.windows[dim] = {window};
    if (updates[window] == shape[dim]) {
      table.column_dims.push_back(dim);
    } else {
      table.grid_dims.push_back(window);
    }
  }
  table.row_dims = other_dims(shape, table.column_dims);
  return table;
}

/// The row of the table for each point of the grid. As in XLA, an update whose window is not wholly
/// inside the operand is dropped: its id is the number of rows.
Value row_ids(Builder& b, stablehlo::ScatterOp op, const Table& table, Value indices) {
  const stablehlo::ScatterDimsAttr numbers = op.getScatterDimensionNumbers();
  const int64_t vector_dim = numbers.getIndexVectorDim();
  const DimList shape = shape_of(op.getInput());
  const DimList updates = shape_of(op.getUpdates());
  const DimVector grid = pick(updates, table.grid_dims);
  const int64_t rows = product(pick(shape, table.row_dims));
  const mlir::Type type = index_type(b, indices, product(shape) + 1);
  const Value zero = b.scalar(type, 0);

  SmallVector<Value> starts(shape.size(), zero);
  for (const auto [dim, paired] :
       llvm::zip(numbers.getInputBatchingDims(), numbers.getScatterIndicesBatchingDims())) {
    starts[dim] = b.iota(type, grid, batch_position(paired, vector_dim));
  }
  Value inside = b.scalar(b.integer_type(1), 1);
  for (const auto [n, dim] : llvm::enumerate(numbers.getScatterDimsToOperandDims())) {
    starts[dim] = in_grid(b, to_index(b, component(b, indices, vector_dim, n), type), grid);
    const Value last = b.scalar(type, shape[dim] - product(pick(updates, table.windows[dim])));
    inside = b.make("LogicalAnd", {inside, b.make("GreaterEqual", {starts[dim], zero})});
    inside = b.make("LogicalAnd", {inside, b.make("LessEqual", {starts[dim], last})});
  }
  Value ids = zero;
  for (const int64_t dim : table.row_dims) {
    ids = b.make("Add", {b.make("Mul", {ids, b.scalar(type, shape[dim])}),
                         across_window(b, starts[dim], table.windows[dim], grid, table.grid_dims)});
  }
  return b.broadcast(b.make("SelectV2", {inside, ids, b.scalar(type, rows)}), grid);
}

/// Row `ids[n]` of `table` meets row n of `updates`, unless that id is the number of rows.
struct Update {
  Value table;
  Value ids;
  Value updates;

  int64_t rows() const { return shape_of(table)[0]; }
};

Value rows_at(Builder& b, Value table, Value ids) {
  return b.make("GatherV2", {table, ids, b.parameter(0)});
}

Value with_rows(Builder& b, Value table, Value ids, Value rows) {
  return b.make("TensorScatterUpdate", {table, b.reshape(ids, {shape_of(ids)[0], 1}), rows});
}

Value combined(Lowering& b, mlir::Region& body, Value old, Value update) {
  return b.apply(body, {old, update}, element_of(old)).front();
}

bool has_one_window(stablehlo::ScatterOp op) {
  const DimList updates = shape_of(op.getUpdates());
  const DimList window_dims = op.getScatterDimensionNumbers().getUpdateWindowDims();
  return product(pick(updates, other_dims(updates, window_dims))) == 1;
}

/// The updates are one window, which is wholly inside or wholly dropped. With no spare row to add,
/// a loop can then change its table in place.
Value one_window(Lowering& b, mlir::Region& body, const Update& u) {
  const Value last = b.like(u.ids, u.rows() - 1);
  const Value ids = b.make("Minimum", {u.ids, last});
  const Value inside = b.reshape(b.make("LessEqual", {u.ids, last}), {shape_of(ids)[0], 1});
  const Value old = rows_at(b, u.table, ids);
  return with_rows(b, u.table, ids, b.select(inside, combined(b, body, old, u.updates), old));
}

/// The table's own rows join the updates, so that no segment is empty.
Value by_segments(Builder& b, llvm::StringRef reduction, const Update& u) {
  const Value own = b.iota(element_of(u.ids), u.rows(), 0);
  return b.make(
      ("UnsortedSegment" + reduction).str(),
      {b.concat({u.table, u.updates}, 0), b.concat({own, u.ids}, 0), b.parameter(u.rows())});
}

/// One update after another, which is right for any body.
Value one_by_one(Lowering& b, mlir::Region& body, const Update& u) {
  const auto more = [&](Operands state) {
    return Values{b.make("Less", {state[0], b.parameter(shape_of(u.ids)[0])})};
  };
  const auto step = [&](Operands state) {
    const Value n = b.reshape(state[0], 1);
    const Value id = rows_at(b, u.ids, n);
    const Value row = combined(b, body, rows_at(b, state[1], id), rows_at(b, u.updates, n));
    return Values{b.add(state[0], b.parameter(1)), with_rows(b, state[1], id, row)};
  };
  return b.loop({b.parameter(0), u.table}, more, step)[1];
}

Value updated(Lowering& b, stablehlo::ScatterOp op, Update u) {
  mlir::Region& body = op.getBody();
  if (has_one_window(op)) return one_window(b, body, u);
  const int64_t rows = u.rows();
  u.table = b.concat({u.table, b.zeros(element_of(op), {1, shape_of(u.table)[1]})}, 0);
  const llvm::StringRef reduction = reduction_of(body);
  Value table;
  if (op.getUniqueIndices() == true || describe_result(body) == "1") {
    const Value old = rows_at(b, u.table, u.ids);
    table = with_rows(b, u.table, u.ids, combined(b, body, old, u.updates));
  } else if (reduction == "Max" || reduction == "Min" || reduction == "Prod") {
    table = by_segments(b, reduction, u);
  } else {
    table = one_by_one(b, body, u);
  }
  return b.narrow(table, 0, 0, rows);
}

}  // namespace

Value sum_rows(Builder& b, Value updates, Value ids, int64_t rows) {
  const mlir::Type element = element_of(updates);
  Value table;
  if (element.isF32() || element.isF16() || element.isBF16()) {
    table = b.make("EmbeddingDenseGrad", {updates, ids},
                   {{"num_weights", rows + 1}, {"padding_idx", rows}});
  } else {
    const Value numbers = element.isInteger(1) ? b.cast(updates, b.integer_type(32)) : updates;
    table = b.make("UnsortedSegmentSum", {numbers, ids, b.parameter(rows + 1)});
  }
  return b.cast(b.narrow(table, 0, 0, rows), element);
}

Value lower(Lowering& b, stablehlo::ScatterOp op, Operands in) {
  const DimList shape = shape_of(in[0]);
  const DimList updates = shape_of(in[2]);
  if (product(updates) == 0) return in[0];

  const Table table = as_table(op);
  const int64_t count = product(pick(updates, table.grid_dims));
  const int64_t rows = product(pick(shape, table.row_dims));
  const int64_t columns = product(pick(shape, table.column_dims));
  const DimVector layout = joined(table.row_dims, table.column_dims);
  const Value update_rows =
      b.reorder(in[2], updates, all_dims(updates),
                joined(table.grid_dims, other_dims(updates, table.grid_dims)), {count, columns});
  const Value ids = b.reshape(row_ids(b, op, table, in[1]), count);
  const auto from_table = [&](Value x) {
    return b.reorder(x, shape, layout, all_dims(shape), shape);
  };

  const llvm::StringRef reduction = reduction_of(op.getBody());
  const bool adds = reduction == "Sum" || reduction == "Any";
  const bool sums =
      adds || (!is_complex(in[0]) && describe_result(op.getBody()) == "subtract(0,1)");
  // A table of sums is as large as the operand, which one window of it is not worth.
  if (sums && (is_zero(in[0]) || !has_one_window(op))) {
    const Value sum = from_table(sum_rows(b, update_rows, ids, rows));
    const Value result = combined(b, op.getBody(), in[0], sum);
    return adds && is_zero(in[0]) ? sum : result;
  }
  const Value operand = b.reorder(in[0], shape, all_dims(shape), layout, {rows, columns});
  return from_table(updated(b, op, {operand, ids, update_rows}));
}

Value lower(Builder& b, stablehlo::DynamicUpdateSliceOp, Operands in) {
  const DimList shape = shape_of(in[0]);
  const DimList update = shape_of(in[1]);
  if (update == shape) return in[1];
  if (product(update) == 0) return in[0];
  // The columns are the last dimensions, as far as the update covers them, so nothing is
  // transposed.
  size_t split = shape.size();
  while (update[split - 1] == shape[split - 1]) --split;
  const int64_t rows = product(shape.take_front(split));
  const int64_t columns = product(shape.drop_front(split));
  const DimList grid = update.take_front(split);

  const mlir::Type type = index_type(b, in[2], rows);
  Value ids = b.scalar(type, 0);
  for (const int64_t dim : all_dims(grid)) {
    const Value start = clamp_start(b, in[2 + dim], type, shape[dim] - grid[dim]);
    const Value along = grid[dim] == 1 ? start : b.add(start, b.iota(type, grid, dim));
    ids = b.add(b.mul(ids, b.scalar(type, shape[dim])), along);
  }
  return b.reshape(with_rows(b, b.reshape(in[0], {rows, columns}),
                             b.reshape(b.broadcast(ids, grid), product(grid)),
                             b.reshape(in[1], {product(grid), columns})),
                   shape);
}

}  // namespace jumar::mair
