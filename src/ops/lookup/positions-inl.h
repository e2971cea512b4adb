// Loads and checks indices on vectors. Included once per target, after highway.h.
#if defined(JUMAR_OPS_POSITIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef JUMAR_OPS_POSITIONS_INL_H
#undef JUMAR_OPS_POSITIONS_INL_H
#else
#define JUMAR_OPS_POSITIONS_INL_H
#endif

#include "ops/common/contract.h"
#include "ops/common/simd-inl.h"

#if JUMAR_VECTORS

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// Turns indices into positions in lanes of `T`, which has 16 or 32 bits and holds the length.
template <typename T>
class PositionLoader {
 public:
  HWY_INLINE explicit PositionLoader(IndexRange range)
      : range_(range), largest_(hn::Zero(Words())) {}

  template <typename Index>
  HWY_INLINE hn::Vec<hn::ScalableTag<T>> load(const Index* from) {
    const hn::ScalableTag<T> d;
    const auto low = hn::BitCast(d, words(from));
    if constexpr (sizeof(T) == 4) {
      return low;
    } else {
      return hn::ConcatEven(d, hn::BitCast(d, words(from + hn::Lanes(Words()))), low);
    }
  }

  /// Of all that it has loaded.
  HWY_INLINE bool all_in_range() const {
    return hn::AllTrue(Words(), hn::Lt(largest_, hn::Set(Words(), range_.length)));
  }

 private:
  using Words = hn::ScalableTag<uint32_t>;

  template <typename Index>
  HWY_INLINE hn::Vec<Words> words(const Index* from) {
    const hn::ScalableTag<Index> d;
    const Words d32;
    const auto wrap = hn::Set(d, static_cast<Index>(range_.negative ? range_.length : 0));
    const auto wrapped = [&](const Index* at) HWY_ATTR {
      const auto index = hn::LoadU(d, at);
      return hn::BitCast(d32, hn::Add(index, hn::And(hn::BroadcastSignBit(index), wrap)));
    };
    auto positions = wrapped(from);
    if constexpr (sizeof(Index) == 8) {
      const auto second = wrapped(from + hn::Lanes(d));
      const auto too_large = hn::Ne(hn::ConcatOdd(d32, second, positions), hn::Zero(d32));
      positions = hn::Or(hn::ConcatEven(d32, second, positions), hn::VecFromMask(d32, too_large));
    }
    largest_ = hn::Max(largest_, positions);
    return positions;
  }

  IndexRange range_;
  hn::Vec<Words> largest_;
};

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
