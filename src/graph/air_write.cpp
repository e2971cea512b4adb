#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include "graph/air.h"
#include "graph/air_format.h"
#include "graph/operators.h"

namespace jumar::graph {
namespace {

using ListValue = ge::AttrDef::ListValue;
using AttrMap = google::protobuf::Map<std::string, ge::AttrDef>;

constexpr int64_t kFormatNd = 2;

ListValue& list_attribute(AttrMap& attributes, const std::string& name,
                          ListValue::ListValueType type) {
  ListValue& list = *attributes[name].mutable_list();
  list.set_val_type(type);
  return list;
}

void describe(const TensorType& type, ge::TensorDescriptor& descriptor) {
  for (const auto& [dtype, number] : kDescriptorTypes) {
    if (dtype == type.dtype) descriptor.set_dtype(number);
  }
  descriptor.mutable_shape()->mutable_dim()->Add(type.shape.begin(), type.shape.end());
  descriptor.set_layout("ND");
  AttrMap& attributes = *descriptor.mutable_attr();
  attributes["format_for_int"].set_i(kFormatNd);
  attributes["origin_format"].set_s("ND");
  *list_attribute(attributes, "origin_shape", ListValue::VT_LIST_INT).mutable_i() =
      descriptor.shape().dim();
}

/// `side` is "input" or "output". GE finds a port's name in two parallel lists.
void add_port(ge::OpDef& op, std::string_view side, const std::string& name,
              const TensorType& type) {
  auto& ports = side == "input" ? *op.mutable_input_desc() : *op.mutable_output_desc();
  AttrMap& attributes = *op.mutable_attr();
  list_attribute(attributes, fmt::format("_{}_name_key", side), ListValue::VT_LIST_STRING)
      .add_s(name);
  list_attribute(attributes, fmt::format("_{}_name_value", side), ListValue::VT_LIST_INT)
      .add_i(ports.size());
  ge::TensorDescriptor& descriptor = *ports.Add();
  descriptor.set_name(name);
  describe(type, descriptor);
}

std::string edge(const Node& producer) { return producer.name + ":0"; }

void add_input(ge::OpDef& op, const std::string& name, const Node& producer) {
  op.add_input(edge(producer));
  add_port(op, "input", name, producer.type);
}

ge::OpDef& add_op(ge::GraphDef& graph, const std::string& name, std::string_view type) {
  ge::OpDef& op = *graph.add_op();
  op.set_name(name);
  op.set_type(std::string(type));
  op.set_id(graph.op_size() - 1);
  return op;
}

void add_node(ge::GraphDef& graph, const Model& model, const Node& node) {
  ge::OpDef& op = add_op(graph, node.name, node.op->type);
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    add_input(op, input_name(*node.op, port, node.inputs.size()), model.nodes[node.inputs[port]]);
  }
  if (node.op->type == "Data") add_port(op, "input", "x", node.type);
  add_port(op, "output", "y", node.type);

  AttrMap& attributes = *op.mutable_attr();
  for (const AttributeSpec& spec : node.op->attributes) {
    const int64_t value = node.attributes.at(spec.name);
    ge::AttrDef& attribute = attributes[std::string(spec.name)];
    spec.is_flag ? attribute.set_b(value != 0) : attribute.set_i(value);
  }
  if (node.value.owner) {
    ge::TensorDef& tensor = *attributes["value"].mutable_t();
    describe(node.type, *tensor.mutable_desc());
    tensor.set_data(node.value.view.data, node.type.bytes());
  }
}

ge::ModelDef to_model_def(const Model& model) {
  ge::ModelDef file;
  file.set_name("main");
  file.set_version(1);
  file.set_custom_version(fmt::format("{}{}", kFormatPrefix, kFormatVersion));
  ge::GraphDef& graph = *file.add_graph();
  graph.set_name("main");
  for (const Node& node : model.nodes) add_node(graph, model, node);
  for (const size_t input : model.inputs) graph.add_input(edge(model.nodes[input]));

  // Some readers look for the results in the graph's list, and some in a NetOutput.
  ge::OpDef& sink = add_op(graph, "NetOutput", "NetOutput");
  for (const size_t output : model.outputs) {
    add_input(sink, fmt::format("input{}", graph.output_size()), model.nodes[output]);
    graph.add_output(edge(model.nodes[output]));
  }
  return file;
}

}  // namespace

std::string to_air(const Model& model) {
  const ge::ModelDef file = to_model_def(model);
  require(file.ByteSizeLong() <= kMaxAirBytes, "the graph is larger than the limit of {} bytes",
          kMaxAirBytes);
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream buffer(&bytes);
    google::protobuf::io::CodedOutputStream stream(&buffer);
    stream.SetSerializationDeterministic(true);  // Sorts the maps, so that a build repeats exactly.
    file.SerializeWithCachedSizes(&stream);
  }
  require_few_fields(bytes);
  return bytes;
}

std::string to_air_text(const Model& model) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetUseShortRepeatedPrimitives(true);
  std::string text;
  printer.PrintToString(to_model_def(model), &text);
  return text;
}

}  // namespace jumar::graph
