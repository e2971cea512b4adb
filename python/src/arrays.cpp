#include "arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <string>

#include "core/checks.h"

namespace jumar::python {
namespace {

using Code = nb::dlpack::dtype_code;

/// How NumPy and DLPack spell a dtype. NumPy gets its bfloat16 from the package ml_dtypes.
struct Spelling {
  DType dtype;
  int number;
  char kind;
  Code code;
};

constexpr Spelling kSpellings[] = {
    {DType::float32, NPY_FLOAT32, 'f', Code::Float},
    {DType::int64, NPY_INT64, 'i', Code::Int},
    {DType::int32, NPY_INT32, 'i', Code::Int},
    {DType::float64, NPY_FLOAT64, 'f', Code::Float},
    {DType::float16, NPY_FLOAT16, 'f', Code::Float},
    {DType::int16, NPY_INT16, 'i', Code::Int},
    {DType::int8, NPY_INT8, 'i', Code::Int},
    {DType::uint8, NPY_UINT8, 'u', Code::UInt},
    {DType::uint16, NPY_UINT16, 'u', Code::UInt},
    {DType::uint32, NPY_UINT32, 'u', Code::UInt},
    {DType::uint64, NPY_UINT64, 'u', Code::UInt},
    {DType::boolean, NPY_BOOL, 'b', Code::Bool},
    {DType::complex64, NPY_COMPLEX64, 'c', Code::Complex},
    {DType::complex128, NPY_COMPLEX128, 'c', Code::Complex},
    {DType::bfloat16, NPY_NOTYPE, '\0', Code::Bfloat},
};

template <typename T>
nb::object own(T* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(reinterpret_cast<PyObject*>(made));
}

PyArrayObject* as_array(nb::handle object) {
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

nb::handle descriptor_of(PyArrayObject* array) {
  return reinterpret_cast<PyObject*>(PyArray_DESCR(array));
}

/// A new reference, which is what NumPy's constructors take.
PyArray_Descr* new_descriptor(DType dtype) {
  if (dtype != DType::bfloat16) {
    return PyArray_DescrFromType(std::ranges::find(kSpellings, dtype, &Spelling::dtype)->number);
  }
  const nb::object package = nb::steal(PyImport_ImportModule("ml_dtypes"));
  if (!package.is_valid()) {
    raise(PyExc_ImportError, "a NumPy array of bfloat16 needs: pip install ml_dtypes");
  }
  const nb::object type = package.attr("bfloat16");
  PyArray_Descr* descriptor = nullptr;
  if (PyArray_DescrConverter(type.ptr(), &descriptor) == 0) throw nb::python_error();
  return descriptor;
}

nb::object cast(nb::handle object, DType dtype) {
  return own(PyArray_FromAny(object.ptr(), new_descriptor(dtype), 0, 0,
                             NPY_ARRAY_FORCECAST | NPY_ARRAY_CARRAY_RO, nullptr));
}

DType dtype_of(PyArrayObject* array, std::string_view name) {
  const PyArray_Descr* descriptor = PyArray_DESCR(array);
  if (!PyTypeNum_ISUSERDEF(descriptor->type_num)) {
    for (const Spelling& each : kSpellings) {
      if (each.kind == descriptor->kind && size_of(each.dtype) == PyArray_ITEMSIZE(array)) {
        return each.dtype;
      }
    }
  } else if (std::string_view(
                 nb::type_name(reinterpret_cast<PyObject*>(descriptor->typeobj)).c_str())
                 .ends_with("bfloat16")) {
    return DType::bfloat16;
  }
  raise(PyExc_TypeError, "{} has the dtype {}, which jumar does not have", name,
        nb::str(descriptor_of(array)).c_str());
}

bool is_aligned(const Tensor& view) {
  const bool pair = view.dtype == DType::complex64 || view.dtype == DType::complex128;
  const int64_t alignment = view.element_size() / (pair ? 2 : 1);
  return (reinterpret_cast<uintptr_t>(view.data) & (alignment - 1)) == 0 || view.empty();
}

/// Empty if the elements are misaligned, or have the other byte order.
std::optional<Tensor> view_of(PyArrayObject* array, std::string_view name) {
  Tensor view{static_cast<std::byte*>(PyArray_DATA(array)), dtype_of(array, name), {}, {}};
  require_rank_limit(name, PyArray_NDIM(array));
  const int64_t size = view.element_size();
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    const int64_t stride = PyArray_STRIDE(array, axis);
    if (stride % size != 0 && PyArray_DIM(array, axis) > 1) return std::nullopt;
    view.shape.push_back(PyArray_DIM(array, axis));
    view.strides.push_back(stride / size);
  }
  checked_count(view.shape);
  if (!PyArray_ISNOTSWAPPED(array) || !is_aligned(view)) return std::nullopt;
  return view;
}

Operand from_numpy(nb::object array, std::string_view name) {
  if (const auto view = view_of(as_array(array), name)) return {*view, std::move(array)};
  const DType dtype = dtype_of(as_array(array), name);
  array = own(PyArray_CastToType(as_array(array), new_descriptor(dtype), 0));
  return {*view_of(as_array(array), name), array};
}

/// The module torch if `object` is one of its tensors. Never imports it.
nb::object torch_of(nb::handle object) {
  if (!object.is_valid() || PyArray_Check(object.ptr())) return {};
  const nb::handle torch = PyDict_GetItemString(PyImport_GetModuleDict(), "torch");
  const nb::object type = torch.is_valid() ? nb::getattr(torch, "Tensor", nb::none()) : nb::none();
  return !type.is_none() && nb::isinstance(object, type) ? nb::borrow(torch) : nb::object();
}

/// Calls the exporter itself: nanobind would swallow its reason for refusing.
nb::object export_dlpack(nb::handle object) {
  using namespace nb::literals;
  try {
    return object.attr("__dlpack__")("max_version"_a = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return object.attr("__dlpack__")();
}

template <typename Access>
Operand from_dlpack(nb::handle object, std::string_view name) {
  if (torch_of(object).is_valid()) {
    require(!nb::cast<bool>(object.attr("requires_grad")),
            "{} requires a gradient: detach it, or use jumar.torch", name);
    require(!nb::cast<bool>(object.attr("is_neg")()),
            "{} has its negative bit set: call resolve_neg()", name);
  }
  Access array;
  require(nb::try_cast(export_dlpack(object), array, false), "{} is read-only", name);
  require(array.device_type() == nb::device::cpu::value, "{} is not in the CPU's memory", name);
  require_rank_limit(name, static_cast<int64_t>(array.ndim()));
  const nb::dlpack::dtype type = array.dtype();
  const auto* spelling = std::ranges::find_if(kSpellings, [&](const Spelling& each) {
    return Code{type.code} == each.code && type.bits == 8 * size_of(each.dtype) && type.lanes == 1;
  });
  if (spelling == std::end(kSpellings)) {
    raise(PyExc_TypeError, "{} has the dtype {}, which jumar does not have", name,
          nb::str(nb::getattr(object, "dtype", nb::str("of an unknown name"))).c_str());
  }
  auto* data = static_cast<std::byte*>(array.data_handle()) + array.byte_offset();
  const Tensor view{data, spelling->dtype, Shape(std::span(array.shape_ptr(), array.ndim())),
                    Strides(std::span(array.stride_ptr(), array.ndim()))};
  checked_count(view.shape);
  require(view.data != nullptr || view.empty(), "{} has no memory behind it", name);
  require(is_aligned(view), "{} is not aligned to its elements", name);
  return {view, nb::borrow(object), nb::ndarray<nb::ro>(array)};
}

bool is_literal(nb::handle object) {
  PyObject* raw = object.ptr();
  return PyLong_Check(raw) || PyFloat_CheckExact(raw) || PyComplex_CheckExact(raw) ||
         PyList_Check(raw) || PyTuple_Check(raw) || PyRange_Check(raw);
}

/// A memoryview of an object that has the buffer protocol, and nothing of any other.
nb::object memory_of(nb::handle object) {
  nb::object memory = nb::steal(PyMemoryView_FromObject(object.ptr()));
  if (memory.is_valid()) return memory;
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw nb::python_error();
  PyErr_Clear();
  return {};
}

nb::object to_numpy(nb::handle object) {
  const bool plain = is_literal(object) || PyArray_IsScalar(object.ptr(), Generic);
  const nb::object memory = plain ? nb::object() : memory_of(object);
  return own(
      PyArray_FromAny(memory.is_valid() ? memory.ptr() : object.ptr(), nullptr, 0, 0, 0, nullptr));
}

/// bool < integer < float < complex.
int kind_rank(DType dtype) {
  switch (std::ranges::find(kSpellings, dtype, &Spelling::dtype)->code) {
    case Code::Bool: return 0;
    case Code::Int:
    case Code::UInt: return 1;
    case Code::Complex: return 3;
    default: return 2;
  }
}

}  // namespace

void import_numpy() {
  if (_import_array() < 0) throw nb::python_error();
}

Operand input(nb::handle object, std::string_view name, std::optional<DType> preferred) {
  if (PyArray_Check(object.ptr())) return from_numpy(nb::borrow(object), name);
  if (nb::hasattr(object.type(), "__dlpack__") && !PyArray_IsScalar(object.ptr(), Generic)) {
    return from_dlpack<nb::ndarray<nb::ro>>(object, name);
  }
  if (object.is_none()) raise(PyExc_TypeError, "{} is None, but must be an array", name);
  Operand found = from_numpy(to_numpy(object), name);
  if (preferred && *preferred != found.view.dtype && is_literal(object) &&
      (found.view.empty() || kind_rank(found.view.dtype) <= kind_rank(*preferred))) {
    return from_numpy(cast(object, *preferred), name);
  }
  return found;
}

Operand index_input(nb::handle object, std::string_view name) {
  Operand found = input(object, name);
  const DType dtype = found.view.dtype;
  if (dtype == DType::int64 || dtype == DType::int32 || found.lease.is_valid()) return found;
  if (kind_rank(dtype) != 1 && !(found.view.empty() && is_literal(object))) return found;
  if (dtype == DType::uint64 && !found.view.empty()) {
    // It would wrap to a negative index, which may be a valid one.
    const auto largest = nb::cast<uint64_t>(nb::int_(found.object.attr("max")()));
    require(largest <= INT64_MAX, "{} holds {}, which does not fit int64", name, largest);
  }
  return from_numpy(cast(found.object, DType::int64), name);
}

void promote(Operand& a, Operand& b) {
  if (a.view.dtype == b.view.dtype || a.lease.is_valid() || b.lease.is_valid()) return;
  const nb::object common = nb::module_::import_("numpy").attr("promote_types")(
      descriptor_of(as_array(a.object)), descriptor_of(as_array(b.object)));
  for (Operand* each : {&a, &b}) *each = from_numpy(each->object.attr("astype")(common), "result");
}

Operand output(nb::handle object, std::string_view name) {
  nb::object array = nb::borrow(object);
  if (!PyArray_Check(object.ptr())) {
    // The buffer protocol comes first here, because only it shows that JAX's arrays are immutable.
    if (const nb::object memory = memory_of(object); memory.is_valid()) {
      array = to_numpy(memory);
    } else if (nb::hasattr(object.type(), "__dlpack__")) {
      return from_dlpack<nb::ndarray<>>(object, name);
    } else {
      raise(PyExc_TypeError, "{} is a {}, but must be an array", name,
            nb::inst_name(object).c_str());
    }
  }
  require(PyArray_ISWRITEABLE(as_array(array)), "{} is read-only", name);
  const std::optional<Tensor> view = view_of(as_array(array), name);
  require(view.has_value(), "{} must be aligned, and have the machine's byte order", name);
  return {*view, array};
}

Operand allocate(DType dtype, const Shape& shape, nb::handle like) {
  checked_count(shape);
  require_rank_limit("out", shape.rank());
  if (const nb::object torch = torch_of(like); torch.is_valid()) {
    using namespace nb::literals;
    nb::list sizes;
    for (const int64_t size : shape) sizes.append(size);
    const nb::object type = torch.attr(std::string(to_string(dtype)).c_str());
    nb::object tensor = torch.attr("empty")(sizes, "dtype"_a = type, "device"_a = "cpu");
    void* data = PyLong_AsVoidPtr(tensor.attr("data_ptr")().ptr());
    return {Tensor::dense(data, dtype, shape), std::move(tensor)};
  }
  nb::object array = own(PyArray_NewFromDescr(&PyArray_Type, new_descriptor(dtype), shape.rank(),
                                              shape.begin(), nullptr, nullptr, 0, nullptr));
  void* data = PyArray_DATA(as_array(array));
  return {Tensor::dense(data, dtype, shape), std::move(array)};
}

nb::object adopt(const Tensor& view, nb::object owner) {
  nb::object array =
      own(PyArray_NewFromDescr(&PyArray_Type, new_descriptor(view.dtype), view.rank(),
                               view.shape.begin(), nullptr, view.data, NPY_ARRAY_CARRAY, nullptr));
  if (PyArray_SetBaseObject(as_array(array), owner.release().ptr()) < 0) throw nb::python_error();
  return array;
}

const OpenMp& threads_behind(nb::handle object) {
  static constexpr OpenMp kNone;
  const nb::object torch = torch_of(object);
  if (!torch.is_valid()) return kNone;
  torch.attr("get_num_threads")();  // On a new thread, this is what hands the setting to OpenMP.
  static const OpenMp runtime = OpenMp::used_by("libtorch_cpu.so");
  return runtime;
}

}  // namespace jumar::python
