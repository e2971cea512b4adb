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
  /// A part has at most `longest` bytes. If they are streamed, only `skip` may leave a gap.
  HWY_INLINE Outlet(void* out, int64_t longest, bool stream)
      : out_(static_cast<std::byte*>(out)), next_(out_) {
    if (!stream) return;
    buffer_ = new (kAlignment) std::byte[kBatch + longest + kCacheLine];
    first_ = next_ = buffer_ + within_line(out);
    full_ = reinterpret_cast<uintptr_t>(buffer_ + kBatch);
  }
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;

  HWY_INLINE ~Outlet() {
    if (buffer_ == nullptr) return;
    send(first_, next_ - first_);
    hwy::FlushStream();
    operator delete[](buffer_, kAlignment);
  }

  template <typename T = std::byte>
  HWY_INLINE T* next() const {
    return reinterpret_cast<T*>(next_);
  }

  HWY_INLINE void advance(int64_t bytes) {
    next_ += bytes;
    if (HWY_UNLIKELY(reinterpret_cast<uintptr_t>(next_) >= full_)) drain();
  }

  /// A part of zeros. Its whole lines pass the buffer by.
  HWY_INLINE void clear(int64_t bytes) {
    if (buffer_ == nullptr || bytes < kCacheLine) {
      std::memset(next_, 0, bytes);
      return advance(bytes);
    }
    static constexpr std::byte kZeros[kBatch]{};
    const int64_t head = bytes_to_align(next_, kCacheLine);
    copy_fixed<kCacheLine>(kZeros, std::exchange(next_, next_ + head));
    drain();
    const int64_t tail = (bytes - head) % kCacheLine;
    for (int64_t left = bytes - head - tail; left > 0; left -= kBatch)
      send(kZeros, std::min(left, kBatch));
    copy_fixed<kCacheLine>(kZeros, std::exchange(next_, next_ + tail));
  }

  HWY_INLINE void skip(int64_t bytes) {
    if (buffer_ == nullptr) {
      next_ += bytes;
    } else if (bytes != 0) {
      send(first_, next_ - first_);
      out_ += bytes;
      first_ = next_ = buffer_ + within_line(out_);
    }
  }

 private:
  static HWY_INLINE int64_t within_line(const void* address) {
    return static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) % kCacheLine);
  }

  HWY_INLINE void send(const std::byte* from, int64_t bytes) {
    stream_bytes(from, std::exchange(out_, out_ + bytes), bytes);
  }

  /// Sends all but a line that is not yet full, and moves that to the front.
  HWY_INLINE void drain() {
    const int64_t rest = within_line(next_);
    if (next_ - rest == buffer_) return;
    send(first_, next_ - rest - first_);
    if (rest != 0) copy_fixed<kCacheLine>(next_ - rest, buffer_);
    first_ = buffer_;
    next_ = buffer_ + rest;
  }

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
