#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/wire_format_lite.h>

#include <cstring>
#include <queue>
#include <unordered_map>

#include "core/files.h"
#include "graph/air.h"
#include "graph/air_format.h"
#include "graph/operators.h"

namespace jumar::graph {
namespace {

namespace pb = google::protobuf;

constexpr int64_t kMaxFields = 10'000'000;
constexpr int kMaxNesting = 32;
constexpr std::string_view kDamaged =
    "the file is damaged, or is no GE graph: its bytes are not a Protobuf ModelDef";

/// Takes one from `budget` for each field of a message, and of the messages inside it.
void count_fields(pb::io::CodedInputStream& stream, const pb::Descriptor& message, int depth,
                  int64_t& budget) {
  using Wire = pb::internal::WireFormatLite;
  require(depth <= kMaxNesting, "the graph's messages nest more than {} deep", kMaxNesting);
  while (const uint32_t tag = stream.ReadTag()) {
    require(--budget >= 0, "the graph has more than {} Protobuf fields", kMaxFields);
    const pb::FieldDescriptor* field = message.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const Wire::WireType wire_type = Wire::GetTagWireType(tag);
    require(wire_type != Wire::WIRETYPE_START_GROUP, kDamaged);
    if (field != nullptr && field->message_type() != nullptr &&
        wire_type == Wire::WIRETYPE_LENGTH_DELIMITED) {
      const pb::io::CodedInputStream::Limit outer = stream.ReadLengthAndPushLimit();
      count_fields(stream, *field->message_type(), depth + 1, budget);
      stream.PopLimit(outer);
    } else {
      require(Wire::SkipField(&stream, tag), kDamaged);
    }
  }
}

/// Runs `action`, and names the node in any error.
template <typename Action>
auto at_node(const ge::OpDef& op, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    fail("node '{:.80}': {}", op.name(), error.what());
  }
}

TensorType read_type(const ge::TensorDescriptor& descriptor) {
  const auto* found = std::ranges::find(kDescriptorTypes, descriptor.dtype(),
                                        &std::pair<DType, ge::DataType>::second);
  require(found != std::end(kDescriptorTypes), "dtype {} is not supported",
          static_cast<int>(descriptor.dtype()));
  const auto& dims = descriptor.shape().dim();
  return {found->first, checked_shape({dims.data(), static_cast<size_t>(dims.size())})};
}

Attributes read_attributes(const Operator& op, const ge::OpDef& def) {
  Attributes given;
  for (const AttributeSpec& spec : op.attributes) {
    const auto found = def.attr().find(std::string(spec.name));
    if (found == def.attr().end()) continue;
    const ge::AttrDef& value = found->second;
    require(spec.is_flag ? value.has_b() : value.has_i(), "the attribute {} must be {}", spec.name,
            spec.is_flag ? "a boolean" : "an integer");
    given[spec.name] = spec.is_flag ? int64_t{value.b()} : value.i();
  }
  return complete_attributes(op, given);
}

SharedTensor read_constant(const ge::OpDef& def) {
  const auto found = def.attr().find("value");
  require(found != def.attr().end() && found->second.has_t(), "the attribute value is missing");
  const ge::TensorDef& tensor = found->second.t();
  const TensorType type = read_type(tensor.desc());
  require(std::ssize(tensor.data()) == type.bytes(), "a {} needs {} bytes, but the value has {}",
          type, type.bytes(), tensor.data().size());
  SharedTensor value = SharedTensor::allocate(type);
  std::memcpy(value.view.data, tensor.data().data(), tensor.data().size());
  return value;
}

/// The edges of a GraphDef, as positions in its list of operators.
class Edges {
 public:
  explicit Edges(const ge::GraphDef& graph) : graph_(graph) {
    for (const ge::OpDef& op : graph.op()) {
      require(positions_.emplace(op.name(), positions_.size()).second,
              "two nodes are named '{:.80}'", op.name());
    }
    for (const ge::OpDef& op : graph.op()) {
      producers_.push_back(at_node(op, [&] { return resolve(op.input()); }));
    }
  }

  /// Leaves out absent inputs, and control edges, which cannot matter without side effects.
  std::vector<int> resolve(const pb::RepeatedPtrField<std::string>& edges) const {
    std::vector<int> producers;
    for (const std::string_view edge : edges) {
      if (edge.empty() || edge.ends_with(":-1")) continue;
      const auto found = edge.ends_with(":0") ? positions_.find(edge.substr(0, edge.size() - 2))
                                              : positions_.end();
      require(found != positions_.end() && graph_.op(found->second).type() != "NetOutput",
              "the edge '{:.80}' comes from no node's output", edge);
      producers.push_back(found->second);
    }
    return producers;
  }

  const std::vector<int>& producers(int op) const { return producers_[op]; }

  /// Producers before their consumers, and otherwise in the order of the file.
  std::vector<int> topological_order() const {
    std::vector<std::vector<int>> consumers(producers_.size());
    std::vector<size_t> waiting(producers_.size());
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (int op = 0; op < graph_.op_size(); ++op) {
      for (const int producer : producers_[op]) consumers[producer].push_back(op);
      waiting[op] = producers_[op].size();
      if (waiting[op] == 0) ready.push(op);
    }
    std::vector<int> order;
    while (!ready.empty()) {
      order.push_back(ready.top());
      ready.pop();
      for (const int consumer : consumers[order.back()]) {
        if (--waiting[consumer] == 0) ready.push(consumer);
      }
    }
    for (int op = 0; op < graph_.op_size(); ++op) {
      require(waiting[op] == 0, "node '{:.80}' depends on a cycle", graph_.op(op).name());
    }
    return order;
  }

 private:
  const ge::GraphDef& graph_;
  std::unordered_map<std::string_view, int> positions_;
  std::vector<std::vector<int>> producers_;
};

TensorType infer_node(const Model& model, const Node& node, const ge::OpDef& def) {
  std::vector<Tensor> inputs;
  for (const size_t input : node.inputs) {
    const Node& producer = model.nodes[input];
    inputs.push_back(
        Tensor::dense(producer.value.view.data, producer.type.dtype, producer.type.shape));
  }
  const TensorType type = infer(*node.op, {inputs, node.attributes});
  require(def.input_desc_size() >= std::ssize(inputs), "an input has no descriptor");
  for (int port = 0; port < std::ssize(inputs); ++port) {
    const TensorType described = read_type(def.input_desc(port));
    require(described == type_of(inputs[port]), "input {} is described as {}, but is {}",
            input_name(*node.op, port, inputs.size()), described, type_of(inputs[port]));
  }
  return type;
}

Node read_node(const Model& model, const ge::OpDef& def, std::vector<size_t> inputs) {
  const Operator& op = operator_named(def.type());
  require(def.output_desc_size() == 1, "it has {} output descriptors, but needs one",
          def.output_desc_size());
  Node node{
      def.name(), &op, std::move(inputs), read_attributes(op, def), read_type(def.output_desc(0)),
      {}};
  require(op.infer != nullptr || node.inputs.empty(), "{} takes no inputs", op.type);
  if (op.type == "Data") return node;
  if (op.type == "Const") node.value = read_constant(def);
  const TensorType type =
      node.value.owner ? type_of(node.value.view) : infer_node(model, node, def);
  require(type == node.type, "its output is described as {}, but is {}", node.type, type);
  return node;
}

std::vector<size_t> find_inputs(const std::vector<Node>& nodes) {
  std::vector<size_t> inputs;
  for (size_t n = 0; n < nodes.size(); ++n) {
    if (nodes[n].op->type == "Data") inputs.push_back(n);
  }
  const auto index_of = [&](size_t n) { return nodes[n].attributes.at("index"); };
  std::ranges::sort(inputs, {}, index_of);
  for (int64_t n = 0; n < std::ssize(inputs); ++n) {
    require(index_of(inputs[n]) == n,
            "the graph has {} Data nodes, but not one each with index 0 to {}", inputs.size(),
            inputs.size() - 1);
  }
  return inputs;
}

Model read_graph(const ge::GraphDef& graph) {
  const Edges edges(graph);
  Model model;
  std::vector<size_t> node_of(graph.op_size());
  const auto nodes_of = [&](const std::vector<int>& ops) {
    std::vector<size_t> nodes(ops.size());
    std::ranges::transform(ops, nodes.begin(), [&](int op) { return node_of[op]; });
    return nodes;
  };
  for (const int op : edges.topological_order()) {
    const ge::OpDef& def = graph.op(op);
    if (def.type() == "NetOutput") {
      model.outputs = nodes_of(edges.producers(op));
      continue;
    }
    node_of[op] = model.nodes.size();
    model.nodes.push_back(
        at_node(def, [&] { return read_node(model, def, nodes_of(edges.producers(op))); }));
  }
  model.inputs = find_inputs(model.nodes);
  const std::vector<size_t> listed = nodes_of(edges.resolve(graph.output()));
  if (model.outputs.empty()) model.outputs = listed;
  require(listed.empty() || listed == model.outputs,
          "the graph's list of outputs differs from the inputs of its NetOutput");
  require(!model.outputs.empty(), "the graph has no output");
  return model;
}

}  // namespace

void require_few_fields(std::string_view bytes) {
  pb::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                  static_cast<int>(bytes.size()));
  int64_t budget = kMaxFields;
  count_fields(stream, *ge::ModelDef::descriptor(), 0, budget);
}

Model parse_air(std::string_view bytes) {
  require(std::ssize(bytes) <= kMaxAirBytes, "the graph is larger than the limit of {} bytes",
          kMaxAirBytes);
  require_few_fields(bytes);
  const pb::LogSilencer
      silence;  // Protobuf would print its own line about a name that is no UTF-8.
  ge::ModelDef file;
  require(file.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())), kDamaged);

  const std::string_view version = file.custom_version();
  if (version.starts_with(kFormatPrefix)) {
    require(version.substr(kFormatPrefix.size()) == kFormatVersion,
            "the file has format version {:.20}, but this jumar reads version {}",
            version.substr(kFormatPrefix.size()), kFormatVersion);
  }
  require(file.graph_size() > 0, "the file holds no graph");
  return read_graph(file.graph(0));
}

Model load_air(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, kMaxAirBytes);
  try {
    return parse_air(bytes);
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", path.string(), error.what());
  }
}

}  // namespace jumar::graph
