// The syntax of the `stablehlo` dialect.
#include "graph/compiler/stablehlo.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/IR/TypeUtilities.h>

namespace jumar::stablehlo {
namespace {

using llvm::ArrayRef;
using llvm::SmallVector;
using mlir::DenseI64ArrayAttr;
using mlir::failure;
using mlir::OpAsmParser;
using mlir::OpAsmPrinter;
using mlir::ParseResult;
using mlir::success;
using Operand = OpAsmParser::UnresolvedOperand;

/// `[0, 2]`
mlir::FailureOr<SmallVector<int64_t>> parse_dims(mlir::AsmParser& parser) {
  SmallVector<int64_t> dims;
  const auto parse_one = [&] { return parser.parseInteger(dims.emplace_back()); };
  if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Square, parse_one)) {
    return failure();
  }
  return dims;
}

void print_dims(mlir::AsmPrinter& printer, ArrayRef<int64_t> dims) {
  printer << '[';
  llvm::interleaveComma(dims, printer);
  printer << ']';
}

/// `%a, %b : T` when all types agree, `%p, %a, %b : P, T` when all but the first do, and
/// `%a, %b : (A, B) -> R` otherwise.
ParseResult parse_elementwise(OpAsmParser& parser, mlir::OperationState& state) {
  SmallVector<Operand> operands;
  SmallVector<mlir::Type> types;
  const llvm::SMLoc start = parser.getCurrentLocation();
  if (parser.parseOperandList(operands) || parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonTypeList(types)) {
    return failure();
  }
  if (const auto signature = llvm::dyn_cast<mlir::FunctionType>(types.front())) {
    state.addTypes(signature.getResults());
    return parser.resolveOperands(operands, signature.getInputs(), start, state.operands);
  }
  state.addTypes(types.back());
  types.resize(std::max(types.size(), operands.size()), state.types.back());
  return parser.resolveOperands(operands, types, start, state.operands);
}

void print_elementwise(OpAsmPrinter& printer, mlir::Operation* op) {
  printer << ' ' << op->getOperands();
  printer.printOptionalAttrDict(op->getAttrs());
  printer << " : ";
  const mlir::Type type = op->getResult(0).getType();
  if (llvm::count(op->getOperandTypes(), type) == op->getNumOperands()) {
    printer << type;
  } else {
    printer.printFunctionalType(op);
  }
}

/// `%a, %b,` with a comma after each, since a keyword follows.
ParseResult parse_leading_operands(OpAsmParser& parser, llvm::SmallVectorImpl<Operand>& operands) {
  while (true) {
    Operand operand;
    const mlir::OptionalParseResult parsed = parser.parseOptionalOperand(operand);
    if (!parsed.has_value()) return success();
    if (*parsed || parser.parseComma()) return failure();
    operands.push_back(operand);
  }
}

void print_leading_operands(OpAsmPrinter& printer, mlir::Operation*, mlir::OperandRange operands) {
  llvm::interleave(operands, printer, [&](mlir::Value value) { printer << value << ','; }, " ");
}

/// `[0:4, 1:9:2]`
ParseResult parse_ranges(OpAsmParser& parser, DenseI64ArrayAttr& starts, DenseI64ArrayAttr& limits,
                         DenseI64ArrayAttr& strides) {
  SmallVector<int64_t> start;
  SmallVector<int64_t> limit;
  SmallVector<int64_t> stride;
  const auto parse_one = [&]() -> ParseResult {
    stride.push_back(1);
    return failure(parser.parseInteger(start.emplace_back()) || parser.parseColon() ||
                   parser.parseInteger(limit.emplace_back()) ||
                   (succeeded(parser.parseOptionalColon()) && parser.parseInteger(stride.back())));
  };
  if (parser.parseCommaSeparatedList(OpAsmParser::Delimiter::Square, parse_one)) return failure();
  starts = parser.getBuilder().getDenseI64ArrayAttr(start);
  limits = parser.getBuilder().getDenseI64ArrayAttr(limit);
  strides = parser.getBuilder().getDenseI64ArrayAttr(stride);
  return success();
}

void print_ranges(OpAsmPrinter& printer, mlir::Operation*, ArrayRef<int64_t> starts,
                  ArrayRef<int64_t> limits, ArrayRef<int64_t> strides) {
  printer << '[';
  llvm::interleaveComma(llvm::seq(starts.size()), printer, [&](size_t d) {
    printer << starts[d] << ':' << limits[d];
    if (strides[d] != 1) printer << ':' << strides[d];
  });
  printer << ']';
}

/// Fills in the body that `applies NAME` stands for.
void build_body(mlir::Region& body, mlir::OperationName name, mlir::Type scalar,
                mlir::Location location) {
  mlir::OpBuilder builder(location.getContext());
  mlir::Block* block = builder.createBlock(&body, {}, {scalar, scalar}, {location, location});
  mlir::Operation* op =
      builder.create(location, name.getIdentifier(), block->getArguments(), scalar);
  builder.create<ReturnOp>(location, op->getResults());
}

}  // namespace

/// `(%x init: %c) applies stablehlo.add across dimensions = [1] : (X, C) -> R`, or the same without
/// `applies NAME` and followed by `reducer(%a: C, %b: C) { ... }`.
ParseResult ReduceOp::parse(OpAsmParser& parser, mlir::OperationState& state) {
  std::array<Operand, 2> operands;
  const llvm::SMLoc start = parser.getCurrentLocation();
  if (parser.parseLParen() || parser.parseOperand(operands[0]) || parser.parseKeyword("init") ||
      parser.parseColon() || parser.parseOperand(operands[1]) || parser.parseRParen()) {
    return failure();
  }
  if (succeeded(parser.parseOptionalComma())) {
    return parser.emitError(start, "is not supported with several inputs, as in argmax");
  }
  mlir::FailureOr<mlir::OperationName> applied;
  if (succeeded(parser.parseOptionalKeyword("applies"))) {
    applied = parser.parseCustomOperationName();
    if (failed(applied)) return failure();
  }
  if (parser.parseKeyword("across") || parser.parseKeyword("dimensions") || parser.parseEqual()) {
    return failure();
  }
  const auto dims = parse_dims(parser);
  mlir::FunctionType signature;
  if (failed(dims) || parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(signature) ||
      parser.resolveOperands(operands, signature.getInputs(), start, state.operands)) {
    return failure();
  }
  state.addAttribute("dimensions", parser.getBuilder().getDenseI64ArrayAttr(*dims));
  state.addTypes(signature.getResults());

  mlir::Region& body = *state.addRegion();
  if (succeeded(applied)) {
    build_body(body, *applied, signature.getInput(1), state.location);
    return success();
  }
  SmallVector<OpAsmParser::Argument> arguments;
  return failure(
      parser.parseKeyword("reducer") ||
      parser.parseArgumentList(arguments, OpAsmParser::Delimiter::Paren, /*allowType=*/true) ||
      parser.parseRegion(body, arguments));
}

void ReduceOp::print(OpAsmPrinter& printer) {
  mlir::Operation* applied = combiner(getBody());
  printer << '(' << getInput() << " init: " << getInitValue() << ')';
  if (applied != nullptr) printer << " applies " << applied->getName();
  printer << " across dimensions = ";
  print_dims(printer, getDimensions());
  printer << " : ";
  printer.printFunctionalType(*this);
  if (applied != nullptr) return;
  printer << " reducer(";
  llvm::interleaveComma(getBody().getArguments(), printer,
                        [&](mlir::BlockArgument value) { printer.printRegionArgument(value); });
  printer << ") ";
  printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

mlir::Operation* combiner(mlir::Region& body) {
  mlir::Block& block = body.front();
  if (block.getNumArguments() != 2 || !llvm::hasNItems(block, 2)) return nullptr;
  mlir::Operation& op = block.front();
  const bool takes_both = op.getNumOperands() == 2 &&
                          llvm::is_contained(op.getOperands(), block.getArgument(0)) &&
                          llvm::is_contained(op.getOperands(), block.getArgument(1));
  return takes_both && llvm::equal(block.back().getOperands(), op.getResults()) ? &op : nullptr;
}

}  // namespace jumar::stablehlo

#include "stablehlo_dialect.cpp.inc"
#include "stablehlo_enums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "stablehlo_attrs.cpp.inc"

#define GET_OP_CLASSES
#include "stablehlo_ops.cpp.inc"

void jumar::stablehlo::HloDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "stablehlo_attrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "stablehlo_ops.cpp.inc"
      >();
}
