#include "core/loop.h"
#include "core/thread_pool.h"
#include "ops/cross/cross.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cross/native.cpp"
#include <hwy/foreach_target.h>

#include "ops/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// A row of 3-vectors.
template <typename T>
struct Vectors {
  T* data;
  int64_t step;       ///< From one vector to the next.
  int64_t component;  ///< From x to y, and from y to z.

  T* at(int64_t vector, int k = 0) const { return data + vector * step + k * component; }
  bool planar() const { return step == 1; }
  bool interleaved() const { return step == 3 && component == 1; }
};

template <typename T>
struct Row {
  Vectors<T> a, b, out;
  bool stream;
};

/// p * q - r * s.
template <typename T>
HWY_INLINE T determinant(T p, T q, T r, T s) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(uint64_t{p} * q - uint64_t{r} * s);
  } else {
    return narrow<T>(widen(p) * widen(q) - widen(r) * widen(s));
  }
}

template <typename T>
HWY_NOINLINE void cross_each(const Row<T> row, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; ++i) {
    const T ax = *row.a.at(i, 0), ay = *row.a.at(i, 1), az = *row.a.at(i, 2);
    const T bx = *row.b.at(i, 0), by = *row.b.at(i, 1), bz = *row.b.at(i, 2);
    *row.out.at(i, 0) = determinant(ay, bz, az, by);
    *row.out.at(i, 1) = determinant(az, bx, ax, bz);
    *row.out.at(i, 2) = determinant(ax, by, ay, bx);
  }
}

#if JUMAR_VECTORS

/// Complex numbers and 64-bit integers have no vector multiply.
template <typename T>
inline constexpr bool kHasLanes = std::is_floating_point_v<Wide<T>> || sizeof(T) <= 4;

template <typename T, class V = hn::Vec<WideTag<T>>>
HWY_INLINE V determinant_lanes(V p, V q, V r, V s) {
  if constexpr (sizeof(T) == 1) {
    // Nor have bytes: the even and the odd ones each take a turn in 16-bit lanes.
    const hn::ScalableTag<uint16_t> d;
    const auto low = hn::Set(d, 0x00FF);
    const auto p2 = hn::BitCast(d, p), q2 = hn::BitCast(d, q), r2 = hn::BitCast(d, r),
               s2 = hn::BitCast(d, s);
    const auto even = hn::Sub(hn::Mul(p2, q2), hn::Mul(r2, s2));
    const auto odd = hn::Sub(hn::Mul(hn::ShiftRight<8>(p2), hn::AndNot(low, q2)),
                             hn::Mul(hn::ShiftRight<8>(r2), hn::AndNot(low, s2)));
    return hn::BitCast(NarrowTag<T>(), hn::OrAnd(odd, even, low));
  } else if constexpr (std::is_same_v<T, Half>) {
    // A product of halves is exact as a float, so fusing it changes nothing.
    return hn::MulSub(p, q, hn::Mul(r, s));
  } else {
    return hn::Sub(hn::Mul(p, q), hn::Mul(r, s));
  }
}

template <typename T>
HWY_INLINE void store_wide(hn::Vec<WideTag<T>> v, T* to, bool stream) {
  store(narrow_lanes<T>(v), NarrowTag<T>(), reinterpret_cast<Lane<T>*>(to), stream);
}

template <typename T>
inline constexpr int64_t kLanes = hn::MaxLanes(NarrowTag<T>());

/// One component of `kLanes` or more vectors. To be streamed, planes that are not aligned alike
/// each get a pass of their own, over a stretch that stays in L1.
template <typename T>
HWY_INLINE void cross_component(const Row<T>& row, int k, int64_t begin, int64_t end,
                                int64_t count) {
  const T* p = row.a.at(0, (k + 1) % 3);
  const T* q = row.b.at(0, (k + 2) % 3);
  const T* r = row.a.at(0, (k + 2) % 3);
  const T* s = row.b.at(0, (k + 1) % 3);
  T* out = row.out.at(0, k);
  const int64_t skew = bytes_to_align(out, kLanes<T> * sizeof(T)) / sizeof(T);
  const int64_t last = count - kLanes<T>;
  for (int64_t i = begin + skew - (begin == 0 && skew > 0 ? kLanes<T> : 0);
       i < std::min(end + skew, count); i += kLanes<T>) {
    const int64_t at = std::clamp<int64_t>(i, 0, last);
    store_wide(determinant_lanes<T>(load_wide(p + at), load_wide(q + at), load_wide(r + at),
                                    load_wide(s + at)),
               out + at, row.stream && at == i);
  }
}

template <typename T>
HWY_NOINLINE void cross_planar(const Row<T> row, int64_t count) {
  constexpr int64_t kBytes = kLanes<T> * sizeof(T);
  if (row.stream && row.out.component * sizeof(T) % kBytes != 0) {
    constexpr int64_t kStretch = 256 / sizeof(T);
    for (int64_t begin = 0; begin < count; begin += kStretch) {
      for (int k = 0; k < 3; ++k) cross_component(row, k, begin, begin + kStretch, count);
    }
    return;
  }
  const auto all_three = [&](int64_t i, bool stream) HWY_ATTR {
    const auto load = [i](const Vectors<T>& from, int k)
                          HWY_ATTR { return load_wide(from.data + i + k * from.component); };
    const auto ax = load(row.a, 0), ay = load(row.a, 1), az = load(row.a, 2);
    const auto bx = load(row.b, 0), by = load(row.b, 1), bz = load(row.b, 2);
    T* out = row.out.data + i;
    store_wide(determinant_lanes<T>(ay, bz, az, by), out, stream);
    store_wide(determinant_lanes<T>(az, bx, ax, bz), out + row.out.component, stream);
    store_wide(determinant_lanes<T>(ax, by, ay, bx), out + 2 * row.out.component, stream);
  };
  int64_t i = bytes_to_align(row.out.data, kBytes) / sizeof(T);
  if (i != 0) all_three(0, false);
  for (; i + kLanes<T> <= count; i += kLanes<T>) all_three(i, row.stream);
  if (i < count) all_three(count - kLanes<T>, false);
}

/// Three vectors hold `kLanes` whole xyz triples. Since 3 does not divide `kLanes`, each lane holds
/// an x in one of them, a y in another and a z in the third. So blends alone sort the components,
/// and turning y and z by one and two lanes lines them up with x. 16-bit floats are sorted as
/// floats.
template <typename T>
class Triples {
  using Tag = WideTag<T>;
  using V = hn::Vec<Tag>;
  /// AVX2 blends and turns 16-bit lanes quickly only within 16 bytes. Each half of the vectors then
  /// takes half of the triples.
  static constexpr bool kInHalves = HWY_TARGET == HWY_AVX2 && sizeof(Wide<T>) == 2;
  static constexpr int64_t kPeriod = kInHalves ? kLanes<T> / 2 : kLanes<T>;

 public:
  V x, y, z;

  static HWY_INLINE Triples load(const T* from) {
    const V parts[] = {load_part(from), load_part(from + kPeriod), load_part(from + 2 * kPeriod)};
    return {component<0>(parts), turn<1>(component<1>(parts)), turn<2>(component<2>(parts))};
  }

  HWY_INLINE void store(T* to, bool stream) const {
    const V sorted[] = {x, turn<kPeriod - 1>(y), turn<kPeriod - 2>(z)};
    V first = part<0>(sorted), second = part<1>(sorted), third = part<2>(sorted);
    if constexpr (kInHalves) {
      const V middle = hn::ConcatUpperLower(Tag(), first, third);
      first = hn::ConcatLowerLower(Tag(), second, first);
      third = hn::ConcatUpperUpper(Tag(), third, second);
      second = middle;
    }
    store_wide(first, to, stream);
    store_wide(second, to + kLanes<T>, stream);
    store_wide(third, to + 2 * kLanes<T>, stream);
  }

 private:
  static HWY_INLINE V load_part(const T* from) {
    if constexpr (kInHalves) {
      const hn::Half<Tag> half;
      return hn::Combine(Tag(), hn::LoadU(half, from + 3 * kPeriod), hn::LoadU(half, from));
    } else {
      return load_wide(from);
    }
  }

  template <int64_t kBy>
  static HWY_INLINE V turn(V v) {
    if constexpr (kInHalves) {
      return hn::CombineShiftRightLanes<kBy>(Tag(), v, v);
    } else {
      return rotate<kBy>(Tag(), v);
    }
  }

  /// A bit for each lane in which a part has a component.
  static constexpr uint64_t where(int component, int part) {
    uint64_t lanes = 0;
    for (int64_t i = 0; i < kLanes<T>; ++i)
      lanes |= uint64_t{(part * kPeriod + i % kPeriod) % 3 == component} << i;
    return lanes;
  }

  template <int k>
  static HWY_INLINE V component(const V (&parts)[3]) {
    return blend<where(k, 0)>(Tag(), parts[0], blend<where(k, 1)>(Tag(), parts[1], parts[2]));
  }

  template <int k>
  static HWY_INLINE V part(const V (&sorted)[3]) {
    return blend<where(0, k)>(Tag(), sorted[0], blend<where(1, k)>(Tag(), sorted[1], sorted[2]));
  }
};

template <typename T>
HWY_NOINLINE void cross_interleaved(const Row<T> row, int64_t count) {
  constexpr int64_t kBytes = kLanes<T> * sizeof(T);
  const bool aligns = count > 64 * kLanes<T>;
  int64_t i = 0;
  while (aligns && bytes_to_align(row.out.at(i), kBytes) != 0) ++i;
  cross_each(row, 0, i);
  const bool stream = row.stream && aligns;
  for (; i + kLanes<T> <= count; i += kLanes<T>) {
    const auto a = Triples<T>::load(row.a.data + 3 * i), b = Triples<T>::load(row.b.data + 3 * i);
    Triples<T>{determinant_lanes<T>(a.y, b.z, a.z, b.y), determinant_lanes<T>(a.z, b.x, a.x, b.z),
               determinant_lanes<T>(a.x, b.y, a.y, b.x)}
        .store(row.out.data + 3 * i, stream);
  }
  cross_each(row, i, count);
}

#endif

template <typename T>
void cross_row(const Row<T>& row, int64_t count) {
#if JUMAR_VECTORS
  if constexpr (kHasLanes<T>) {
    if (count >= kLanes<T> && row.a.planar() && row.b.planar() && row.out.planar()) {
      return cross_planar(row, count);
    }
    if (count >= kLanes<T> && row.a.interleaved() && row.b.interleaved() && row.out.interleaved()) {
      return cross_interleaved(row, count);
    }
  }
#endif
  cross_each(row, 0, count);
}

void cross_range(const CrossPlan& plan, const Loop<3>& loop, int64_t begin, int64_t end) {
  const bool stream = should_stream(3 * plan.out.bytes()) &&
                      loop.row_length() * plan.out.element_size() >= kShortestStreamedRow;
  visit_number(plan.out.dtype, [&]<typename T>(T) {
    loop.for_rows(begin, end, [&](const auto& at, int64_t count) {
      const auto vectors = [&](const Tensor& tensor, int i) {
        return Vectors<T>{tensor.as<T>() + at[i], loop.row_steps()[i], tensor.strides[plan.axis]};
      };
      cross_row(Row<T>{vectors(plan.self, 0), vectors(plan.other, 1), vectors(plan.out, 2), stream},
                count);
    });
  });
  if (stream) hwy::FlushStream();
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {

HWY_EXPORT(cross_range);

void cross_native(const CrossPlan& plan) {
  const Loop<3> loop(plan.out.shape.with(plan.axis, 1),
                     {plan.self.strides, plan.other.strides, plan.out.strides});
  parallel_for(loop.count(), grain_for(9 * plan.out.element_size()),
               [&](int64_t begin, int64_t end) {
                 HWY_DYNAMIC_DISPATCH(cross_range)(plan, loop, begin, end);
               });
}

}  // namespace jumar::ops
#endif
