#include "graph/executor.h"

#include "core/copy.h"
#include "core/log.h"
#include "graph/operators.h"

namespace jumar::graph {
namespace {

/// The values of a run, each kept until its last reader has taken it.
class Values {
 public:
  explicit Values(const Model& model) : values_(model.nodes.size()), readers_(model.nodes.size()) {
    for (const Node& node : model.nodes) {
      for (const size_t input : node.inputs) ++readers_[input];
    }
    for (const size_t output : model.outputs) ++readers_[output];
  }

  void put(size_t node, SharedTensor value) {
    if (readers_[node] > 0) values_[node] = std::move(value);
  }

  SharedTensor take(size_t node) {
    if (--readers_[node] > 0) return values_[node];
    return std::move(values_[node]);
  }

 private:
  std::vector<SharedTensor> values_;
  std::vector<size_t> readers_;
};

SharedTensor run_node(const Node& node, Values& values, Engine engine) {
  std::vector<SharedTensor> inputs;
  std::vector<Tensor> views;
  views.reserve(node.inputs.size());
  for (const size_t input : node.inputs) {
    views.push_back(inputs.emplace_back(values.take(input)).view);
  }
  log(LogLevel::debug, "graph node {} gives {}", node.name, node.type);
  try {
    SharedTensor result = evaluate(*node.op, {views, node.attributes, engine}, node.type);
    if (!result.owner) result.owner = inputs.front().owner;
    return result;
  } catch (const Error& error) {
    fail(error.status(), "node {}: {}", node.name, error.what());
  }
}

/// A result may still be a view of an argument, of a constant or of another result.
SharedTensor detach(SharedTensor value) {
  if (value.owner.use_count() == 1 && value.view.is_dense()) return value;
  SharedTensor own = SharedTensor::allocate(type_of(value.view));
  copy(value.view, own.view);
  return own;
}

}  // namespace

void require_argument(const Model& model, size_t n, const Tensor& argument, std::string_view name) {
  require(type_of(argument) == model.input_type(n), "{} is {}, but input {} of the graph is {}",
          name, type_of(argument), n, model.input_type(n));
}

std::vector<SharedTensor> run(const Model& model, std::span<const Tensor> arguments,
                              Engine engine) {
  require(arguments.size() == model.inputs.size(), "the graph takes {} arguments, but got {}",
          model.inputs.size(), arguments.size());
  Values values(model);
  for (size_t n = 0; n < arguments.size(); ++n) {
    require_argument(model, n, arguments[n], "the argument");
    values.put(model.inputs[n], {arguments[n], nullptr});
  }
  for (size_t n = 0; n < model.nodes.size(); ++n) {
    const Node& node = model.nodes[n];
    if (node.value.owner) values.put(n, node.value);
    if (!node.inputs.empty()) values.put(n, run_node(node, values, engine));
  }
  std::vector<SharedTensor> results;
  results.reserve(model.outputs.size());
  for (const size_t output : model.outputs) results.push_back(detach(values.take(output)));
  return results;
}

}  // namespace jumar::graph
