// Halves and bfloat16s as floats in registers, for kernels whose arithmetic costs less than a pass
// of conversion would. Highway includes this file once for each target, so a source may reach it
// only once.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/compute/short_floats.h"
#include <hwy/foreach_target.h>

#include "ops/common/simd-inl.h"
#include "ops/compute/vectorized.h"

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// Each function moves one vector. The compiler then does away with the array on the wide side.
struct ShortFloats {
  static constexpr int64_t kLanes = kVectorBytes / sizeof(float);

  template <typename T>
  static void load(const T* from, float* to) {
    hn::StoreU(load_wide(from), WideTag<T>(), to);
  }
  /// From element `first` of an array of floats, or else of `T`.
  template <typename T>
  static void load(const void* from, bool of_floats, int64_t first, float* to) {
    const WideTag<T> d;
    hn::StoreU(of_floats ? hn::LoadU(d, static_cast<const float*>(from) + first)
                         : load_wide(static_cast<const T*>(from) + first),
               d, to);
  }
  template <typename T>
  static void store(const float* from, T* to) {
    hn::StoreU(narrow_lanes<T>(hn::LoadU(WideTag<T>(), from)), NarrowTag<T>(),
               reinterpret_cast<Lane<T>*>(to));
  }
  static void store(const int32_t* truths, Boolean* to) {
    const hn::ScalableTag<int32_t> d;
    const hn::Rebind<uint8_t, decltype(d)> bytes;
    hn::StoreU(hn::DemoteTo(bytes, hn::LoadU(d, truths)), bytes, reinterpret_cast<uint8_t*>(to));
  }
};

template <typename Body>
[[gnu::flatten]] void with_short_floats(const Body& body) {
  Body{body}(ShortFloats{});
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace jumar::ops {

/// `vectorized`, for a body that takes the target's `ShortFloats`. Needs `fuses(dtype)`.
template <typename Body>
void with_short_floats(const Body& body) {
  using Run = void (*)(const Body&);
  const Run wide = HWY_CHOOSE_AVX3(with_short_floats<Body>);
  const Run narrow = HWY_CHOOSE_AVX2(with_short_floats<Body>);
  (vector_bytes() == 64 ? wide : narrow)(body);
}

}  // namespace jumar::ops
#endif
