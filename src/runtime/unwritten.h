// Device memory that nothing has written.
//
// A new block is filled with one word, and counts as unwritten wherever it still holds that word.
// So a writer need not be known to be noticed: it may be a kernel, a copy, PyTorch or the host
// itself. The mark also travels with a copy.
#pragma once

#include <cstdint>

#include "runtime/memory.h"

namespace jumar::runtime {

/// A NaN as one float, two halves or two bfloat16s, and as an index far out of range. Arithmetic
/// makes no such NaN.
inline constexpr uint32_t kUnwrittenWord = 0x7fd3'7fe9;

/// Marking commits the memory, so a larger block, which may be a mostly unused pool, is left alone.
inline constexpr int64_t kMaxMarkedBytes = 256 << 20;

/// Marks the words that these bytes lie in, unless the checks are basic. `begin` is on a word.
void mark_unwritten(std::byte* begin, int64_t bytes);

/// Whether this byte has the value that the mark gives it.
inline bool may_be_unwritten(uintptr_t address) {
  return *reinterpret_cast<const uint8_t*>(address) ==
         static_cast<uint8_t>(kUnwrittenWord >> address % 4 * 8);
}

/// The first unwritten bytes of `range`, which lies in `block`; empty if there are none.
ByteRange find_unwritten(ByteRange range, const Allocation& block, uint32_t element_bytes);

/// Zeroes the words of a range from `find_unwritten` that no other thread has written meanwhile.
void clear_unwritten(ByteRange range);

}  // namespace jumar::runtime
