#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/wire_format_lite.h>

#include <charconv>
#include <cstring>
#include <fstream>
#include <queue>
#include <unordered_map>
#include <utility>

#include "core/files.h"
#include "graph/air.h"
#include "graph/air_format.h"
#include "graph/operators.h"

namespace jumar::graph {
namespace {

namespace pb = google::protobuf;

constexpr int64_t kMaxFields = 10'000'000;
constexpr int kMaxNesting = 32;
constexpr int kMaxSubgraphDepth = 128;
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
    const auto expect = [&](bool holds, std::string_view kind, int64_t number) {
      require(holds, "the attribute {} must be {}", spec.name, kind);
      given[spec.name] = number;
    };
    const ge::AttrDef::ValueCase held = value.value_case();
    switch (spec.kind) {
      case AttributeSpec::kInteger: expect(held == ge::AttrDef::kI, "an integer", value.i()); break;
      case AttributeSpec::kFlag:
        expect(held == ge::AttrDef::kB, "a boolean", value.b() ? 1 : 0);
        break;
      case AttributeSpec::kDType: expect(held == ge::AttrDef::kDt, "a dtype", value.dt()); break;
      case AttributeSpec::kFixedReal:
        const int64_t fixed = spec.fallback.value_or(0);
        expect(held == ge::AttrDef::kF && value.f() == static_cast<float>(fixed), "its default",
               fixed);
    }
  }
  return complete_attributes(op, given);
}

/// Takes the bytes out of the message, since a model's weights should not be in memory twice.
SharedTensor take_constant(ge::OpDef& def) {
  const auto found = def.mutable_attr()->find("value");
  require(found != def.mutable_attr()->end() && found->second.has_t(),
          "the attribute value is missing");
  ge::TensorDef& tensor = *found->second.mutable_t();
  const TensorType type = read_type(tensor.desc());
  require(std::ssize(tensor.data()) == type.bytes(), "a {} needs {} bytes, but the value has {}",
          type, type.bytes(), tensor.data().size());
  auto bytes = std::make_shared<std::string>(std::move(*tensor.mutable_data()));
  if (type.dtype == DType::boolean) {
    for (char& byte : *bytes) byte = byte != 0 ? 1 : 0;
  }
  return {Tensor::dense(bytes->data(), type.dtype, type.shape), bytes};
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
  std::vector<Edge> resolve(const pb::RepeatedPtrField<std::string>& edges) const {
    std::vector<Edge> producers;
    for (const std::string_view edge : edges) {
      if (edge.empty() || edge.ends_with(":-1")) continue;
      const size_t colon = std::min(edge.rfind(':'), edge.size() - 1);
      const auto found = positions_.find(edge.substr(0, colon));
      size_t port = SIZE_MAX;
      const char* end = edge.data() + edge.size();
      require(std::from_chars(edge.data() + colon + 1, end, port).ptr == end &&
                  found != positions_.end() && graph_.op(found->second).type() != "NetOutput" &&
                  std::cmp_less(port, graph_.op(found->second).output_desc_size()),
              "the edge '{:.80}' comes from no node's output", edge);
      producers.push_back({static_cast<size_t>(found->second), port});
    }
    return producers;
  }

  const std::vector<Edge>& producers(int op) const { return producers_[op]; }

  /// Producers before their consumers, and otherwise in the order of the file.
  std::vector<int> topological_order() const {
    std::vector<std::vector<int>> consumers(producers_.size());
    std::vector<size_t> waiting(producers_.size());
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (int op = 0; op < graph_.op_size(); ++op) {
      for (const Edge producer : producers_[op]) consumers[producer.node].push_back(op);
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
  std::vector<std::vector<Edge>> producers_;
};

std::vector<TensorType> infer_node(const Model& model, const Node& node, const ge::OpDef& def) {
  std::vector<Tensor> inputs;
  for (const Edge input : node.inputs) {
    const TensorType& type = model.type_at(input);
    inputs.push_back(
        Tensor::dense(model.nodes[input.node].value.view.data, type.dtype, type.shape));
  }
  std::vector<Signature> subgraphs(node.subgraphs.size());
  std::ranges::transform(node.subgraphs, subgraphs.begin(), &Model::signature);
  std::vector<TensorType> types = infer(*node.op, {inputs, node.attributes}, subgraphs);
  require(def.input_desc_size() >= std::ssize(inputs), "an input has no descriptor");
  for (int port = 0; port < std::ssize(inputs); ++port) {
    const TensorType described = read_type(def.input_desc(port));
    require(described == type_of(inputs[port]), "input {} is described as {}, but is {}",
            port_name(node.op->inputs, port, inputs.size()), described, type_of(inputs[port]));
  }
  return types;
}

Node read_node(const Model& model, ge::OpDef& def, std::vector<Edge> inputs,
               std::vector<Model> subgraphs) {
  const Operator& op = operator_named(def.type());
  Node node{def.name(), &op, std::move(inputs),   read_attributes(op, def),
            {},         {},  std::move(subgraphs)};
  if (op.inputs.empty()) {
    require(node.inputs.empty() && node.subgraphs.empty(), "{} takes no inputs", op.type);
    require(def.output_desc_size() > 0, "its output has no descriptor");
    if (op.type == "Const") node.value = take_constant(def);
    node.types = {node.value.owner ? type_of(node.value.view) : read_type(def.output_desc(0))};
  } else {
    node.types = infer_node(model, node, def);
  }
  require(def.output_desc_size() == std::ssize(node.types),
          "it has {} output descriptors, but needs {}", def.output_desc_size(), node.types.size());
  for (int port = 0; port < def.output_desc_size(); ++port) {
    const TensorType described = read_type(def.output_desc(port));
    require(described == node.types[port], "its output is described as {}, but is {}", described,
            node.types[port]);
  }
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

/// The subgraphs that no node has claimed yet, by name. As each is read once, none can run itself.
using Unclaimed = std::unordered_map<std::string, ge::GraphDef*>;

Model read_graph(ge::GraphDef& graph, Unclaimed& unclaimed, int depth);

std::vector<Model> read_subgraphs(const ge::OpDef& def, Unclaimed& unclaimed, int depth) {
  std::vector<Model> subgraphs;
  for (const std::string& name : def.subgraph_name()) {
    require(depth < kMaxSubgraphDepth, "subgraphs nest more than {} deep", kMaxSubgraphDepth);
    const auto claimed = unclaimed.extract(name);
    require(!claimed.empty(), "the subgraph '{:.80}' is missing, or is another node's", name);
    subgraphs.push_back(read_graph(*claimed.mapped(), unclaimed, depth + 1));
  }
  return subgraphs;
}

Model read_graph(ge::GraphDef& graph, Unclaimed& unclaimed, int depth) {
  const Edges edges(graph);
  Model model;
  std::vector<size_t> node_of(graph.op_size());
  const auto nodes_of = [&](std::vector<Edge> ops) {
    for (Edge& edge : ops) edge.node = node_of[edge.node];
    return ops;
  };
  for (const int op : edges.topological_order()) {
    ge::OpDef& def = *graph.mutable_op(op);
    if (def.type() == "NetOutput") {
      model.outputs = nodes_of(edges.producers(op));
      continue;
    }
    node_of[op] = model.nodes.size();
    model.nodes.push_back(at_node(def, [&] {
      return read_node(model, def, nodes_of(edges.producers(op)),
                       read_subgraphs(def, unclaimed, depth));
    }));
  }
  model.inputs = find_inputs(model.nodes);
  const std::vector<Edge> listed = nodes_of(edges.resolve(graph.output()));
  if (model.outputs.empty()) model.outputs = listed;
  require(listed.empty() || listed == model.outputs,
          "the graph's list of outputs differs from the inputs of its NetOutput");
  require(!model.outputs.empty(), "the graph has no output");
  return model;
}

void require_few_fields(pb::io::ZeroCopyInputStream& bytes) {
  pb::io::CodedInputStream stream(&bytes);
  int64_t budget = kMaxFields;
  count_fields(stream, *ge::ModelDef::descriptor(), 0, budget);
}

/// `open` gives the bytes from their start, each time that it is called.
template <typename Open>
Model read_model(int64_t size, Open open) {
  require(size <= kMaxAirBytes, "the graph is larger than the limit of {} bytes", kMaxAirBytes);
  require_few_fields(*open());
  // Protobuf would print its own line about a name that is no UTF-8.
  const pb::LogSilencer silence;
  ge::ModelDef file;
  require(file.ParseFromZeroCopyStream(open().get()), kDamaged);

  std::string_view version = file.custom_version();
  if (version.starts_with(kFormatPrefix)) {
    version.remove_prefix(kFormatPrefix.size());
    require(version == "1" || version == "2",
            "the file has format version {:.20}, but this jumar reads versions 1 and 2", version);
  }
  require(file.graph_size() > 0, "the file holds no graph");
  Unclaimed subgraphs;
  for (int n = 1; n < file.graph_size(); ++n) {
    subgraphs.emplace(file.graph(n).name(), file.mutable_graph(n));
  }
  return read_graph(*file.mutable_graph(0), subgraphs, 0);
}

std::unique_ptr<pb::io::ArrayInputStream> stream_of(std::string_view bytes) {
  return std::make_unique<pb::io::ArrayInputStream>(bytes.data(), static_cast<int>(bytes.size()));
}

}  // namespace

void require_few_fields(std::string_view bytes) { require_few_fields(*stream_of(bytes)); }

Model parse_air(std::string_view bytes) {
  return read_model(std::ssize(bytes), [&] { return stream_of(bytes); });
}

Model load_air(const std::filesystem::path& path) {
  // A regular file is read in pieces, so that only the parsed copy of its weights is in memory.
  std::error_code irregular;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path, irregular));
  std::ifstream file;
  if (!irregular) file.open(path, std::ios::binary);
  const std::string bytes = file.is_open() ? "" : read_file(path, kMaxAirBytes);
  try {
    if (!file.is_open()) return parse_air(bytes);
    return read_model(size, [&] {
      constexpr int kPiece = 1 << 16;
      file.clear();
      return std::make_unique<pb::io::IstreamInputStream>(&file.seekg(0), kPiece);
    });
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", path.string(), error.what());
  }
}

}  // namespace jumar::graph
