// Python's arrays as tensors. NumPy's are read through its C interface, which costs far less than
// DLPack and is the only way to its bfloat16 arrays. Everything here needs the GIL.
#pragma once

#include <nanobind/ndarray.h>

#include <optional>
#include <string_view>

#include "core/borrowed_threads.h"
#include "core/tensor.h"
#include "module.h"

namespace jumar::python {

/// A view, and the object that keeps its memory alive.
struct Operand {
  Tensor view;
  nb::object object;
  nb::ndarray<nb::ro> lease = {};  ///< Held if the memory came over DLPack.
};

void import_numpy();

/// A NumPy array, anything with DLPack or the buffer protocol, or what `numpy.asarray` takes.
/// Copies only memory that is misaligned or has the other byte order. Python's own numbers and
/// lists become `preferred` where that is of their kind or a higher one.
Operand input(nb::handle object, std::string_view name, std::optional<DType> preferred = {});

/// `input`, with NumPy's other integer types widened to int64.
Operand index_input(nb::handle object, std::string_view name);

/// Gives two NumPy operands their common dtype. Leaves any others as they are.
void promote(Operand& a, Operand& b);

/// Memory that can be written in place.
Operand output(nb::handle object, std::string_view name);

/// An uninitialised array: a PyTorch tensor if `like` is one, and otherwise NumPy's.
Operand allocate(DType dtype, const Shape& shape, nb::handle like);

/// A NumPy array over memory that `owner` keeps alive. The view must be dense.
nb::object adopt(const Tensor& view, nb::object owner);

/// PyTorch's OpenMP runtime for one of its tensors, and an empty one for anything else.
const OpenMp& threads_behind(nb::handle object);

}  // namespace jumar::python
