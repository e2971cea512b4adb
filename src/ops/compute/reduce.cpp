#include <cstring>
#include <functional>

#include "core/thread_pool.h"
#include "ops/compute/arithmetic.h"
#include "ops/compute/compute.h"
#include "ops/compute/fold.h"
#include "ops/compute/lanes.h"
#include "ops/compute/short_floats.h"
#include "ops/compute/simd.h"

namespace jumar::ops {
namespace {

/// Long folds are cut into segments, whose results are folded in turn. That keeps rounding errors
/// small and gives threads their work, in an order that does not depend on how many there are.
constexpr int64_t kSegmentAlong = 4 * kBlock;
constexpr int64_t kSegmentAcross = 128;

/// Bools are folded as bytes, which compilers vectorize more readily.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, Boolean>, uint8_t, T>;

/// Calls `visit(T{}, combine)`, where `T` is the lane type.
template <DTypeSet Lanes = kLaneTypes, typename Visit>
void visit_reduction(Reduction reduction, DType lane, Visit&& visit) {
  using enum Reduction;
  visit_dtype<Lanes>(lane, [&]<typename Lane>(Lane) {
    using T = Stored<Lane>;
    if constexpr (std::is_same_v<Lane, Boolean>) {
      if (reduction == sum || reduction == max) {
        return visit(T{}, [](T a, T b) -> T { return (a | b) != 0; });
      }
      visit(T{}, [](T a, T b) -> T { return math::minimum(a, b) != 0; });
    } else {
      if (reduction == sum) return visit(T{}, std::plus());
      if (reduction == product) return visit(T{}, std::multiplies());
      if constexpr (!kIsComplex<T>) {
        if (reduction == max) return visit(T{}, [](auto a, auto b) { return math::maximum(a, b); });
        visit(T{}, [](auto a, auto b) { return math::minimum(a, b); });
      }
    }
  });
}

template <typename Simd, typename T, typename Fold>
float fold_short(const T* x, int64_t count, Fold fold) {
  float terms[Fold::kStep];
  int64_t done = 0;
  for (; done + Fold::kStep <= count; done += Fold::kStep) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < Fold::kStep; i += Simd::kLanes) Simd::load(x + done + i, terms + i);
    fold.step([&](int64_t i) { return terms[i]; });
  }
  float rest[Fold::kStep];
  if (done < count) convert_short(x + done, rest, count - done);
  return fold.finish(count - done, [&](int64_t i) { return rest[i]; });
}

/// One reduction on one lane type.
class Folder {
 public:
  Folder(Reduction reduction, DType dtype) : reduction_(reduction), lane_(lane_of(dtype)) {
    const double lowest = dtype == DType::boolean ? 0 : -HUGE_VAL;
    const double identity = std::array{0.0, 1.0, lowest, HUGE_VAL}[static_cast<int>(reduction)];
    std::complex<double> stored;
    convert(&identity, DType::float64, &stored, dtype, 1);
    convert(&stored, dtype, &identity_, lane_, 1);
  }

  DType lane() const { return lane_; }
  Tensor identity() const { return Tensor::dense(const_cast<std::byte*>(identity_), lane_, {}); }
  void start(void* total) const { std::memcpy(total, identity_, size_of(lane_)); }

  /// Folds each row of `x` into a total.
  void along(void* totals, const void* x, int64_t rows, int64_t length) const {
    visit_reduction(reduction_, lane_, [&]<typename T>(T identity, auto combine) {
      std::memcpy(&identity, identity_, sizeof(T));
      vectorized([=, to = static_cast<T*>(totals), from = static_cast<const T*>(x)] {
        for (int64_t row = 0; row < rows; ++row) {
          to[row] =
              fold(length, identity, combine, [=](int64_t i) { return from[row * length + i]; });
        }
      });
    });
  }

  /// `along`, for rows of a short float that `fuses`. The order is the same.
  void along(void* totals, DType dtype, const void* x, int64_t rows, int64_t length) const {
    constexpr DTypeSet kFloat{DType::float32};
    visit_reduction<kFloat>(reduction_, lane_, [&]<typename Combine>(float start, Combine combine) {
      std::memcpy(&start, identity_, sizeof(float));
      visit_dtype<kShortFloats>(dtype, [&]<typename T>(T) {
        with_short_floats([=, from = static_cast<const T*>(x)]<typename Simd>(Simd) {
          for (int64_t row = 0; row < rows; ++row) {
            static_cast<float*>(totals)[row] =
                fold_short<Simd>(from + row * length, length, Fold(start, combine));
          }
        });
      });
    });
  }

  /// Folds each element of `x` into its own total.
  void across(void* totals, const void* x, int64_t count) const {
    visit_reduction(reduction_, lane_, [&]<typename T>(T, auto combine) {
      vectorized([=, to = static_cast<T*>(totals), from = static_cast<const T*>(x)] {
#pragma omp simd
        for (int64_t i = 0; i < count; ++i) to[i] = combine(to[i], from[i]);
      });
    });
  }

  /// Folds all of `x` into `total`, and keeps each step. The total of floats is a double.
  void steps(void* total, const void* x, void* out, int64_t count) const {
    visit_reduction(reduction_, lane_, [&]<typename T>(T, auto combine) {
      // As in PyTorch, floats add up in double: a scan has no tree to keep its errors small.
      using Total = std::conditional_t<std::is_same_v<T, float>, double, T>;
      Total running = *static_cast<Total*>(total);
      for (int64_t i = 0; i < count; ++i) {
        running = combine(running, Total{static_cast<const T*>(x)[i]});
        static_cast<T*>(out)[i] = static_cast<T>(running);
      }
      *static_cast<Total*>(total) = running;
    });
  }

 private:
  Reduction reduction_;
  DType lane_;
  alignas(16) std::byte identity_[16] = {};
};

/// Reads into `totals` itself, where a fold begins.
void read_into(Block& totals, const Sequence& x, int64_t first, int64_t count, DType lane) {
  const void* lanes = x.read(first, count, &totals);
  if (lanes != &totals) std::memcpy(&totals, lanes, count * size_of(lane));
}

/// `x` is [results, length] and `out` is [results, segments].
void reduce_along(const Folder& folder, const Tensor& rows, int64_t length, const Tensor& out) {
  const bool fused = fuses(rows.dtype) && folder.lane() == DType::float32 && length >= kBlock / 4;
  const Sequence x(rows, fused ? rows.dtype : folder.lane());
  const Sequence results(out, folder.lane());
  const int64_t size = size_of(folder.lane());
  const int64_t segments = ceil_div(length, kSegmentAlong);
  const int64_t group =
      std::max<int64_t>(kSegmentAlong / length, 1);  // Rows that are read at once.
  const int64_t grain = grain_for(size * std::min(length, kSegmentAlong));
  parallel_for(out.count(), grain, [&](int64_t begin, int64_t end) {
    Block totals;
    std::array<Block, kSegmentAlong / kBlock> buffer;
    for_blocks(begin, end, [&](int64_t first, int64_t count) {
      for (int64_t n = 0; n < count; n += group) {
        const int64_t several = std::min(group, count - n);
        const int64_t start = (first + n) % segments * kSegmentAlong;
        const int64_t some = std::min(kSegmentAlong, length - start);
        const void* lanes =
            x.read((first + n) / segments * length + start, several * some, &buffer);
        fused ? folder.along(totals.bytes + n * size, rows.dtype, lanes, several, some)
              : folder.along(totals.bytes + n * size, lanes, several, some);
      }
      results.write(first, count, &totals);
    });
  });
}

/// `x` is [length, width] and `out` is [segments, width].
void reduce_across(const Folder& folder, const Sequence& x, int64_t length, int64_t width,
                   const Tensor& out) {
  const Sequence results(out, folder.lane());
  const int64_t strips = ceil_div(width, kBlock);
  const int64_t grain = grain_for(size_of(folder.lane()) * std::min(length, kSegmentAcross) *
                                  std::min(width, kBlock));
  parallel_for(out.count() / width * strips, grain, [&](int64_t begin, int64_t end) {
    Block totals;
    Block buffer;
    for (int64_t task = begin; task < end; ++task) {
      const int64_t left = task % strips * kBlock;
      const int64_t count = std::min(kBlock, width - left);
      const int64_t top = task / strips * kSegmentAcross;
      read_into(totals, x, top * width + left, count, folder.lane());
      for (int64_t row = top + 1; row < std::min(top + kSegmentAcross, length); ++row) {
        folder.across(&totals, x.read(row * width + left, count, &buffer), count);
      }
      results.write(task / strips * width + left, count, &totals);
    }
  });
}

}  // namespace

void reduce(Reduction reduction, const Tensor& x, const Dims& axes, const Tensor& out) {
  if (out.empty()) return;
  const Folder folder(reduction, out.dtype);
  if (x.empty()) return cast(folder.identity(), out);
  Dims kept;
  Dims folded;
  for (int axis = 0; axis < x.rank(); ++axis) {
    (std::ranges::count(axes, axis) > 0 ? folded : kept).push_back(axis);
  }
  const int64_t results = out.count();
  const int64_t length = x.count() / results;
  const bool across = goes_across(x, folded);
  const int64_t segments = ceil_div(length, across ? kSegmentAcross : kSegmentAlong);
  Array partial;
  if (segments > 1) {
    partial = Array(folder.lane(), across ? Shape{segments, results} : Shape{results, segments});
  }
  const Tensor& target = segments > 1 ? partial.view() : out;
  if (across) {
    reduce_across(folder, {x.permute(folded + kept), folder.lane()}, length, results, target);
  } else {
    reduce_along(folder, x.permute(kept + folded), length, target);
  }
  if (segments > 1) reduce(reduction, target, {across ? 0 : 1}, out);
}

void reduce_segments(Reduction reduction, const Tensor& x, const Tensor& ids, const Tensor& out,
                     bool skip_strays) {
  if (out.empty()) return;
  const Folder folder(reduction, out.dtype);
  cast(folder.identity(), out);
  const Array wide(DType::int64, ids.shape);
  cast(ids, wide.view());
  const std::span<const int64_t> rows(wide.view().as<int64_t>(), ids.count());
  for (const int64_t id : rows) {
    if (!skip_strays && (id < 0 || id >= out.shape[0])) {
      fail(Status::launch_failed, "segment_ids holds {}, but num_segments is {}", id, out.shape[0]);
    }
  }
  const Sequence terms(x, folder.lane());
  const Sequence results(out, folder.lane());
  const int64_t width = out.count() / out.shape[0];
  // Each thread takes the terms of its own rows.
  const int64_t shares = std::min<int64_t>(thread_count(), ceil_div(x.bytes() + 1, 1 << 18));
  parallel_for(out.shape[0], ceil_div(out.shape[0], shares), [&](int64_t begin, int64_t end) {
    Block totals;
    Block buffer;
    for (int64_t term = 0; term < std::ssize(rows); ++term) {
      if (rows[term] < begin || rows[term] >= end) continue;
      for_blocks(0, width, [&](int64_t left, int64_t count) {
        read_into(totals, results, rows[term] * width + left, count, folder.lane());
        folder.across(&totals, terms.read(term * width + left, count, &buffer), count);
        results.write(rows[term] * width + left, count, &totals);
      });
    }
  });
}

void scan(Reduction reduction, const Tensor& x, int axis, const Tensor& out) {
  if (out.empty()) return;
  const int64_t length = x.shape[axis];
  const int64_t width = x.count() / length;
  const bool across = goes_across(x, {axis});
  const Folder wide(reduction, lane_of(out.dtype) == DType::float32 ? DType::float64 : out.dtype);
  const Folder folder = across ? wide : Folder(reduction, out.dtype);
  const auto arranged = across ? axis_first : axis_last;
  const Sequence terms(arranged(x, axis), folder.lane());
  const Sequence results(arranged(out, axis), folder.lane());
  parallel_for(width, grain_of_results(length, across), [&](int64_t begin, int64_t end) {
    Block totals;
    Block buffer;
    if (across) {
      return for_blocks(begin, end, [&](int64_t left, int64_t count) {
        read_into(totals, terms, left, count, folder.lane());
        for (int64_t at = left; at < length * width; at += width) {
          if (at > left) folder.across(&totals, terms.read(at, count, &buffer), count);
          results.write(at, count, &totals);
        }
      });
    }
    for (int64_t row = begin; row < end; ++row) {
      wide.start(&totals);
      for_blocks(row * length, (row + 1) * length, [&](int64_t first, int64_t count) {
        void* place = results.place(first, count, &buffer);
        folder.steps(&totals, terms.read(first, count, &buffer), place, count);
        results.write(first, count, place);
      });
    }
  });
}

}  // namespace jumar::ops
