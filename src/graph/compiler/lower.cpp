// The conversion from `stablehlo` to `mair`: one function per operation.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/Transforms/DialectConversion.h>

#include "core/error.h"
#include "graph/compiler/lower_indexing.h"
#include "graph/compiler/passes.h"

namespace jumar::mair {
namespace {

namespace hlo = stablehlo;
using Operands = llvm::ArrayRef<Value>;

bool is_boolean(Value x) { return element_of(x).isInteger(1); }
bool is_float(Value x) { return llvm::isa<mlir::FloatType>(element_of(x)); }
bool is_u64(Value x) { return element_of(x).isUnsignedInteger(64); }

void require_boolean(Value x) { require(is_boolean(x), "is supported for i1 only"); }

//--------------------------------------------------------------------------------------------------
// Element by element

Value add(Builder& b, Value x, Value y) {
  return is_boolean(x) ? b.make<LogicalOrOp>({x, y}) : b.arithmetic<AddOp>(x, y);
}

Value maximum(Builder& b, Value x, Value y) {
  if (is_u64(x)) return b.make<SelectV2Op>({b.make<LessOp>({x, y}), y, x});
  return is_boolean(x) ? b.make<LogicalOrOp>({x, y}) : b.arithmetic<MaximumOp>(x, y);
}

Value minimum(Builder& b, Value x, Value y) {
  if (is_u64(x)) return b.make<SelectV2Op>({b.make<LessOp>({x, y}), x, y});
  return is_boolean(x) ? b.make<LogicalAndOp>({x, y}) : b.arithmetic<MinimumOp>(x, y);
}

/// Division is the one kind of arithmetic for which i64 cannot stand in for ui64.
template <class Op>
Value division(Builder& b, Value x, Value y) {
  return is_u64(x) ? b.make<Op>({x, y}) : b.arithmetic<Op>(x, y);
}

Value negate(Builder& b, Value x) {
  if (!element_of(x).isUnsignedInteger()) return b.make<NegOp>({x});
  return b.arithmetic<SubOp>(b.scalar(element_of(x), 0), x);
}

Value compare(Builder& b, hlo::Direction direction, Value x, Value y) {
  if (is_boolean(x)) {  // GE's comparisons take no booleans.
    x = b.cast(x, b.integer_type(8));
    y = b.cast(y, b.integer_type(8));
  }
  switch (direction) {
    case hlo::Direction::EQ: return b.make<EqualOp>({x, y});
    case hlo::Direction::NE: return b.make<NotEqualOp>({x, y});
    case hlo::Direction::GE: return b.make<GreaterEqualOp>({x, y});
    case hlo::Direction::GT: return b.make<GreaterOp>({x, y});
    case hlo::Direction::LE: return b.make<LessEqualOp>({x, y});
    case hlo::Direction::LT: return b.make<LessOp>({x, y});
  }
  llvm_unreachable("a verified comparison has one of these directions");
}

Value lower(Builder& b, hlo::AddOp, Operands in) { return add(b, in[0], in[1]); }
Value lower(Builder& b, hlo::MaximumOp, Operands in) { return maximum(b, in[0], in[1]); }
Value lower(Builder& b, hlo::MinimumOp, Operands in) { return minimum(b, in[0], in[1]); }
Value lower(Builder& b, hlo::NegateOp, Operands in) { return negate(b, in[0]); }
Value lower(Builder& b, hlo::RemainderOp, Operands in) { return division<ModOp>(b, in[0], in[1]); }
Value lower(Builder& b, hlo::SelectOp, Operands in) { return b.make<SelectV2Op>(in); }
Value lower(Builder& b, hlo::SubtractOp, Operands in) { return b.arithmetic<SubOp>(in[0], in[1]); }
Value lower(Builder& b, hlo::ConvertOp op, Operands in) { return b.cast(in[0], element_of(op)); }

Value lower(Builder& b, hlo::MultiplyOp, Operands in) {
  return is_boolean(in[0]) ? b.make<LogicalAndOp>(in) : b.arithmetic<MulOp>(in[0], in[1]);
}

Value lower(Builder& b, hlo::DivideOp, Operands in) {
  return is_float(in[0]) ? b.make<RealDivOp>(in) : division<TruncateDivOp>(b, in[0], in[1]);
}

Value lower(Builder& b, hlo::ClampOp, Operands in) {
  return minimum(b, maximum(b, in[1], in[0]), in[2]);
}

Value lower(Builder& b, hlo::AbsOp op, Operands in) {
  return element_of(op).isUnsignedInteger() ? in[0] : maximum(b, in[0], negate(b, in[0]));
}

Value lower(Builder& b, hlo::SignOp op, Operands in) {
  const mlir::Type element = element_of(op);
  const Value zero = b.scalar(element, 0);
  // Zeros and NaNs are their own sign.
  const Value unless_positive =
      b.make<SelectV2Op>({b.make<LessOp>({in[0], zero}), b.scalar(element, -1), in[0]});
  return b.make<SelectV2Op>(
      {b.make<GreaterOp>({in[0], zero}), b.scalar(element, 1), unless_positive});
}

Value lower(Builder& b, hlo::AndOp op, Operands in) {
  require_boolean(op);
  return b.make<LogicalAndOp>(in);
}

Value lower(Builder& b, hlo::OrOp op, Operands in) {
  require_boolean(op);
  return b.make<LogicalOrOp>(in);
}

Value lower(Builder& b, hlo::XorOp op, Operands in) {
  require_boolean(op);
  return compare(b, hlo::Direction::NE, in[0], in[1]);
}

Value lower(Builder& b, hlo::NotOp op, Operands in) {
  require_boolean(op);
  return b.make<LogicalNotOp>(in);
}

Value lower(Builder& b, hlo::CompareOp op, Operands in) {
  require(op.getCompareType() != hlo::Ordering::TOTALORDER, "is not supported with TOTALORDER");
  return compare(b, op.getComparisonDirection(), in[0], in[1]);
}

//--------------------------------------------------------------------------------------------------
// Constants and shapes

mlir::DenseElementsAttr load_resource(mlir::DenseResourceElementsAttr resource) {
  const mlir::AsmResourceBlob* blob = resource.getRawHandle().getBlob();
  require(blob != nullptr, "has no data: the text leaves out the resource '{}'",
          resource.getRawHandle().getKey().str());
  const graph::TensorType type = tensor_type_of(resource.getType());
  require(std::ssize(blob->getData()) == type.bytes(), "needs {} bytes, but its resource holds {}",
          type.bytes(), blob->getData().size());
  return to_attribute(resource.getType(), blob->getData());
}

Value lower(Builder& b, hlo::ConstantOp op, Operands) {
  if (const auto resource = llvm::dyn_cast<mlir::DenseResourceElementsAttr>(op.getValue())) {
    return b.constant(load_resource(resource));
  }
  auto value = llvm::dyn_cast<mlir::DenseIntOrFPElementsAttr>(op.getValue());
  require(value != nullptr, "is supported with dense<...> and dense_resource<...> only");
  if (!value.isSplat()) return b.constant(value);
  // However large the tensor is, the file holds one element.
  return b.broadcast(b.constant(value.resizeSplat(value.getType().clone(DimList{}))), shape_of(op));
}

Value lower(Builder& b, hlo::IotaOp op, Operands) {
  const int64_t dim = op.getIotaDimensionAttr().getInt();
  return b.broadcast(b.iota(element_of(op), shape_of(op), dim), shape_of(op));
}

Value lower(Builder& b, hlo::BroadcastInDimOp op, Operands in) {
  const DimList dims = op.getBroadcastDimensions();
  if (dims.empty()) return b.broadcast(in[0], shape_of(op));
  // BroadcastTo lines up the last dimensions, and keeps their order.
  const int64_t first = *llvm::min_element(dims);
  DimVector aligned(shape_of(op).size() - first, 1);
  for (const auto [dim, size] : llvm::zip(dims, shape_of(in[0]))) aligned[dim - first] = size;
  const DimVector given = llvm::to_vector(llvm::seq(std::ssize(dims)));
  DimVector wanted = given;
  llvm::sort(wanted, [&](int64_t x, int64_t y) { return dims[x] < dims[y]; });
  return b.broadcast(b.reorder(in[0], shape_of(in[0]), given, wanted, aligned), shape_of(op));
}

Value lower(Builder& b, hlo::ReshapeOp op, Operands in) { return b.reshape(in[0], shape_of(op)); }

Value lower(Builder& b, hlo::TransposeOp op, Operands in) {
  return b.transpose(in[0], op.getPermutation());
}

Value lower(Builder& b, hlo::ConcatenateOp op, Operands in) {
  return b.concat(in, op.getDimensionAttr().getInt());
}

Value lower(Builder& b, hlo::SliceOp op, Operands in) {
  const Value starts = b.parameters(op.getStartIndices());
  if (llvm::all_of(op.getStrides(), [](int64_t stride) { return stride == 1; })) {
    return b.slice(in[0], starts, shape_of(op));
  }
  return b.make<StridedSliceOp>(
      {in[0], starts, b.parameters(op.getLimitIndices()), b.parameters(op.getStrides())});
}

Value lower(Builder& b, hlo::ReverseOp op, Operands in) {
  Value x = in[0];
  for (const int64_t dim : op.getDimensions()) {
    const Value backwards =
        b.make<RangeOp>({b.parameter(shape_of(op)[dim] - 1), b.parameter(-1), b.parameter(-1)});
    x = b.make<GatherV2Op>({x, backwards, b.parameter(dim)});
  }
  return x;
}

//--------------------------------------------------------------------------------------------------
// Indexing and reduction

/// Whether the body adds its two arguments, which for booleans is to `or` them.
bool is_sum(mlir::Region& body, mlir::Type element) {
  mlir::Operation* op = hlo::combiner(body);
  return op != nullptr && element_of(op->getOperand(0)) == element &&
         (llvm::isa<hlo::AddOp>(op) || (llvm::isa<hlo::OrOp>(op) && element.isInteger(1)));
}

Value lower(Builder& b, hlo::GatherOp op, Operands in) { return lower_gather(b, op, in[0], in[1]); }

Value lower(Builder& b, hlo::DynamicSliceOp op, Operands in) {
  return lower_dynamic_slice(b, in[0], in.drop_front(), op.getSliceSizes());
}

Value lower(Builder& b, hlo::ScatterOp op, Operands in) {
  require(is_sum(op.getBody(), element_of(op)),
          "is supported only when it adds, as in x.at[i].add(y) or the gradient of a gather");
  const Value sum = lower_scatter_sum(b, op, in[1], in[2]);
  return is_zero(in[0]) ? sum : add(b, in[0], sum);
}

Value lower(Builder& b, hlo::ReduceOp op, Operands in) {
  DimVector axes(op.getDimensions());
  llvm::erase_if(axes, [&](int64_t dim) { return shape_of(in[0])[dim] == 1; });
  const auto reduce = [&](llvm::StringRef name) {
    return b.reshape(axes.empty() ? in[0] : b.make(name, {in[0], b.parameters(axes)}, {}),
                     shape_of(op));
  };
  if (is_boolean(op) && llvm::isa_and_nonnull<hlo::AndOp>(hlo::combiner(op.getBody()))) {
    return b.make<LogicalAndOp>({reduce(ReduceAllOp::getOperationName()), in[1]});
  }
  require(is_sum(op.getBody(), element_of(op)),
          "is supported with add, and with `and` or `or` on i1");
  const Value sum =
      reduce(is_boolean(op) ? ReduceAnyOp::getOperationName() : ReduceSumOp::getOperationName());
  return is_zero(in[1]) ? sum : add(b, sum, in[1]);
}

//--------------------------------------------------------------------------------------------------
// The conversion

/// Applies one of the functions above, and reports the Error with which it refuses.
class Lowering : public mlir::ConversionPattern {
 public:
  using Function = Value (*)(Builder&, mlir::Operation*, Operands);

  Lowering(mlir::MLIRContext* context, llvm::StringRef name, Function function)
      : ConversionPattern(name, /*benefit=*/1, context), function_(function) {}

  mlir::LogicalResult matchAndRewrite(mlir::Operation* op, Operands operands,
                                      mlir::ConversionPatternRewriter& rewriter) const override {
    try {
      Builder builder(rewriter, op->getLoc());
      rewriter.replaceOp(op, function_(builder, op, operands));
      return mlir::success();
    } catch (const Error& error) {
      return op->emitOpError(error.what());
    }
  }

 private:
  Function function_;
};

template <class Op>
Value lower_as(Builder& b, mlir::Operation* op, Operands operands) {
  return lower(b, llvm::cast<Op>(op), operands);
}

template <class... Ops>
void add_lowerings(mlir::RewritePatternSet& patterns) {
  (patterns.add<Lowering>(patterns.getContext(), Ops::getOperationName(), &lower_as<Ops>), ...);
}

}  // namespace
}  // namespace jumar::mair

namespace jumar::graph {

mlir::LogicalResult lower_to_mair(mlir::func::FuncOp main) {
  using namespace stablehlo;
  mlir::RewritePatternSet patterns(main.getContext());
  mair::add_lowerings<AbsOp, AddOp, AndOp, BroadcastInDimOp, ClampOp, CompareOp, ConcatenateOp,
                      ConstantOp, ConvertOp, DivideOp, DynamicSliceOp, GatherOp, IotaOp, MaximumOp,
                      MinimumOp, MultiplyOp, NegateOp, NotOp, OrOp, ReduceOp, RemainderOp,
                      ReshapeOp, ReverseOp, ScatterOp, SelectOp, SignOp, SliceOp, SubtractOp,
                      TransposeOp, XorOp>(patterns);
  mlir::ConversionTarget target(*main.getContext());
  target.addLegalDialect<mair::AirDialect>();
  target.addLegalOp<mlir::func::FuncOp, mlir::func::ReturnOp>();
  return mlir::applyFullConversion(main, target, std::move(patterns));
}

void print_dimension_numbers(mlir::func::FuncOp main, llvm::raw_ostream& out) {
  const auto field = [&](std::string_view name, const auto& value) {
    out << fmt::format("//   {} = {}\n", name, value);
  };
  for (stablehlo::GatherOp op : main.getOps<stablehlo::GatherOp>()) {
    const stablehlo::GatherDimsAttr dims = op.getDimensionNumbers();
    out << "// stablehlo.gather\n";
    field("operand shape", mair::shape_of(op.getOperand()));
    field("indices shape", mair::shape_of(op.getStartIndices()));
    field("offset_dims", dims.getOffsetDims());
    field("collapsed_slice_dims", dims.getCollapsedSliceDims());
    field("operand_batching_dims", dims.getOperandBatchingDims());
    field("start_indices_batching_dims", dims.getStartIndicesBatchingDims());
    field("start_index_map", dims.getStartIndexMap());
    field("index_vector_dim", dims.getIndexVectorDim());
    field("slice_sizes", op.getSliceSizes());
  }
}

}  // namespace jumar::graph
