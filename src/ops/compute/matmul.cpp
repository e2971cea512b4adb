#include <functional>
#include <vector>

#include "core/copy.h"
#include "core/gemm.h"
#include "core/loop.h"
#include "core/thread_pool.h"
#include "ops/common/caches.h"
#include "ops/compute/compute.h"
#include "ops/compute/fold.h"
#include "ops/compute/lanes.h"
#include "ops/compute/vectorized.h"

namespace jumar::ops {
namespace {

/// The operands with one batch shape. `start` has no data if there is none.
struct Product {
  Tensor a, b, start, out;

  int rank() const { return out.rank(); }
  Loop<4> batches() const {
    return {out.shape.slice(0, rank() - 2), {a.strides, b.strides, start.strides, out.strides}};
  }
};

Matrix matrix_at(const Tensor& tensor, int64_t offset) {
  if (tensor.data == nullptr) return {nullptr, tensor.dtype};
  return {tensor.data + offset * tensor.element_size(), tensor.dtype,
          tensor.strides[tensor.rank() - 2], tensor.strides.back()};
}

/// One tall product packs a shared `b` once, where a batch would pack it each time.
Product stacked(const Product& p) {
  const int64_t k = p.a.shape.back();
  const int64_t n = p.out.shape.back();
  const int64_t m = p.out.count() / n;
  Tensor b = p.b;
  for (int axis = 0; axis < p.rank() - 2; ++axis) {
    if (b.strides[axis] != 0 && b.shape[axis] > 1) return p;
    b.shape[axis] = 1;
  }
  const auto a = p.a.try_reshape({m, k});
  const auto start = p.start.try_reshape({m, n});
  const auto out = p.out.try_reshape({m, n});
  return a && start && out ? Product{*a, b.reshape({k, n}), *start, *out} : p;
}

template <typename T>
T dot(const T* x, const T* y, int64_t count) {
  T total;
  vectorized([=, total = &total] {
    Fold sum(T{}, std::plus());
    int64_t done = 0;
    for (; done + sum.kStep <= count; done += sum.kStep) {
      for (int64_t i = 0; i < sum.kStep; i += sum.kWidth) prefetch(x + done + i, 4 << 10);
      sum.step([=](int64_t i) { return x[done + i] * y[done + i]; });
    }
    *total = sum.finish(count - done, [=](int64_t i) { return x[done + i] * y[done + i]; });
  });
  return total;
}

/// Multiplies each row of `matrix` by `vector`. A GEMM would have to transpose the rows, and would
/// leave a single one to one thread.
void multiply_rows(const Tensor& matrix, const Tensor& vector, const Tensor& out) {
  const DType lane = lane_of(out.dtype);
  const int64_t length = vector.count();
  constexpr int64_t kSegment = sizeof(Block) / sizeof(double);
  const int64_t segments = ceil_div(length, kSegment);
  const Sequence left(matrix, lane);
  const Sequence right(vector, lane);
  const Array partial(lane, {out.count(), segments});
  visit_dtype<kLaneTypes & kFloatTypes>(lane, [&]<typename T>(T) {
    T* sums = partial.view().as<T>();
    const int64_t grain = grain_for(std::min(length, kSegment) * sizeof(T));
    parallel_for(out.count() * segments, grain, [&](int64_t begin, int64_t end) {
      std::array<Block, 2> buffers;
      for (int64_t n = begin; n < end; ++n) {
        const int64_t first = n % segments * kSegment;
        const int64_t count = std::min(kSegment, length - first);
        sums[n] = dot(left.read<T>(n / segments * length + first, count, &buffers[0]),
                      right.read<T>(first, count, &buffers[1]), count);
      }
    });
  });
  reduce(Reduction::sum, partial.view(), {1}, out);
}

void multiply_floats(const Product& p) {
  constexpr int64_t kShortestRow = 128;
  const Loop<4> batches = p.batches();
  const int last = p.rank() - 1;
  if (batches.count() == 1 && p.start.data == nullptr && p.a.shape[last] >= kShortestRow) {
    if (p.out.shape[last] == 1 && p.a.strides[last] == 1) return multiply_rows(p.a, p.b, p.out);
    if (p.out.shape[last - 1] == 1 && p.b.strides[last - 1] == 1)
      return multiply_rows(axis_last(p.b, last - 1), p.a, p.out);
  }
  std::vector<Gemm> products;
  products.reserve(batches.count());
  batches.for_each(0, batches.count(), [&](const auto& at) {
    products.push_back({.m = p.out.shape[p.rank() - 2],
                        .n = p.out.shape.back(),
                        .k = p.a.shape.back(),
                        .a = matrix_at(p.a, at[0]),
                        .b = matrix_at(p.b, at[1]),
                        .start = matrix_at(p.start, at[2]),
                        .c = p.out.data + at[3] * p.out.element_size(),
                        .c_dtype = p.out.dtype,
                        .c_stride = p.out.strides[p.rank() - 2]});
  });
  parallel_gemm(products);
}

double largest_magnitude(const Tensor& x) {
  Dims axes;
  for (int axis = 0; axis < x.rank(); ++axis) axes.push_back(axis);
  double low = 0;
  double high = 0;
  reduce(Reduction::min, x, axes, Tensor::dense(&low, DType::float64, {}));
  reduce(Reduction::max, x, axes, Tensor::dense(&high, DType::float64, {}));
  return std::max(-low, high);
}

/// The dtype that the products add up in. Doubles are exact for the integers of a quantised model.
DType sum_dtype(const Tensor& a, const Tensor& b, const Tensor& out) {
  using enum DType;
  if (kFloatTypes.contains(a.dtype)) {
    return a.dtype == float64 || b.dtype == float64 ? float64 : float32;
  }
  const double bound =
      largest_magnitude(a) * largest_magnitude(b) * static_cast<double>(a.shape.back());
  return out.dtype == int32 && bound < 0x1p31 ? float64 : int64;
}

/// For sums that may wrap, which are rare, so a plain loop will do. All are int64.
void multiply_integers(const Product& p) {
  const int last = p.rank() - 1;
  const Loop<3> elements(p.out.shape,
                         {p.a.strides.with(last, 0), p.b.strides.with(last - 1, 0), p.out.strides});
  const int64_t depth = p.a.shape.back();
  parallel_for(elements.count(), grain_for(16 * depth), [&](int64_t begin, int64_t end) {
    elements.for_each(begin, end, [&](const auto& at) {
      int64_t sum = 0;
      for (int64_t k = 0; k < depth; ++k) {
        sum += p.a.as<int64_t>()[at[0] + k * p.a.strides[last]] *
               p.b.as<int64_t>()[at[1] + k * p.b.strides[last - 1]];
      }
      p.out.as<int64_t>()[at[2]] = sum;
    });
  });
}

}  // namespace

void matmul(const Tensor& a, const Tensor& b, const Tensor& out,
            const std::optional<Tensor>& start) {
  using enum DType;
  if (out.empty()) return;
  if (a.empty()) return start ? cast(*start, out) : fill_zero(out);
  const DType sum = sum_dtype(a, b, out);
  const DTypeSet direct = sum == float32 ? DTypeSet{float32, float16, bfloat16} : DTypeSet{sum};

  std::array<Array, 4> storage;
  const auto operand = [&](size_t n, const Tensor& tensor, const Shape& shape) {
    if (direct.contains(tensor.dtype)) return tensor.expand(shape);
    storage[n] = Array(sum, tensor.shape);
    cast(tensor, storage[n].view());
    return storage[n].view().expand(shape);
  };
  const int last = out.rank() - 1;
  const int64_t k = a.shape.back();
  Product product{operand(0, a, out.shape.with(last, k)),
                  operand(1, b, out.shape.with(last - 1, k)),
                  operand(2, start.value_or(Tensor{nullptr, sum, {}, {}}), out.shape), out};
  if (!direct.contains(out.dtype) || (out.strides.back() != 1 && out.shape.back() > 1)) {
    storage[3] = Array(sum, out.shape);
    product.out = storage[3].view();
  }
  sum == int64 ? multiply_integers(product) : multiply_floats(stacked(product));
  cast(product.out, out);
}

}  // namespace jumar::ops
