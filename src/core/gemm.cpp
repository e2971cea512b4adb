// The result is cut into tiles. A tile's sums stay in a buffer of the thread while blocks of both
// operands, converted to the sums' type, pass by in order of k. Integers are summed as floats, one
// block at a time.
#include "core/gemm.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

#include "core/gemm_kernels.h"
#include "core/thread_pool.h"

namespace jumar {
namespace {

constexpr int64_t kTileRows = 384;
constexpr int64_t kTileColumns = 256;
constexpr int64_t kPackedRows = 48;  ///< Of `a`, at a time.
constexpr int64_t kWidestPanel = 64;
/// Up to here, a product takes as long as `b` takes to read.
constexpr int64_t kFewRows = 12;

constexpr int64_t ceil_div(int64_t x, int64_t y) { return (x + y - 1) / y; }

struct Buffers {
  alignas(64) double sums[kTileRows * kTileColumns];
  alignas(64) double a[kPackedRows * kGemmDepth];
  alignas(64) double b[kGemmDepth * kTileColumns];
};

Buffers& buffers() {
  thread_local const auto kBuffers = std::make_unique_for_overwrite<Buffers>();
  return *kBuffers;
}

struct Plan {
  Gemm product;
  int64_t rows = kTileRows, columns = kTileColumns, depth = kGemmDepth;
  int64_t end = 0;  ///< The tiles of this product and of those before it.

  int64_t tiles() const { return ceil_div(product.m, rows) * ceil_div(product.n, columns); }
};

Plan plan(const Gemm& given, int64_t least_tiles) {
  Plan plan{given};
  Gemm& product = plan.product;
  if (given.n == 1 && given.c_stride == 1) {
    // Vectors lie along the rows, so a column of results is computed as a row.
    std::swap(product.m, product.n);
    product.a = transposed(given.b);
    product.b = transposed(given.a);
    product.start = transposed(given.start);
  }
  if (product.m <= kFewRows) {
    // Blocks of `b` that fit the first-level cache, and that follow its order in memory.
    const bool by_rows = product.b.column_stride == 1;
    plan.columns = by_rows ? 1024 : 16;
    const auto width = static_cast<uint64_t>(std::clamp<int64_t>(product.n, 16, plan.columns));
    plan.depth = static_cast<int64_t>(std::bit_floor(16 * kGemmDepth / width));
  } else {
    plan.rows = ceil_div(product.m, ceil_div(product.m, kTileRows) * 6) * 6;
  }
  while (plan.tiles() < least_tiles && plan.columns > 2 * kWidestPanel) plan.columns /= 2;
  while (plan.tiles() < least_tiles && plan.rows > kPackedRows) {
    plan.rows = ceil_div(plan.rows, 12) * 6;
  }
  return plan;
}

void start_integers(const Gemm& product, int64_t row, int64_t column, int64_t rows,
                    int64_t columns) {
  const Matrix& start = product.start;
  const auto* from = static_cast<const int32_t*>(start.data);
  for (int64_t i = row; i < row + rows; ++i) {
    int32_t* to = static_cast<int32_t*>(product.c) + i * product.c_stride;
    for (int64_t j = column; j < column + columns; ++j) {
      to[j] = from == nullptr ? 0 : from[i * start.row_stride + j * start.column_stride];
    }
  }
}

template <typename T>
void compute_tile(const Plan& plan, int64_t tile) {
  const Gemm& product = plan.product;
  const int64_t down = ceil_div(product.m, plan.rows);
  const int64_t row = tile % down * plan.rows;
  const int64_t column = tile / down * plan.columns;
  const int64_t rows = std::min(plan.rows, product.m - row);
  const int64_t columns = std::min(plan.columns, product.n - column);

  const GemmKernels<T> kernels = gemm_kernels(T{});
  const int64_t panel = kernels.panel;
  constexpr DType kOwn = std::is_same_v<T, float> ? DType::float32 : DType::float64;
  // A shallow product would spend more on copies than they save.
  const bool is_shallow = product.k <= std::min(plan.depth, kGemmDepth);
  const bool sums_in_place = is_shallow && product.c_dtype == kOwn && columns % kernels.lanes == 0;
  const bool a_in_place = is_shallow && product.a.dtype == kOwn && product.a.column_stride == 1;
  const GemmRows<T> sums =
      sums_in_place ? GemmRows<T>{static_cast<T*>(product.c), product.c_stride}.from(row, column)
                    : GemmRows<T>{reinterpret_cast<T*>(buffers().sums),
                                  ceil_div(columns, kernels.lanes) * kernels.lanes};
  T* const b = reinterpret_cast<T*>(buffers().b);
  const auto rows_of_a = [&](int64_t i, int64_t count, int64_t l, int64_t depth) {
    using Rows = GemmRows<const T>;
    if (a_in_place)
      return Rows{static_cast<const T*>(product.a.data), product.a.row_stride}.from(i, l);
    T* const packed = reinterpret_cast<T*>(buffers().a);
    kernels.widen(product.a, i, l, count, depth, packed, kGemmDepth);
    return Rows{packed, kGemmDepth};
  };
  const auto store = [&] {
    for (int64_t i = 0; i < rows && !sums_in_place; ++i) {
      const int64_t at = ((row + i) * product.c_stride + column) * size_of(product.c_dtype);
      kernels.narrow(sums.from(i, 0).data, columns, product.c_dtype,
                     static_cast<std::byte*>(product.c) + at);
    }
  };

  const bool integers = product.c_dtype == DType::int32;
  if (integers) start_integers(product, row, column, rows, columns);
  bool fresh = integers || product.start.data == nullptr;
  if (!fresh) kernels.widen(product.start, row, column, rows, columns, sums.data, sums.pitch);
  // One pass even without any depth, which clears fresh sums.
  for (int64_t l = 0; l == 0 || l < product.k; l += plan.depth, fresh = false) {
    if (integers && l != 0 && l % kGemmDepth == 0) {
      store();
      fresh = true;
    }
    const int64_t depth = std::min(plan.depth, product.k - l);
    const int64_t band = product.b.column_stride == 1 ? 8 : depth;
    for (int64_t i = 0; i < depth; i += band) {
      for (int64_t j = 0; j < columns; j += panel) {
        kernels.widen(product.b, l + i, column + j, std::min(band, depth - i),
                      std::min(panel, columns - j), b + j * depth + i * panel, panel);
      }
    }
    for (int64_t i = 0; i < rows; i += kPackedRows) {
      const int64_t count = std::min(kPackedRows, rows - i);
      const GemmRows<const T> a = rows_of_a(row + i, count, l, depth);
      for (int64_t j = 0; j < columns; j += panel) {
        kernels.multiply(a, b + j * depth, count, std::min(panel, columns - j), depth,
                         sums.from(i, j), fresh);
      }
    }
  }
  store();
}

void compute(const Plan& plan, int64_t tile) {
  const bool doubles = plan.product.c_dtype == DType::float64;
  doubles ? compute_tile<double>(plan, tile) : compute_tile<float>(plan, tile);
}

}  // namespace

void gemm(const Gemm& product) {
  const Plan whole = plan(product, 1);
  for (int64_t tile = 0; tile < whole.tiles(); ++tile) compute(whole, tile);
}

void parallel_gemm(std::span<const Gemm> products) {
  // Multiply-adds that are worth handing to another thread. Reading `b` costs as a few rows do.
  constexpr double kWorthSharing = 1 << 19;
  double work = 0;
  for (const Gemm& product : products) {
    work +=
        static_cast<double>((product.m + kFewRows) * product.n) * static_cast<double>(product.k);
  }
  if (work < 2 * kWorthSharing || thread_count() == 1) {
    for (const Gemm& product : products) gemm(product);
    return;
  }
  const int64_t least_tiles = ceil_div(int64_t{2} * thread_count(), std::ssize(products));
  std::vector<Plan> plans;
  plans.reserve(products.size());
  int64_t tiles = 0;
  for (const Gemm& product : products) {
    plans.push_back(plan(product, least_tiles));
    plans.back().end = tiles += plans.back().tiles();
  }
  const auto grain = static_cast<int64_t>(kWorthSharing * static_cast<double>(tiles) / work) + 1;
  parallel_for(tiles, grain, [&](int64_t begin, int64_t end) {
    for (int64_t tile = begin; tile < end; ++tile) {
      const Plan& owner = *std::ranges::upper_bound(plans, tile, {}, &Plan::end);
      compute(owner, tile - (owner.end - owner.tiles()));
    }
  });
}

}  // namespace jumar
