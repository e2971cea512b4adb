// Any bytes are either refused with an Error, or are a graph that is safe to run.
#include <cstring>

#include "graph/air.h"
#include "graph/executor.h"

using namespace jumar;

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  graph::Model model;
  try {
    model = graph::parse_air({bytes, size});
  } catch (const Error&) {
    return 0;
  }

  int64_t elements = 0;
  for (const graph::Node& node : model.nodes) elements += node.type.shape.count();
  if (elements > 1 << 16) return 0;

  std::vector<Array> arrays;
  std::vector<Tensor> arguments;
  for (size_t n = 0; n < model.inputs.size(); ++n) {
    const graph::TensorType& type = model.input_type(n);
    arguments.push_back(arrays.emplace_back(type.dtype, type.shape).view());
    // Indices of 0, of -1 and far out of range.
    std::memset(arguments.back().data, static_cast<int>((size + n) % 3) - 1, type.bytes());
  }
  try {
    graph::run(model, arguments, Engine::native);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
