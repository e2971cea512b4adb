// `__BLOCK_LOCAL__`: a global variable of which each core has its own copy.
#pragma once

#include <cstddef>

// The translation of a definition with this attribute is followed by a `CoreVariable`.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define __BLOCK_LOCAL__ __attribute__((jumar_per_core)) thread_local

namespace jumar::aicore {

/// While it lives, each core starts with the value that the variable has now.
class CoreVariable {
 public:
  /// Of the calling thread's copy.
  using Address = void* (*)();

  CoreVariable(Address address, size_t bytes);
  CoreVariable(const CoreVariable&) = delete;
  CoreVariable& operator=(const CoreVariable&) = delete;
  ~CoreVariable();
};

}  // namespace jumar::aicore
