// Where exceptions become status codes.
#pragma once

#include <cstdint>

#include "core/error.h"

namespace jumar::runtime {

/// The two interfaces number a bad argument differently.
enum class Api : uint8_t { acl, aclnn };

/// Turns the exception in flight into a status, keeps its text for `aclGetRecentErrMsg`, and logs
/// the first line of it.
int report_exception(Api api, const char* function) noexcept;

/// Runs the body of the C function `function` and returns its status.
template <typename Body>
int guard(Api api, const char* function, Body&& body) noexcept {
  try {
    body();
    return 0;
  } catch (...) {
    return report_exception(api, function);
  }
}

/// For a client that launches from a queue of its own, and stops that queue for good at the first
/// failure: from now on `guard_launch` succeeds, and the stream's next synchronisation fails.
void defer_launch_failures();

/// As `report_exception`, unless launch failures are deferred.
int report_launch_exception(Api api, const char* function, void* stream) noexcept;

/// `guard` for a C function that puts work on the `aclrtStream` `stream`.
template <typename Body>
int guard_launch(Api api, const char* function, void* stream, Body&& body) noexcept {
  try {
    body();
    return 0;
  } catch (...) {
    return report_launch_exception(api, function, stream);
  }
}

/// For a C function that returns a value in place of a status: `on_failure` if the body throws.
template <typename Result, typename Body>
Result guard_value(const char* function, Result on_failure, Body&& body) noexcept {
  Result result = on_failure;
  guard(Api::acl, function, [&] { result = static_cast<Result>(body()); });
  return result;
}

/// `*pointer`, refusing null.
template <typename T>
T& deref(T* pointer, const char* name) {
  if (pointer == nullptr) fail(Status::null_argument, "{} is null", name);
  return *pointer;
}

/// This thread's last error text, once; null if there is none. Valid until the next call.
const char* take_recent_error() noexcept;

}  // namespace jumar::runtime
