// The lower-case intrinsics behind DataCopy and DataCopyPad, with the same units. `sid` only steers
// address translation on the device.
#pragma once

#include "jumar/kernel/copy.h"

namespace jumar::vec {

inline aicore::GmView gm_view(const void* pointer, aicore::Loc loc) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return {address, address, loc};
}

}  // namespace jumar::vec

#define JUMAR_COPY(name, to_view, from_view)                                                   \
  inline void name(void* dst, const void* src, uint8_t /*sid*/, int32_t count, int32_t blocks, \
                   int32_t src_gap, int32_t dst_gap, JUMAR_CALLER) {                           \
    using namespace jumar::aicore;                                                             \
    copy(to_view(dst, loc), from_view(src, loc),                                               \
         rows_of<uint8_t>({count, blocks, src_gap, dst_gap}, loc), loc);                       \
  }                                                                                            \
  inline void name(void* dst, const void* src, uint64_t config, JUMAR_CALLER) {                \
    const auto field = [=](int n) { return static_cast<uint16_t>(config >> 16 * n); };         \
    name(dst, src, field(0) % 16, field(0) / 16, field(1), field(2), field(3), loc);           \
  }

JUMAR_COPY(copy_gm_to_ubuf, ub_view, jumar::vec::gm_view)
JUMAR_COPY(copy_ubuf_to_gm, jumar::vec::gm_view, ub_view)
JUMAR_COPY(copy_ubuf_to_ubuf, ub_view, ub_view)
#undef JUMAR_COPY

#define JUMAR_COPY_BYTES(bits)                                                                   \
  inline void copy_gm_to_ubuf_align_b##bits(                                                     \
      void* dst, const void* src, uint8_t /*sid*/, uint16_t count, uint32_t bytes, uint8_t left, \
      uint8_t right, uint32_t src_gap, uint32_t dst_gap, JUMAR_CALLER) {                         \
    using namespace jumar::aicore;                                                               \
    const AscendC::DataCopyExtParams rows{count, bytes, src_gap, dst_gap, 0};                    \
    copy_padded(ub_view(dst, loc), jumar::vec::gm_view(src, loc),                                \
                padded_rows_of<uint##bits##_t>(rows, 1, 32, loc), {false, left, right, 0}, loc); \
  }                                                                                              \
  inline void copy_ubuf_to_gm_align_b##bits(                                                     \
      void* dst, const void* src, uint8_t /*sid*/, uint16_t count, uint32_t bytes,               \
      uint8_t /*left*/, uint8_t /*right*/, uint32_t src_gap, uint32_t dst_gap, JUMAR_CALLER) {   \
    using namespace jumar::aicore;                                                               \
    const AscendC::DataCopyExtParams rows{count, bytes, src_gap, dst_gap, 0};                    \
    copy_padded(jumar::vec::gm_view(dst, loc), ub_view(src, loc),                                \
                padded_rows_of<uint##bits##_t>(rows, 32, 1, loc), loc);                          \
  }

JUMAR_COPY_BYTES(8)
JUMAR_COPY_BYTES(16)
JUMAR_COPY_BYTES(32)
#undef JUMAR_COPY_BYTES

inline void set_mov_pad_val(uint64_t bits, JUMAR_CALLER) {
  jumar::aicore::set_pad_value(bits, loc);
}
