// The table is made a band of rows at a time: the band's sums are gathered in L1, and written once.
#include <bit>
#include <utility>

#include "core/copy.h"
#include "ops/common/pieces.h"
#include "ops/embedding_dense_grad/buckets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/embedding_dense_grad/native.cpp"
#include <hwy/foreach_target.h>

#include "ops/common/outlet-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

template <typename T>
HWY_NOINLINE void sum_bands_of(const Tensor& grad, const Buckets& buckets, bool mean,
                               const Tensor& out, const Piece piece) {
  const int64_t band_rows = int64_t{1} << buckets.shift;
  const int64_t width = piece.width;
  const Array storage(DType::uint8, {band_rows * width * int64_t{sizeof(Wide<T>)}});
  Wide<T>* sums = storage.view().as<Wide<T>>();
  std::fill_n(sums, band_rows * width, 0);
  const bool stream = should_stream(grad.bytes() + out.bytes());
  const T* rows = grad.as<T>() + piece.left;
  const int64_t pitch = grad.strides[0];
  const int64_t bytes = width * sizeof(T);
  const int64_t ahead = ceil_div(kPrefetchBytes, std::max(bytes, kCacheLine));
  // Most rows of a table get nothing. Long ones then pass the sums by.
  const bool long_rows = bytes >= kShortestStreamedRow || width != out.shape[1];
  std::vector<int64_t> counts(mean || long_rows ? band_rows : 0);
  const int64_t last_entry = buckets.starts.back() - 1;

  Outlet outlet(out.as<T>() + piece.top * band_rows * out.shape[1] + piece.left, bytes,
                stream && long_rows);
  for (int64_t band = piece.top; band < piece.bottom; ++band) {
    const int64_t height = std::min(band_rows, out.shape[0] - band * band_rows);
    for (int64_t entry = buckets.starts[band], end = buckets.starts[band + 1]; entry < end;
         ++entry) {
      accumulate(rows + buckets.source(entry) * pitch, sums + buckets.target(entry) * width, width,
                 rows + buckets.source(std::min(entry + ahead, last_entry)) * pitch);
      if (!counts.empty()) ++counts[buckets.target(entry)];
    }
    for (int64_t row = 0; !counts.empty() && row < height; ++row) {
      const auto count = static_cast<Wide<T>>(std::exchange(counts[row], 0));
      if (mean && count > 1) {
#pragma omp simd
        for (int64_t i = 0; i < width; ++i) sums[row * width + i] /= count;
      }
      if (!long_rows) continue;
      if (count == 0) {
        outlet.clear(bytes);
      } else {
        store_sums(sums + row * width, outlet.next<T>(), width, false);
        outlet.advance(bytes);
      }
      outlet.skip((out.shape[1] - width) * sizeof(T));
    }
    if (long_rows) continue;
    store_sums(sums, outlet.next<T>(), height * width, stream);
    outlet.advance(height * bytes);
  }
  if (stream) hwy::FlushStream();
}

void sum_bands(const Tensor& grad, const Buckets& buckets, bool mean, const Tensor& out,
               const Piece& piece) {
  visit_dtype<kFloatTypes>(
      out.dtype, [&]<typename T>(T) { sum_bands_of<T>(grad, buckets, mean, out, piece); });
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {
namespace {

HWY_EXPORT(sum_bands);

constexpr int64_t kBandElements = 8192;

/// `grad` as a matrix whose rows are dense.
Tensor rows_of(const Tensor& grad, int64_t count, Array& storage) {
  const Shape shape{count, grad.shape.back()};
  const std::optional<Tensor> view = grad.try_reshape(shape);
  if (view && (view->strides[1] == 1 || shape[1] == 1)) return *view;
  return make_dense(grad, storage).reshape(shape);
}

}  // namespace

bool embedding_dense_grad_native(const EmbeddingDenseGradPlan& plan) {
  const int64_t columns = plan.out.shape[1];
  const int64_t width = std::min(columns, kBandElements);
  // A small table still needs enough bands to share out.
  const int64_t band_rows =
      std::clamp<int64_t>(plan.out.shape[0] / (4 * thread_count()), 1, kBandElements / width);
  const std::optional<Buckets> buckets =
      sort_into_buckets(plan, std::bit_width(static_cast<uint64_t>(band_rows)) - 1);
  if (!buckets) return false;
  Array storage;
  const Tensor grad = rows_of(plan.grad, plan.indices.count(), storage);
  const int64_t band_bytes =
      (grad.shape[0] + plan.out.shape[0]) / buckets->count() * width * grad.element_size();
  write_dense(plan.out, [&](const Tensor& out) {
    parallel_pieces(buckets->count(), columns, width, band_bytes, [&](const Piece& piece) {
      HWY_DYNAMIC_DISPATCH(sum_bands)(grad, *buckets, plan.scale_by_frequency, out, piece);
    });
  });
  return true;
}

}  // namespace jumar::ops
#endif
