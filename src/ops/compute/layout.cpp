#include "core/checks.h"
#include "core/copy.h"
#include "core/thread_pool.h"
#include "ops/compute/compute.h"
#include "ops/compute/lanes.h"
#include "ops/compute/vectorized.h"

namespace jumar::ops {
namespace {

/// Stores from a register, which is quicker than copying a block again and again.
void fill_dense(const Tensor& value, const Tensor& to) {
  visit_size(to.element_size(), [&]<typename T>(T element) {
    convert(value.data, value.dtype, &element, to.dtype, 1);
    parallel_for(
        ceil_div(to.count(), kBlock), grain_for(kBlock * sizeof(T)),
        [&](int64_t begin, int64_t end) {
          vectorized([element, out = to.as<T>(), begin, last = std::min(end * kBlock, to.count())] {
#pragma omp simd
            for (int64_t i = begin * kBlock; i < last; ++i) out[i] = element;
          });
        });
  });
}

}  // namespace

void cast(const Tensor& from, const Tensor& to) {
  const int64_t count = to.count();
  if (count == 1) return convert(from.data, from.dtype, to.data, to.dtype, 1);
  if (count == 0 || same_view(from, to)) return;
  const Tensor source = from.expand(to.shape);
  const Sequence elements(source, to.dtype);
  if (elements.is_constant() && to.is_dense() && lane_of(to.dtype) != DType::complex128)
    return fill_dense(from, to);
  const int read_axis = closest_axis(source);
  if (from.dtype == to.dtype && read_axis >= 0 && source.strides[read_axis] > 0) {
    return copy(source, to);  // It has tiles for a transposition.
  }
  const Sequence results(to, to.dtype);
  const int64_t grain = grain_for(kBlock * (from.element_size() + to.element_size()));
  parallel_for(ceil_div(count, kBlock), grain, [&](int64_t begin, int64_t end) {
    Block buffer;
    const void* lanes = nullptr;
    for_blocks(begin * kBlock, std::min(end * kBlock, count), [&](int64_t first, int64_t some) {
      if (!elements.is_constant()) {
        lanes = elements.read(first, some, results.place(first, some, &buffer));
      } else if (lanes == nullptr) {
        lanes = elements.read(first, some, &buffer);
      }
      results.write(first, some, lanes);
    });
  });
}

void arange(const Tensor& start, const Tensor& step, const Tensor& out) {
  const bool whole = kIntegerTypes.contains(start.dtype) && kIntegerTypes.contains(step.dtype);
  const DType lane = whole ? DType::int64 : DType::float64;
  const Sequence results(out, lane);
  visit_dtype<DTypeSet{DType::int64, DType::float64}>(lane, [&]<typename T>(T origin) {
    T stride{};
    convert(start.data, start.dtype, &origin, lane, 1);
    convert(step.data, step.dtype, &stride, lane, 1);
    parallel_for(out.count(), grain_for(sizeof(T)), [&](int64_t begin, int64_t end) {
      Block buffer;
      for_blocks(begin, end, [&](int64_t first, int64_t count) {
        T* to = results.place<T>(first, count, &buffer);
        const auto base = static_cast<T>(first);
        vectorized([=] {
#pragma omp simd
          for (int32_t i = 0; i < static_cast<int32_t>(count); ++i)
            to[i] = origin + (base + i) * stride;
        });
        results.write(first, count, to);
      });
    });
  });
}

Shape joined_shape(std::span<const Tensor> parts, int axis) {
  Shape shape = parts[0].shape.with(axis, 0);
  for (const Tensor& part : parts) {
    require(part.rank() == shape.rank() && part.shape.with(axis, shape[axis]) == shape,
            "shapes {} and {} cannot be joined along dimension {}", parts[0].shape, part.shape,
            axis);
    shape[axis] += part.shape[axis];
    checked_count(shape);
  }
  return shape;
}

void concatenate(std::span<const Tensor> parts, int axis, const Tensor& out) {
  int64_t start = 0;
  for (const Tensor& part : parts) {
    cast(part, out.narrow(axis, start, part.shape[axis]));
    start += part.shape[axis];
  }
}

void pad(const Tensor& x, const Dims& low, const Tensor& value, const Tensor& out) {
  const Tensor filler = value.reshape({});
  Tensor from = x;
  Tensor to = out;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t length = out.shape[axis];
    const int64_t begin = std::clamp<int64_t>(low[axis], 0, length);
    const int64_t end = std::clamp<int64_t>(low[axis] + x.shape[axis], begin, length);
    cast(filler, to.narrow(axis, 0, begin));
    cast(filler, to.narrow(axis, end, length - end));
    from = from.narrow(axis, begin - low[axis], end - begin);
    to = to.narrow(axis, begin, end - begin);
  }
  cast(from, to);
}

}  // namespace jumar::ops
