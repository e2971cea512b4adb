#include "graph/compiler/lower_indexing.h"

namespace jumar::mair {
namespace {

using llvm::SmallVector;

int64_t product(DimList dims) { return mlir::ShapedType::getNumElements(dims); }

DimVector all_dims(DimList shape) { return llvm::to_vector(llvm::seq(std::ssize(shape))); }

DimVector pick(DimList values, DimList positions) {
  DimVector picked;
  for (const int64_t position : positions) picked.push_back(values[position]);
  return picked;
}

DimVector joined(DimList first, DimList second) {
  return llvm::to_vector(llvm::concat<const int64_t>(first, second));
}

/// The dimensions of `shape` that are not in `dims`.
DimVector other_dims(DimList shape, DimList dims) {
  DimVector others = all_dims(shape);
  llvm::erase_if(others, [&](int64_t dim) { return llvm::is_contained(dims, dim); });
  return others;
}

//--------------------------------------------------------------------------------------------------
// Indices

/// GE indexes with i32 or i64: the narrower one that holds every index, and `largest` too.
mlir::Type index_type(Builder& b, Value indices, int64_t largest) {
  const mlir::Type given = element_of(indices);
  const bool wide = given.isInteger(64) || given.isUnsignedInteger(32) || largest > INT32_MAX;
  return b.integer_type(wide ? 64 : 32);
}

/// Converts indices so that one beyond the end stays beyond the end.
Value to_index(Builder& b, Value indices, mlir::Type type) {
  const Value converted = b.cast(indices, type);
  if (!element_of(indices).isUnsignedInteger(64)) return converted;
  const Value wrapped = b.make<LessOp>({converted, b.scalar(type, 0)});
  return b.make<SelectV2Op>({wrapped, b.scalar(type, INT64_MAX), converted});
}

/// StableHLO moves a slice back inside its operand, where a GE operator would fault.
Value clamp_start(Builder& b, Value start, mlir::Type type, int64_t last) {
  if (last == 0) return b.scalar(type, 0);
  if (const std::optional<int64_t> known = uniform_integer(start)) {
    return b.scalar(type, std::clamp<int64_t>(*known, 0, last));
  }
  const Value above = b.make<MaximumOp>({to_index(b, start, type), b.scalar(type, 0)});
  return b.make<MinimumOp>({above, b.scalar(type, last)});
}

/// Entry `n` of every index vector.
Value component(Builder& b, Value indices, int64_t vector_dim, size_t n) {
  DimVector shape(shape_of(indices));
  if (vector_dim == std::ssize(shape)) return indices;
  DimVector offsets(shape.size(), 0);
  offsets[vector_dim] = static_cast<int64_t>(n);
  shape[vector_dim] = 1;
  const Value column = b.slice(indices, b.parameters(offsets), shape);
  shape.erase(shape.begin() + vector_dim);
  return b.reshape(column, shape);
}

/// Where a dimension of the index tensor is once the index vector's dimension is gone.
int64_t batch_position(int64_t dim, int64_t vector_dim) { return dim < vector_dim ? dim : dim - 1; }

// Where windows are spelled out, there is an index for each point of a grid: the batch's dimensions
// and then the windows'. `grid_dims` says which dimensions of the slices those are.

/// A value of the batch's shape, in a form that broadcasts to the grid.
Value in_grid(Builder& b, Value per_batch, DimList grid) {
  DimVector shape(shape_of(per_batch));
  shape.resize(grid.size(), 1);
  return b.reshape(per_batch, shape);
}

/// start, start + 1, ... along the window, which is one dimension of the slices or none.
Value across_window(Builder& b, Value start, DimList window, DimList grid, DimList grid_dims) {
  if (window.empty()) return start;
  const int64_t position = llvm::find(grid_dims, window.front()) - grid_dims.begin();
  return b.make<AddOp>({start, b.iota(element_of(start), grid, position)});
}

//--------------------------------------------------------------------------------------------------
// Gather

/// How a gather treats one dimension of its operand.
struct Axis {
  enum Kind : uint8_t {
    kFixed,     ///< Every slice starts at `offset`.
    kMoving,    ///< Each slice starts at its element of `start`.
    kBatching,  ///< Each slice starts at its own position along dimension `batch` of the batch.
  };

  Kind kind = kFixed;
  int64_t slice_size = 1;
  DimVector window;  ///< The dimension of the result that it becomes; none if it is collapsed.
  int64_t offset = 0;
  Value start;
  int64_t batch = 0;
};

/// A gather whose starts are in range, and whose operand is cut to size along the fixed axes.
struct Gather {
  Value operand;
  SmallVector<Axis, 0> axes;
  mlir::Type index_type;
  DimList result_shape;
  DimVector batch_dims;  ///< The dimensions of the result that run over the index vectors.

  DimVector batch_shape() const { return pick(result_shape, batch_dims); }

  DimVector axes_of(Axis::Kind kind) const {
    DimVector found;
    for (const int64_t n : llvm::seq(std::ssize(axes))) {
      if (axes[n].kind == kind) found.push_back(n);
    }
    return found;
  }
};

/// The elements of the result, with its dimensions in the order `dims`.
struct Gathered {
  Value value;
  DimVector dims;
};

SmallVector<Axis, 0> classify_axes(Builder& b, stablehlo::GatherOp op, Value indices,
                                   mlir::Type type) {
  const stablehlo::GatherDimsAttr numbers = op.getDimensionNumbers();
  const DimList shape = shape_of(op.getOperand());
  SmallVector<Axis, 0> axes(shape.size());

  const DimVector dropped =
      joined(numbers.getCollapsedSliceDims(), numbers.getOperandBatchingDims());
  for (const auto [dim, result_dim] :
       llvm::zip(other_dims(shape, dropped), numbers.getOffsetDims())) {
    axes[dim].slice_size = op.getSliceSizes()[dim];
    axes[dim].window = {result_dim};
  }
  for (const auto [dim, paired] :
       llvm::zip(numbers.getOperandBatchingDims(), numbers.getStartIndicesBatchingDims())) {
    if (shape[dim] == 1) continue;
    axes[dim].kind = Axis::kBatching;
    axes[dim].batch = batch_position(paired, numbers.getIndexVectorDim());
  }
  for (const auto [n, dim] : llvm::enumerate(numbers.getStartIndexMap())) {
    Axis& axis = axes[dim];
    axis.start = clamp_start(b, component(b, indices, numbers.getIndexVectorDim(), n), type,
                             shape[dim] - axis.slice_size);
    const std::optional<int64_t> offset = uniform_integer(axis.start);
    axis.kind = offset ? Axis::kFixed : Axis::kMoving;
    axis.offset = offset.value_or(0);
  }
  return axes;
}

Gather normalize(Builder& b, stablehlo::GatherOp op, Value operand, Value indices) {
  const DimList shape = shape_of(operand);
  Gather g;
  g.index_type = index_type(b, indices, shape.empty() ? 0 : *llvm::max_element(shape));
  g.result_shape = shape_of(op.getResult());
  g.batch_dims = other_dims(g.result_shape, op.getDimensionNumbers().getOffsetDims());

  DimVector offsets;
  DimVector sizes;
  DimVector kept_sizes;
  for (const auto [size, axis] : llvm::zip(shape, classify_axes(b, op, indices, g.index_type))) {
    offsets.push_back(axis.offset);
    sizes.push_back(axis.kind == Axis::kFixed ? axis.slice_size : size);
    if (axis.kind == Axis::kFixed && axis.window.empty()) continue;
    kept_sizes.push_back(sizes.back());
    g.axes.push_back(axis);
  }
  g.operand = b.reshape(b.slice(operand, b.parameters(offsets), sizes), kept_sizes);
  return g;
}

/// Every index vector selects the same slice.
Gathered by_broadcast(Builder& b, const Gather& g) {
  DimVector one_slice(g.result_shape);
  for (const int64_t dim : g.batch_dims) one_slice[dim] = 1;
  return {b.broadcast(b.reshape(g.operand, one_slice), g.result_shape), all_dims(g.result_shape)};
}

/// One axis moves and each slice is one element, as in take_along_axis.
Gathered by_gather_elements(Builder& b, const Gather& g, int64_t moving) {
  DimVector unpaired = g.batch_dims;
  for (const int64_t n : g.axes_of(Axis::kBatching)) {
    llvm::erase(unpaired, g.batch_dims[g.axes[n].batch]);
  }
  DimVector dims;
  DimVector shape;
  for (const Axis& axis : g.axes) {
    DimVector along;
    if (axis.kind == Axis::kMoving) along = unpaired;
    if (axis.kind == Axis::kBatching) along = {g.batch_dims[axis.batch]};
    dims.append(along);
    shape.push_back(product(pick(g.result_shape, along)));
  }
  const Value index = b.reorder(g.axes[moving].start, g.result_shape, g.batch_dims, dims, shape);
  return {b.make<GatherElementsOp>({g.operand, index}, {{"dim", moving}}), dims};
}

/// One axis moves, and the first `shared` dimensions of the operand and of the batch are paired.
Gathered by_gather_v2(Builder& b, const Gather& g, int64_t moving, int64_t shared) {
  const Axis& axis = g.axes[moving];
  Value indices = axis.start;
  if (axis.slice_size > 1) {
    DimVector column = g.batch_shape();
    column.push_back(1);
    indices = b.make<AddOp>({b.reshape(indices, column), b.iota(g.index_type, axis.slice_size, 0)});
  }
  SmallVector<Value> operands = {g.operand, indices, b.parameter(moving)};
  if (shared > 0) operands.push_back(b.parameter(shared));

  DimVector dims(DimList(g.batch_dims).take_front(shared));
  for (const int64_t n : llvm::seq(std::ssize(g.axes))) {
    if (n == moving) llvm::append_range(dims, DimList(g.batch_dims).drop_front(shared));
    dims.append(g.axes[n].window);
  }
  return {b.make<GatherV2Op>(operands), dims};
}

/// The general case: spells out the coordinates along every axis that is not fixed.
Gathered by_gather_nd(Builder& b, const Gather& g) {
  const DimVector fixed = g.axes_of(Axis::kFixed);
  DimVector order = other_dims(shape_of(g.operand), fixed);

  DimVector dims = g.batch_dims;
  for (const int64_t n : order) dims.append(g.axes[n].window);
  const DimVector grid = pick(g.result_shape, dims);

  SmallVector<Value> columns;
  for (const int64_t n : order) {
    const Axis& axis = g.axes[n];
    const Value start = axis.kind == Axis::kBatching ? b.iota(g.index_type, grid, axis.batch)
                                                     : in_grid(b, axis.start, grid);
    const Value coordinate = across_window(b, start, axis.window, grid, dims);
    columns.push_back(b.reshape(b.broadcast(coordinate, grid), {product(grid), 1}));
  }

  order.append(fixed);
  for (const int64_t n : fixed) dims.append(g.axes[n].window);
  return {b.make<GatherNdOp>({b.transpose(g.operand, order), b.concat(columns, 1)}), dims};
}

Gathered by_best_route(Builder& b, const Gather& g) {
  const DimVector moving = g.axes_of(Axis::kMoving);
  const DimVector batching = g.axes_of(Axis::kBatching);
  if (moving.empty() && batching.empty()) return by_broadcast(b, g);
  if (moving.size() != 1) return by_gather_nd(b, g);

  const bool elements = llvm::all_of(g.axes, [](const Axis& a) { return a.slice_size == 1; });
  if (elements && !batching.empty()) return by_gather_elements(b, g, moving.front());

  const bool batching_leads = llvm::all_of(
      batching, [&](int64_t n) { return n < std::ssize(batching) && g.axes[n].batch == n; });
  if (batching_leads) return by_gather_v2(b, g, moving.front(), std::ssize(batching));
  return by_gather_nd(b, g);
}

//--------------------------------------------------------------------------------------------------
// Scatter

/// Sums the rows of `updates` into a table of `rows` rows, leaving out those whose id is `rows`.
Value sum_rows(Builder& b, Value updates, Value ids, int64_t rows) {
  const mlir::Type element = element_of(updates);
  Value table;
  if (element.isF32() || element.isF16() || element.isBF16()) {
    table = b.make<EmbeddingDenseGradOp>({updates, ids},
                                         {{"num_weights", rows + 1}, {"padding_idx", rows}});
  } else {
    const Value numbers = element.isInteger(1) ? b.cast(updates, b.integer_type(32)) : updates;
    table = b.make<UnsortedSegmentSumOp>({numbers, ids, b.parameter(rows + 1)});
  }
  return b.cast(b.slice(table, b.parameters({0, 0}), {rows, shape_of(updates)[1]}), element);
}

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
    inside = b.make<LogicalAndOp>({inside, b.make<GreaterEqualOp>({starts[dim], zero})});
    inside = b.make<LogicalAndOp>({inside, b.make<LessEqualOp>({starts[dim], last})});
  }
  Value ids = zero;
  for (const int64_t dim : table.row_dims) {
    ids = b.make<AddOp>({b.make<MulOp>({ids, b.scalar(type, shape[dim])}),
                         across_window(b, starts[dim], table.windows[dim], grid, table.grid_dims)});
  }
  return b.broadcast(b.make<SelectV2Op>({inside, ids, b.scalar(type, rows)}), grid);
}

}  // namespace

Value lower_gather(Builder& b, stablehlo::GatherOp op, Value operand, Value indices) {
  const DimList shape = shape_of(op.getResult());
  // A collapsed dimension of size 0 is legal, although there is then nothing to read.
  if (product(shape) == 0 || product(shape_of(operand)) == 0) {
    return b.zeros(element_of(operand), shape);
  }
  const Gathered gathered = by_best_route(b, normalize(b, op, operand, indices));
  return b.reorder(gathered.value, shape, gathered.dims, all_dims(shape), shape);
}

Value lower_dynamic_slice(Builder& b, Value operand, mlir::ValueRange starts, DimList sizes) {
  if (starts.empty()) return operand;
  const DimList shape = shape_of(operand);
  const mlir::Type type = index_type(b, starts.front(), *llvm::max_element(shape));
  SmallVector<Value> offsets;
  for (const auto [start, whole, size] : llvm::zip(starts, shape, sizes)) {
    offsets.push_back(b.reshape(clamp_start(b, start, type, whole - size), 1));
  }
  return b.slice(operand, b.concat(offsets, 0), sizes);
}

Value lower_scatter_sum(Builder& b, stablehlo::ScatterOp op, Value indices, Value updates) {
  const DimList shape = shape_of(op.getInput());
  const DimList update_shape = shape_of(updates);
  if (product(update_shape) == 0 || product(shape) == 0) return b.zeros(element_of(updates), shape);

  const Table table = as_table(op);
  const int64_t count = product(pick(update_shape, table.grid_dims));
  const Value rows = b.reorder(updates, update_shape, all_dims(update_shape),
                               joined(table.grid_dims, other_dims(update_shape, table.grid_dims)),
                               {count, product(pick(shape, table.column_dims))});
  const Value ids = b.reshape(row_ids(b, op, table, indices), count);
  const Value sums = sum_rows(b, rows, ids, product(pick(shape, table.row_dims)));
  return b.reorder(sums, shape, joined(table.row_dims, table.column_dims), all_dims(shape), shape);
}

}  // namespace jumar::mair
