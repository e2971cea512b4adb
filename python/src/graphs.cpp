// GE graphs, for jumar.jax.
#include <nanobind/stl/filesystem.h>

#include <vector>

#include "arrays.h"
#include "graph/air.h"
#include "graph/executor.h"
#include "module.h"

namespace jumar::python {
namespace {

nb::list run(const graph::Model& model, const nb::sequence& arguments, nb::handle engine) {
  std::vector<Operand> held;
  std::vector<Tensor> views;
  for (const nb::handle argument : arguments) {
    views.push_back(held.emplace_back(input(argument, "an argument")).view);
  }
  const Engine chosen = engine_from(engine);
  std::vector<graph::SharedTensor> results;
  {
    const nb::gil_scoped_release unlocked;
    results = graph::run(model, views, chosen);
  }
  nb::list arrays;
  for (const graph::SharedTensor& result : results) {
    const nb::capsule owner(new graph::SharedTensor(result), [](void* kept) noexcept {
      delete static_cast<graph::SharedTensor*>(kept);
    });
    arrays.append(adopt(result.view, owner));
  }
  return arrays;
}

}  // namespace

void bind_graphs(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<graph::Model>(module, "Graph")
      .def_static("load", &graph::load_air, nb::call_guard<nb::gil_scoped_release>())
      .def("run", run, "arguments"_a, "engine"_a = nb::none());
}

}  // namespace jumar::python
