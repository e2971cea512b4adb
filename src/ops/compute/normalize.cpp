// Kernels that take statistics of a row and then rescale it, while it is still in the cache.
#include <functional>

#include "core/thread_pool.h"
#include "ops/compute/compute.h"
#include "ops/compute/fold.h"
#include "ops/compute/functions.h"
#include "ops/compute/lanes.h"
#include "ops/compute/vectorized.h"

namespace jumar::ops {
namespace {

constexpr DTypeSet kFloatLanes = kLaneTypes & kFloatTypes;

DType lane_for(const Tensor& x, const Tensor& out) {
  return x.dtype == DType::float64 || out.dtype == DType::float64 ? DType::float64 : DType::float32;
}

/// Calls `work(first, count, from, to)` for groups of rows of `length` lanes. The last two may be
/// the same.
template <typename T>
void for_rows(const Tensor& x, int64_t length, const Tensor& out,
              FunctionRef<void(int64_t, int64_t, const T*, T*)> work) {
  const DType lane = lane_for(x, out);
  const Sequence rows(x, lane);
  const Sequence results(out, lane);
  const int64_t group = std::max<int64_t>(kBlock / length, 1);  // Short rows share a conversion.
  parallel_for(x.count() / length, grain_for(length * sizeof(T)), [&](int64_t begin, int64_t end) {
    const Array storage(lane, {group * length});
    void* buffer = storage.view().data;
    for (int64_t first = begin; first < end; first += group) {
      const int64_t count = std::min(group, end - first);
      const T* from = rows.read<T>(first * length, count * length, buffer);
      T* to = results.place<T>(first * length, count * length, buffer);
      work(first, count, from, to);
      results.write(first * length, count * length, to);
    }
  });
}

/// A block at a time, so that a long row's rounding errors stay small.
template <typename T, typename Term>
[[gnu::always_inline]] inline T sum_of(int64_t length, Term term) {
  double total = 0;
  for (int64_t first = 0; first < length; first += kBlock) {
    total += fold(std::min(kBlock, length - first), T{}, std::plus(),
                  [=](int64_t i) { return term(first + i); });
  }
  return static_cast<T>(total);
}

/// Each pass takes all the rows, so that short ones need not wait for their own folds.
template <typename T>
void softmax_rows(const T* x, T* out, int64_t rows, int64_t length, bool logarithm) {
  vectorized([=] {
    const int64_t count = rows * length;
    // A NaN needs no care here: it reaches every result through the sum.
    const auto larger = [](T a, T b) { return a > b ? a : b; };
    for (int64_t at = 0; at < count; at += length) {
      const T top = fold(length, -std::numeric_limits<T>::infinity(), larger,
                         [=](int64_t i) { return x[at + i]; });
#pragma omp simd
      for (int64_t i = at; i < at + length; ++i) out[i] = x[i] - top;
    }
    if (!logarithm) {
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) out[i] = math::exp(out[i]);
    }
    for (T* row = out; row < out + count; row += length) {
      if (logarithm) {
        const T shift = std::log(sum_of<T>(length, [=](int64_t i) { return math::exp(row[i]); }));
#pragma omp simd
        for (int64_t i = 0; i < length; ++i) row[i] -= shift;
      } else {
        const T scale = 1 / sum_of<T>(length, [=](int64_t i) { return row[i]; });
#pragma omp simd
        for (int64_t i = 0; i < length; ++i) row[i] *= scale;
      }
    }
  });
}

/// `x` and `out` are [length, width], and each column is a softmax.
template <typename T>
void softmax_columns(const Sequence& x, const Sequence& out, int64_t length, int64_t width,
                     bool logarithm) {
  parallel_for(width, grain_of_results(length, true), [&](int64_t begin, int64_t end) {
    Block buffer;
    std::array<T, kBlock> tops;
    std::array<double, kBlock> sums;
    for_blocks(begin, end, [&, top = tops.data(), sum = sums.data()](int64_t left, int64_t count) {
      // Calls `step(column, element)` for every element, and stores what it returns, if anything.
      const auto pass = [&]<typename Step>(Step step) {
        constexpr bool kStores = !std::is_void_v<std::invoke_result_t<Step, int64_t, T>>;
        for (int64_t at = left; at < length * width; at += width) {
          vectorized(
              [=, from = x.read<T>(at, count, &buffer), to = out.place<T>(at, count, &buffer)] {
#pragma omp simd
                for (int64_t i = 0; i < count; ++i) {
                  if constexpr (kStores) {
                    to[i] = step(i, from[i]);
                  } else {
                    step(i, from[i]);
                  }
                }
              });
          if (kStores) out.write(at, count, out.place(at, count, &buffer));
        }
      };
      std::fill_n(top, count, -std::numeric_limits<T>::infinity());
      std::fill_n(sum, count, 0);
      pass([=](int64_t i, T value) { top[i] = value > top[i] ? value : top[i]; });
      pass([=](int64_t i, T value) { sum[i] += math::exp(value - top[i]); });
      for (int64_t i = 0; i < count; ++i) sum[i] = logarithm ? std::log(sum[i]) : 1 / sum[i];
      if (logarithm) {
        pass([=](int64_t i, T value) { return value - top[i] - static_cast<T>(sum[i]); });
      } else {
        pass(
            [=](int64_t i, T value) { return math::exp(value - top[i]) * static_cast<T>(sum[i]); });
      }
    });
  });
}

/// Dense lanes of `given`, or else of `absent`.
Array row_of(const std::optional<Tensor>& given, double absent, DType lane, const Shape& shape) {
  Array row(lane, shape);
  cast(given.value_or(Tensor::dense(&absent, DType::float64, {})), row.view());
  return row;
}

}  // namespace

void softmax(const Tensor& x, int axis, bool logarithm, const Tensor& out) {
  if (out.empty()) return;
  const DType lane = lane_for(x, out);
  const int64_t length = x.shape[axis];
  visit_dtype<kFloatLanes>(lane, [&]<typename T>(T) {
    if (goes_across(x, {axis})) {
      return softmax_columns<T>({axis_first(x, axis), lane}, {axis_first(out, axis), lane}, length,
                                x.count() / length, logarithm);
    }
    for_rows<T>(axis_last(x, axis), length, axis_last(out, axis),
                [=](int64_t, int64_t rows, const T* from, T* to) {
                  softmax_rows(from, to, rows, length, logarithm);
                });
  });
}

void normalize(const Tensor& x, const Normalization& how, const Tensor& out) {
  const DType lane = lane_for(x, out);
  const Shape row = x.shape.from(x.rank() - how.axes);
  const int64_t length = row.count();
  const Shape each_row = {x.shape.slice(0, x.rank() - how.axes).count()};
  // These stand if the rows are empty.
  const Array means = row_of({}, 0, lane, each_row);
  const Array rstds = row_of({}, math::kNan, lane, each_row);
  const Array weights = row_of(how.weight, 1, lane, row);
  const Array biases = row_of(how.bias, -0.0, lane, row);
  visit_dtype<kFloatLanes>(lane, [&]<typename T>(T) {
    if (length == 0) return;
    for_rows<T>(x, length, out, [&](int64_t first, int64_t rows, const T* group, T* results) {
      vectorized([=, centered = how.centered, epsilon = static_cast<T>(how.epsilon),
                  weight = weights.view().as<T>(), bias = biases.view().as<T>(),
                  means = means.view().as<T>(), rstds = rstds.view().as<T>()] {
        for (int64_t n = 0; n < rows; ++n) {
          const T* from = group + n * length;
          T* to = results + n * length;
          const T mean =
              centered ? sum_of<T>(length, [=](int64_t i) { return from[i]; }) / length : 0;
          const T squares =
              sum_of<T>(length, [=](int64_t i) { return (from[i] - mean) * (from[i] - mean); });
          const T rstd = 1 / std::sqrt(squares / length + epsilon);
#pragma omp simd
          for (int64_t i = 0; i < length; ++i)
            to[i] = (from[i] - mean) * rstd * weight[i] + bias[i];
          means[first + n] = mean;
          rstds[first + n] = rstd;
        }
      });
    });
  });
  if (how.mean) cast(means.view().reshape(how.mean->shape), *how.mean);
  if (how.rstd) cast(rstds.view().reshape(how.rstd->shape), *how.rstd);
}

}  // namespace jumar::ops
