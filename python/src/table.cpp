// The table of operators as Python functions, which jumar.ops hands out.
#include <nanobind/stl/string_view.h>

#include <complex>

#include "arrays.h"
#include "module.h"
#include "ops/table/operator.h"

namespace jumar::python {
namespace {

using nb::handle;
using ops::Kind;
using ops::Number;

int64_t integer_from(handle object, std::string_view name) {
  int64_t value = 0;
  if (!PyIndex_Check(object.ptr()) || !nb::try_cast(object, value)) {
    raise(PyExc_TypeError, "{} is {}, but must be an integer of 64 bits", name,
          nb::repr(object).c_str());
  }
  return value;
}

/// One of Python's own numbers.
std::optional<Number> literal_from(handle object, std::string_view name) {
  PyObject* raw = object.ptr();
  if (PyBool_Check(raw)) return Number(raw == Py_True);
  if (PyFloat_CheckExact(raw)) return Number(PyFloat_AsDouble(raw));
  if (PyComplex_CheckExact(raw)) {
    const std::complex value(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
    return Number(DType::complex128, &value);
  }
  if (!PyLong_Check(raw)) return std::nullopt;
  if (uint64_t large = 0; nb::try_cast(object, large)) return Number(DType::uint64, &large);
  return Number(integer_from(object, name));
}

/// NumPy's or PyTorch's, or its name.
DType dtype_from(handle object, std::string_view name) {
  const nb::str text(nb::getattr(object, "__name__", object));
  const std::string_view word = text.c_str();
  const std::optional<DType> dtype = dtype_named(word.substr(word.rfind('.') + 1));
  if (!dtype) {
    raise(PyExc_TypeError, "{} is {}, but must be a dtype", name, nb::repr(object).c_str());
  }
  return *dtype;
}

bool is_sequence(handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

/// Turns Python's objects into arguments, and keeps their memory alive.
class Arguments {
 public:
  ops::Value value(const ops::Parameter& parameter, handle object) {
    const std::string_view name = parameter.name;
    if (!object.is_valid() || object.is_none()) {
      if (parameter.required) raise(PyExc_TypeError, "{} is missing", name);
      return {};
    }
    switch (parameter.kind) {
      case Kind::operand:
        if (const auto number = literal_from(object, name)) return *number;
        [[fallthrough]];
      case Kind::mask: return tensor(object, name);
      case Kind::number: return number(object, name);
      case Kind::integer:
      case Kind::flag: return Number(integer_from(object, name));
      case Kind::integers: return integers(object, name);
      case Kind::tensors: return tensors(object, name);
      case Kind::dtype: return dtype_from(object, name);
    }
    return {};
  }

  /// The results are of the same library as this.
  handle first() const { return operands_.empty() ? handle() : operands_.front().object.ptr(); }

 private:
  Tensor tensor(handle object, std::string_view name) {
    return operands_.emplace_back(input(object, name)).view;
  }

  ops::Tensors tensors(handle object, std::string_view name) {
    if (!is_sequence(object)) raise(PyExc_TypeError, "{} must be a list of arrays", name);
    ops::Tensors list;
    for (const handle each : object) list.push_back(tensor(each, name));
    return list;
  }

  static Number number(handle object, std::string_view name) {
    if (const auto number = literal_from(object, name)) return *number;
    const Operand array = input(object, name);
    if (array.view.rank() != 0) raise(PyExc_TypeError, "{} must be one number", name);
    return {array.view.dtype, array.view.data};
  }

  static ops::Integers integers(handle object, std::string_view name) {
    if (!is_sequence(object)) return {integer_from(object, name)};
    ops::Integers list;
    for (const handle each : object) list.push_back(integer_from(each, name));
    return list;
  }

  std::vector<Operand> operands_;
};

nb::object call(const ops::Operator& op, const nb::args& positional, const nb::kwargs& named) {
  const std::vector<ops::Parameter>& parameters = op.parameters;
  if (positional.size() > parameters.size()) {
    raise(PyExc_TypeError, "too many arguments for {}", op.signature);
  }
  std::vector<handle> given(parameters.size());
  for (size_t n = 0; n < positional.size(); ++n) given[n] = positional[n];
  handle out = nb::none();
  handle engine = nb::none();
  for (const auto& [key, object] : named) {
    const auto name = nb::cast<std::string_view>(key);
    const size_t n =
        std::ranges::find(parameters, name, &ops::Parameter::name) - parameters.begin();
    if (name == "out" || name == "engine") {
      (name == "out" ? out : engine) = object;
    } else if (n < positional.size() || n == parameters.size()) {
      raise(PyExc_TypeError, "{} is unknown or given twice in {}", name, op.signature);
    } else {
      given[n] = object;
    }
  }

  Arguments arguments;
  std::vector<ops::Value> values;
  values.reserve(given.size());
  for (size_t n = 0; n < given.size(); ++n) {
    values.push_back(arguments.value(parameters[n], given[n]));
  }
  const ops::Call planned(op, std::move(values));
  const size_t count = planned.results().size();
  if (count > 1 && !out.is_none() && (!is_sequence(out) || nb::len(out) != count)) {
    raise(PyExc_TypeError, "out must be a tuple of {} arrays", count);
  }
  std::vector<Operand> results;
  std::vector<std::optional<Tensor>> views;
  for (const ops::Result& result : planned.results()) {
    if (out.is_none()) {
      results.push_back(allocate(result.dtype, result.shape, arguments.first()));
    } else {
      results.push_back(output(count > 1 ? out[views.size()] : nb::borrow(out), result.name));
    }
    views.emplace_back(results.back().view);
  }
  if (!out.is_none()) planned.require_outputs(views);
  const Engine chosen = engine_from(engine);
  {
    const BorrowedThreads threads(threads_behind(arguments.first()));
    const nb::gil_scoped_release unlocked;
    planned.run(views, chosen);
  }
  if (!out.is_none()) return nb::borrow(out);
  if (count == 1) return results[0].object;
  nb::list all;
  for (const Operand& result : results) all.append(result.object);
  return nb::tuple(all);
}

}  // namespace

void bind_table(nb::module_& module) {
  nb::dict table;
  for (const ops::Operator& op : ops::all_operators()) {
    const auto function = [&op](const nb::args& positional, const nb::kwargs& named) {
      try {
        return call(op, positional, named);
      } catch (const Error& error) {
        raise(exception_for(error), "{}: {}", op.name, error.what());
      }
    };
    const std::string name(op.name);
    const std::string doc = fmt::format("{}\n\nAlso takes out= and engine=.{}{}", op.signature,
                                        op.aclnn.empty() ? "" : " In aclnn: ", op.aclnn);
    table[name.c_str()] = nb::cpp_function(function, nb::name(name.c_str()), doc.c_str());
  }
  module.attr("_table") = table;
}

}  // namespace jumar::python
