// A line is the elements that differ only along the axis. No two lines share an element, so threads
// take whole lines, and each line is summed in order.
#include <vector>

#include "core/loop.h"
#include "core/thread_pool.h"
#include "ops/common/elements.h"
#include "ops/compute/vectorized.h"
#include "ops/scatter_add/scatter_add.h"

namespace jumar::ops {
namespace {

/// Neighbouring lines advance together, so that cache lines are used whole.
constexpr int64_t kLinesAtOnce = 32;
/// Lines that share their indices are rows, which the hardware prefetches if they are long.
constexpr int64_t kRowAtOnce = 1024;

/// A bool, for which adding is "or".
struct Flag {
  uint8_t value;
  void operator+=(Flag other) { value = static_cast<uint8_t>(value != 0 || other.value != 0); }
};

/// Some lines of one operand.
template <typename T>
struct Lines {
  T* data;
  int64_t along;
  int64_t across;

  T& operator()(int64_t position, int64_t line) const {
    return data[position * along + line * across];
  }
};

struct Extent {
  int64_t lines;
  int64_t indices;  ///< In each line.
  int64_t length;   ///< Of each line of the output.
};

template <typename T, typename Index>
void add_lines(Lines<Index> index, Lines<T> src, Lines<Wide<T>> sums, Extent extent) {
  const auto add = [&](int64_t j, int64_t line) {
    const int64_t target = index(j, line);
    sums(target < 0 ? target + extent.length : target, line) += widen(src(j, line));
  };
  if (index.across == 0 && src.across == 1 && sums.across == 1) {
    for (int64_t j = 0; j < extent.indices; ++j) {
      const int64_t target = index(j, 0);
      Wide<T>* row = &sums(target < 0 ? target + extent.length : target, 0);
      vectorized([row, terms = &src(j, 0), lines = extent.lines] {
#pragma omp simd
        for (int64_t line = 0; line < lines; ++line) row[line] += widen(terms[line]);
      });
    }
  } else if (std::abs(src.along) < std::abs(src.across)) {
    for (int64_t line = 0; line < extent.lines; ++line) {
      for (int64_t j = 0; j < extent.indices; ++j) add(j, line);
    }
  } else {
    for (int64_t j = 0; j < extent.indices; ++j) {
      for (int64_t line = 0; line < extent.lines; ++line) add(j, line);
    }
  }
}

/// Keeps the sums in float, and rounds each once.
template <typename T, typename Index>
void add_lines_widened(Lines<Index> index, Lines<T> src, Lines<T> out, Extent extent,
                       std::vector<float>& scratch) {
  scratch.resize(extent.lines * extent.length);
  const Lines<float> sums{scratch.data(), extent.lines, 1};
  for (int64_t i = 0; i < extent.length; ++i) {
    for (int64_t line = 0; line < extent.lines; ++line) sums(i, line) = widen(out(i, line));
  }
  add_lines(index, src, sums, extent);
  for (int64_t i = 0; i < extent.length; ++i) {
    for (int64_t line = 0; line < extent.lines; ++line) out(i, line) = narrow<T>(sums(i, line));
  }
}

template <typename T, typename Index>
void scatter(const ScatterAddPlan& plan) {
  const int64_t indices = plan.index.shape[plan.axis];
  const int64_t length = plan.range().length;
  const Loop<3> loop(plan.index.shape.with(plan.axis, 1),
                     {plan.index.strides, plan.src.strides, plan.out.strides});
  const auto step = loop.row_steps();
  // The float sums of a long axis would leave the cache, and grow towards a copy of the output.
  const int64_t most = step[0] == 0
                           ? std::clamp(loop.count() / thread_count(), kLinesAtOnce, kRowAtOnce)
                           : kLinesAtOnce;
  const int64_t at_once =
      kIsShortFloat<T> ? std::clamp<int64_t>((1 << 16) / length, 1, most) : most;
  parallel_for(
      loop.count(), std::max(at_once, grain_for(16 * indices)), [&](int64_t begin, int64_t end) {
        std::vector<float> scratch;
        loop.for_rows(begin, end, [&](const auto& at, int64_t lines) {
          for (int64_t first = 0; first < lines; first += at_once) {
            const auto lines_of = [&]<typename Element>(Element, const Tensor& tensor, int i) {
              return Lines<Element>{tensor.as<Element>() + at[i] + first * step[i],
                                    tensor.strides[plan.axis], step[i]};
            };
            const auto index = lines_of(Index{}, plan.index, 0);
            const auto src = lines_of(T{}, plan.src, 1);
            const auto out = lines_of(T{}, plan.out, 2);
            const Extent extent{std::min(at_once, lines - first), indices, length};
            if constexpr (kIsShortFloat<T>) {
              add_lines_widened(index, src, out, extent, scratch);
            } else {
              add_lines(index, src, out, extent);
            }
          }
        });
      });
}

}  // namespace

void scatter_add_native(const ScatterAddPlan& plan) {
  visit_index(plan.index.dtype, [&]<typename Index>(Index) {
    if (plan.out.dtype == DType::boolean) return scatter<Flag, Index>(plan);
    visit_number(plan.out.dtype, [&]<typename T>(T) { scatter<T, Index>(plan); });
  });
}

}  // namespace jumar::ops
