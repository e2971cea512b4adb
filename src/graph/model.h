// A GE graph in memory. air.h reads and writes it, and executor.h runs it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/tensor.h"

namespace jumar::graph {

/// The most elements that a tensor in a graph may have.
inline constexpr int64_t kMaxTensorElements = int64_t{1} << 36;

struct TensorType {
  DType dtype = DType::float32;
  Shape shape;

  int64_t bytes() const { return shape.count() * size_of(dtype); }
  friend bool operator==(const TensorType&, const TensorType&) = default;
};

/// "float32[2, 3]".
std::string to_string(const TensorType& type);

inline TensorType type_of(const Tensor& tensor) { return {tensor.dtype, tensor.shape}; }

/// Sizes that nobody has validated yet. Refuses a negative one, and too many dimensions or
/// elements.
Shape checked_shape(std::span<const int64_t> sizes);

/// A view, and whatever keeps its memory alive.
struct SharedTensor {
  Tensor view;
  std::shared_ptr<const void> owner;

  /// Dense and uninitialised.
  static SharedTensor allocate(const TensorType& type);
};

/// An operator's integer and boolean attributes, by name.
using Attributes = std::map<std::string_view, int64_t>;

struct Operator;

/// One operator with its one result.
struct Node {
  std::string name;
  const Operator* op = nullptr;
  std::vector<size_t> inputs;  ///< Positions of earlier nodes.
  Attributes attributes;
  TensorType type;
  SharedTensor value;  ///< Of a Const.
};

struct Model {
  std::vector<Node> nodes;
  std::vector<size_t> inputs;  ///< Positions of the Data nodes, in the order of the arguments.
  std::vector<size_t> outputs;

  const TensorType& input_type(size_t n) const { return nodes[inputs[n]].type; }
  const TensorType& output_type(size_t n) const { return nodes[outputs[n]].type; }
};

}  // namespace jumar::graph

template <>
struct fmt::formatter<jumar::graph::TensorType> : jumar::ToStringFormatter {};
