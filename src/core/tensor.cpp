#include "core/tensor.h"

#include <sys/mman.h>

#include <cstdlib>

namespace jumar {
namespace {

/// The largest step between elements, in bytes, and how many bytes the other axes then span.
struct Period {
  int64_t step = 0;
  int64_t span = 0;
};

Period period_of(const Tensor& tensor) {
  const ByteRange extent = tensor.extent();
  int64_t stride = 0;
  int64_t size = 1;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.shape[axis] > 1 && std::abs(tensor.strides[axis]) > stride) {
      stride = std::abs(tensor.strides[axis]);
      size = tensor.shape[axis];
    }
  }
  const int64_t step = stride * tensor.element_size();
  return {step, static_cast<int64_t>(extent.end - extent.begin) - step * (size - 1)};
}

}  // namespace

bool Tensor::is_dense() const {
  int64_t stride = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != stride) return empty();
    stride *= shape[axis];
  }
  return true;
}

ByteRange Tensor::extent() const {
  const auto origin = reinterpret_cast<uintptr_t>(data);
  if (empty()) return {origin, origin};
  int64_t low = 0;
  int64_t high = 1;
  for (int axis = 0; axis < rank(); ++axis) {
    (strides[axis] < 0 ? low : high) += (shape[axis] - 1) * strides[axis];
  }
  return {origin + low * element_size(), origin + high * element_size()};
}

Tensor Tensor::expand(const Shape& to) const {
  require(broadcast(shape, to) == to, "shape {} does not broadcast to {}", shape, to);
  Tensor view{data, dtype, to, to};
  for (int axis = 0; axis < to.rank(); ++axis) {
    const int own = axis - (to.rank() - rank());
    view.strides[axis] = own >= 0 && shape[own] == to[axis] ? strides[own] : 0;
  }
  return view;
}

Tensor Tensor::permute(const Dims& order) const {
  Tensor view = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    view.shape[axis] = shape[static_cast<int>(order[axis])];
    view.strides[axis] = strides[static_cast<int>(order[axis])];
  }
  return view;
}

Tensor Tensor::narrow(int axis, int64_t start, int64_t length) const {
  Tensor view = *this;
  view.shape[axis] = length;
  if (!view.empty()) view.data += start * strides[axis] * element_size();
  return view;
}

std::optional<Tensor> Tensor::try_reshape(const Shape& to) const {
  Tensor view = dense(data, dtype, to);
  if (is_dense()) return view;
  // From the innermost axis out, each new axis takes its share of a run of evenly spaced elements.
  int source = rank();
  int64_t run = 1;
  int64_t stride = 1;
  for (int axis = to.rank() - 1; axis >= 0; --axis) {
    while (run % to[axis] != 0) {
      if (shape[--source] == 1) continue;
      if (run == 1) stride = strides[source];
      if (strides[source] != stride * run) return std::nullopt;
      run *= shape[source];
    }
    view.strides[axis] = stride;
    stride *= to[axis];
    run /= to[axis];
  }
  return view;
}

Tensor Tensor::reshape(const Shape& to) const {
  const std::optional<Tensor> view = to.count() == count() ? try_reshape(to) : std::nullopt;
  if (!view) fail("a view of shape {} and strides {} cannot take shape {}", shape, strides, to);
  return *view;
}

bool overlaps(const Tensor& a, const Tensor& b) {
  const ByteRange x = a.extent();
  const ByteRange y = b.extent();
  if (std::max(x.begin, y.begin) >= std::min(x.end, y.end)) return false;
  // Column slices of one matrix interleave: within a row, each keeps to its own window.
  const Period first = period_of(x.begin <= y.begin ? a : b);
  const Period second = period_of(x.begin <= y.begin ? b : a);
  if (first.step == 0 || first.step != second.step) return true;
  const int64_t shift = std::abs(static_cast<int64_t>(y.begin - x.begin)) % first.step;
  return shift < first.span || shift + second.span > first.step;
}

bool overlaps_itself(const Tensor& tensor) {
  if (tensor.is_dense()) return false;
  // Every axis must step past all that the axes with smaller strides cover.
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.shape[axis] == 1) continue;
    const int64_t stride = std::abs(tensor.strides[axis]);
    int64_t covered = 0;
    for (int other = 0; other < tensor.rank(); ++other) {
      const int64_t step = std::abs(tensor.strides[other]);
      if (other != axis && step <= stride) covered += (tensor.shape[other] - 1) * step;
    }
    if (stride <= covered) return true;
  }
  return false;
}

bool same_view(const Tensor& a, const Tensor& b) {
  if (a.data != b.data || a.dtype != b.dtype || a.shape != b.shape) return false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

Array::Array(DType dtype, const Shape& shape) {
  constexpr int64_t kCacheLine = 64;
  constexpr int64_t kHugePage = 2 << 20;
  const int64_t bytes = std::max<int64_t>(checked_count(shape) * size_of(dtype), 1);
  const int64_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  memory_.reset(std::aligned_alloc(alignment, round_up(bytes, alignment)));
  if (!memory_) fail(Status::out_of_memory, "no memory for a {} tensor of shape {}", dtype, shape);
  if (alignment == kHugePage) madvise(memory_.get(), round_up(bytes, alignment), MADV_HUGEPAGE);
  view_ = Tensor::dense(memory_.get(), dtype, shape);
}

void Array::Free::operator()(void* memory) const { std::free(memory); }

}  // namespace jumar
