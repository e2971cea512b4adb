// Streams an output that is made in small parts. Included once per target, after highway.h.
#if defined(JUMAR_OPS_OUTLET_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef JUMAR_OPS_OUTLET_INL_H
#undef JUMAR_OPS_OUTLET_INL_H
#else
#define JUMAR_OPS_OUTLET_INL_H
#endif

#include <limits>
#include <new>

#include "ops/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// Where a kernel writes its output, from front to back. Only whole cache lines can be streamed, so
/// for that the parts first meet in a small buffer. The output is complete once this is destroyed.
class Outlet {
 public:
  /// A part has at most `longest` bytes. If they are streamed, they must leave no gaps.
  HWY_INLINE Outlet(void* out, int64_t longest, bool stream)
      : out_(static_cast<std::byte*>(out)), next_(out_) {
    if (!stream) return;
    buffer_ = new (kAlignment) std::byte[kBatch + longest + kCacheLine];
    first_ = next_ = buffer_ + reinterpret_cast<uintptr_t>(out) % kCacheLine;
    full_ = reinterpret_cast<uintptr_t>(buffer_ + kBatch);
  }
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;

  HWY_INLINE ~Outlet() {
    if (buffer_ == nullptr) return;
    stream_bytes(first_, out_, next_ - first_);
    hwy::FlushStream();
    operator delete[](buffer_, kAlignment);
  }

  template <typename T = std::byte>
  HWY_INLINE T* next() const {
    return reinterpret_cast<T*>(next_);
  }

  HWY_INLINE void advance(int64_t bytes) {
    next_ += bytes;
    if (HWY_LIKELY(reinterpret_cast<uintptr_t>(next_) < full_)) return;
    const int64_t rest = reinterpret_cast<uintptr_t>(next_) % kCacheLine;
    stream_bytes(first_, out_, next_ - rest - first_);
    out_ += next_ - rest - first_;
    copy_fixed<kCacheLine>(next_ - rest, buffer_);
    first_ = buffer_;
    next_ = buffer_ + rest;
  }

 private:
  static constexpr int64_t kBatch = 1024;  ///< The bytes that gather before they go out.
  static constexpr std::align_val_t kAlignment{kCacheLine};

  std::byte* out_;  ///< Where `first_` goes.
  std::byte* next_;
  std::byte* buffer_ = nullptr;
  std::byte* first_ = nullptr;
  uintptr_t full_ = std::numeric_limits<uintptr_t>::max();
};

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
