// From text to one verified function without calls.
#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/Verifier.h>

#include "core/error.h"
#include "graph/compiler/mair.h"
#include "graph/compiler/passes.h"
#include "graph/compiler/source.h"

namespace jumar::graph {
namespace {

using llvm::SmallVector;
using mlir::failure;
using mlir::LogicalResult;
using mlir::success;
using mlir::Value;
using mlir::func::FuncOp;

constexpr size_t kMaxCallDepth = 64;
constexpr int64_t kMaxOperations = 20'000;

mlir::Location location_in_text(mlir::MLIRContext& context, const llvm::SourceMgr& sources,
                                llvm::SMLoc position) {
  const auto [line, column] = sources.getLineAndColumn(position);
  const llvm::StringRef file =
      sources.getMemoryBuffer(sources.getMainFileID())->getBufferIdentifier();
  return mlir::FileLineColLoc::get(&context, file, line, column);
}

/// The innermost frame of a location that JAX wrote, which is a whole Python traceback.
mlir::Location innermost_frame(mlir::Location location) {
  while (true) {
    if (const auto name = llvm::dyn_cast<mlir::NameLoc>(location)) {
      location = name.getChildLoc();
    } else if (const auto call = llvm::dyn_cast<mlir::CallSiteLoc>(location)) {
      location = call.getCallee();
    } else if (const auto fused = llvm::dyn_cast<mlir::FusedLoc>(location);
               fused && !fused.getLocations().empty()) {
      location = fused.getLocations().front();
    } else {
      return location;
    }
  }
}

mlir::OwningOpRef<mlir::ModuleOp> parse(mlir::MLIRContext& context, std::string& text,
                                        const std::string& file_name) {
  const std::optional<SourceProblem> problem = prepare_source(
      text, [&](std::string_view name) { return context.isOperationRegistered(name); });
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, file_name), {});
  if (problem) {
    const auto position = llvm::SMLoc::getFromPointer(&text[problem->offset]);
    mlir::emitError(location_in_text(context, sources, position), problem->message);
    return nullptr;
  }

  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::FileLineColLoc::get(&context, file_name, 1, 1));
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false);
  mlir::AsmParserState state;
  if (failed(mlir::parseAsmSourceFile(sources, module->getBody(), config, &state))) return nullptr;
  for (const mlir::AsmParserState::OperationDefinition& definition : state.getOpDefs()) {
    mlir::Operation* op = definition.op;
    op->setLoc(mlir::FusedLoc::get(
        &context,
        {location_in_text(context, sources, definition.loc.Start), innermost_frame(op->getLoc())}));
  }
  return module;
}

LogicalResult check_types(mlir::Operation* op, mlir::TypeRange types) {
  for (const mlir::Type type : types) {
    try {
      mair::tensor_type_of(type);
    } catch (const Error& error) {
      return op->emitError() << type << " is not supported: " << error.what();
    }
  }
  return success();
}

/// Refuses the operations and types that the verifiers and the lowering assume never to meet.
LogicalResult check_supported(mlir::Operation* op) {
  if (!op->isRegistered()) return op->emitError() << "'" << op->getName() << "' is not supported";
  for (mlir::Region& region : op->getRegions()) {
    if (region.empty()) continue;
    if (!region.hasOneBlock()) return op->emitOpError("is not supported with several blocks");
    if (failed(check_types(op, region.getArgumentTypes()))) return failure();
  }
  return check_types(op, op->getResultTypes());
}

/// Copies functions into one block, with the callee's body in the place of each call.
class Inliner {
 public:
  explicit Inliner(mlir::Block* block) : builder_(mlir::OpBuilder::atBlockEnd(block)) {}

  /// Returns the values that `function` returns.
  mlir::FailureOr<SmallVector<Value>> expand(FuncOp function, mlir::ValueRange arguments) {
    if (function.isExternal()) return function.emitOpError("has no body");
    if (llvm::is_contained(stack_, function)) return function.emitOpError("is recursive");
    if (stack_.size() > kMaxCallDepth) {
      return function.emitError() << "calls nest more than " << kMaxCallDepth << " deep";
    }
    stack_.push_back(function);
    mlir::IRMapping values;
    values.map(function.getArguments(), arguments);
    for (mlir::Operation& op : function.front().without_terminator()) {
      if (failed(copy(op, values))) return failure();
    }
    stack_.pop_back();
    return mapped_operands(*function.front().getTerminator(), values);
  }

 private:
  static SmallVector<Value> mapped_operands(mlir::Operation& op, const mlir::IRMapping& values) {
    SmallVector<Value> operands;
    for (const Value operand : op.getOperands()) operands.push_back(values.lookup(operand));
    return operands;
  }

  LogicalResult copy(mlir::Operation& op, mlir::IRMapping& values) {
    if (++operations_ > kMaxOperations) {
      return op.emitError() << "the program has more than " << kMaxOperations
                            << " operations once its calls are inlined";
    }
    auto call = llvm::dyn_cast<mlir::func::CallOp>(op);
    if (!call) {
      // Sharding hints and the like mean nothing on one device.
      builder_.clone(op, values)->setDiscardableAttrs(llvm::ArrayRef<mlir::NamedAttribute>{});
      return success();
    }
    const auto callee = symbols_.lookupNearestSymbolFrom<FuncOp>(call, call.getCalleeAttr());
    const auto results = expand(callee, mapped_operands(op, values));
    if (succeeded(results)) values.map(call.getResults(), *results);
    return results;
  }

  mlir::OpBuilder builder_;
  mlir::SymbolTableCollection symbols_;
  SmallVector<FuncOp> stack_;
  int64_t operations_ = 0;
};

/// The function called @main, or else the only public one.
FuncOp find_main(mlir::ModuleOp module) {
  if (auto inner = module.getOps<mlir::ModuleOp>(); llvm::hasSingleElement(inner)) {
    module = *inner.begin();
  }
  if (const auto main = module.lookupSymbol<FuncOp>("main")) return main;
  SmallVector<FuncOp> candidates(module.getOps<FuncOp>());
  llvm::erase_if(candidates, [](FuncOp function) { return !function.isPublic(); });
  if (candidates.size() == 1) return candidates.front();
  module.emitError("the program has no function @main");
  return nullptr;
}

}  // namespace

mlir::OwningOpRef<FuncOp> import_program(mlir::MLIRContext& context, std::string& text,
                                         const std::string& file_name) {
  const mlir::OwningOpRef<mlir::ModuleOp> module = parse(context, text, file_name);
  if (!module) return nullptr;
  const mlir::WalkResult walk = module.get().walk<mlir::WalkOrder::PreOrder>(
      [](mlir::Operation* op) { return mlir::WalkResult(check_supported(op)); });
  if (walk.wasInterrupted() || failed(mlir::verify(*module))) return nullptr;
  FuncOp main = find_main(*module);
  if (!main) return nullptr;
  if (main.getNumResults() == 0) {
    main.emitError("the program returns nothing, and a graph needs an output");
    return nullptr;
  }

  mlir::OwningOpRef<FuncOp> flat = FuncOp::create(main.getLoc(), "main", main.getFunctionType());
  mlir::Block* body = flat->addEntryBlock();
  const auto results = Inliner(body).expand(main, body->getArguments());
  if (failed(results)) return nullptr;
  mlir::OpBuilder::atBlockEnd(body).create<mlir::func::ReturnOp>(main.getLoc(), *results);
  return flat;
}

}  // namespace jumar::graph
