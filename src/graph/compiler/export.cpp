// From a function in `mair` to the graph library's model.
#include "graph/air.h"
#include "graph/compiler/mair.h"
#include "graph/compiler/passes.h"
#include "graph/operators.h"

namespace jumar::graph {
namespace {

/// Names are unique in the whole file, as GE wants them.
class Exporter {
 public:
  Model export_block(mlir::Block& block) {
    Model model;
    for (const mlir::BlockArgument argument : block.getArguments()) {
      model.inputs.push_back(model.nodes.size());
      add_node(model, operator_named("Data"), argument).attributes["index"] =
          argument.getArgNumber();
    }
    for (mlir::Operation& op : block.without_terminator()) {
      if (auto constant = llvm::dyn_cast<mair::ConstOp>(op)) {
        Node& node = add_node(model, operator_named("Const"), op.getResults());
        constant_bytes_ += node.types.front().bytes();
        require(constant_bytes_ <= kMaxAirBytes,
                "the constants take more than the limit of {} bytes", kMaxAirBytes);
        node.value = mair::to_tensor(constant.getValue());
        continue;
      }
      const mair::Application application = mair::as_application(&op);
      Node& node = add_node(model, application.op, op.getResults());
      node.attributes = application.attributes;
      for (const mlir::Value input : application.inputs) node.inputs.push_back(edges_.at(input));
      for (mlir::Region& region : op.getRegions()) {
        node.subgraphs.push_back(export_block(region.front()));
      }
    }
    for (const mlir::Value result : block.getTerminator()->getOperands()) {
      model.outputs.push_back(edges_.at(result));
    }
    return model;
  }

 private:
  Node& add_node(Model& model, const Operator& op, mlir::ValueRange results) {
    Node& node = model.nodes.emplace_back();
    node.name = fmt::format("{}_{}", op.type, nodes_++);
    node.op = &op;
    for (const mlir::Value result : results) {
      edges_[result] = {model.nodes.size() - 1, node.types.size()};
      node.types.push_back(mair::tensor_type_of(result.getType()));
    }
    return node;
  }

  llvm::DenseMap<mlir::Value, Edge> edges_;
  int64_t nodes_ = 0;
  int64_t constant_bytes_ = 0;
};

}  // namespace

Model export_model(mlir::func::FuncOp main) { return Exporter().export_block(main.front()); }

}  // namespace jumar::graph
