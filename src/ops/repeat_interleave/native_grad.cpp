#include "ops/common/pieces.h"
#include "ops/repeat_interleave/repeat_interleave.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/repeat_interleave/native_grad.cpp"
#include <hwy/foreach_target.h>

#include "ops/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

constexpr int64_t kStrip = 2048;

template <typename T>
void sum_runs_of(const Tensor& grad, const Runs& runs, const Tensor& out, const Piece piece) {
  const int64_t pitch = grad.shape[2];
  int64_t entry = piece.top % runs.length();
  const T* from = grad.as<T>() +
                  (piece.top / runs.length() * runs.total() + runs.start(entry)) * pitch +
                  piece.left;
  HWY_ALIGN Wide<T> sums[kStrip];
  std::fill_n(sums, piece.width, 0);
  for (int64_t row = piece.top; row < piece.bottom; ++row) {
    const int64_t count = runs.count(entry);
    T* to = out.as<T>() + row * pitch + piece.left;
    if (pitch == 1) {
      Wide<T> sum = 0;
      for (int64_t k = 0; k < count; ++k) sum += widen(from[k]);
      *to = narrow<T>(sum);
    } else {
      for (int64_t k = 0; k < count; ++k)
        accumulate(from + k * pitch, sums, piece.width, from + (k + 1) * pitch);
      store_sums(sums, to, piece.width, false);
    }
    from += count * pitch;
    if (++entry == runs.length()) entry = 0;
  }
}

void sum_runs(const Tensor& grad, const Runs& runs, const Tensor& out) {
  const int64_t width = std::min(out.shape[2], kStrip);
  const int64_t row_bytes = (runs.total() / runs.length() + 1) * width * out.element_size();
  parallel_pieces(out.shape[0] * out.shape[1], out.shape[2], width, row_bytes,
                  [&](const Piece& piece) {
                    visit_dtype<kFloatTypes>(
                        out.dtype, [&]<typename T>(T) { sum_runs_of<T>(grad, runs, out, piece); });
                  });
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {

HWY_EXPORT(sum_runs);

void sum_runs_native(const Tensor& grad, const Runs& runs, const Tensor& out) {
  HWY_DYNAMIC_DISPATCH(sum_runs)(grad, runs, out);
}

}  // namespace jumar::ops
#endif
