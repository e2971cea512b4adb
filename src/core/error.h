// Errors are exceptions inside jumar. Each carries the status that the C boundary returns for it.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace jumar {

/// The vendor's status codes.
enum class Status : int {
  invalid_param = 100000,
  repeat_initialize = 100002,
  runtime_param_invalid = 107000,
  invalid_device = 107001,
  context_null = 107002,
  null_argument = 161001,
  invalid_argument = 161002,
  out_of_memory = 207001,
  launch_failed = 507035,  ///< A bad index or count, or a finding of the checker.
  timeout = 507046,
  internal = 561000,
  tiling_failed = 561002,
  no_kernel = 561003,
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

[[noreturn, gnu::cold]] void throw_error(Status status, fmt::string_view format,
                                         fmt::format_args args);

template <typename... Args>
[[noreturn]] void fail(Status status, fmt::format_string<Args...> format, Args&&... args) {
  throw_error(status, format, fmt::make_format_args(args...));
}

/// Refuses what the user gave us.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Status::invalid_argument, format, fmt::make_format_args(args...));
}

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) throw_error(Status::invalid_argument, format, fmt::make_format_args(args...));
}

/// A base for `fmt::formatter<T>` that prints `to_string(value)`.
struct ToStringFormatter {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  template <typename T>
  auto format(const T& value, fmt::format_context& context) const {
    // Not fmt::format_to, whose symbol clang 18 and later cannot find in a libfmt that GCC built.
    auto out = context.out();
    for (const char c : to_string(value)) *out++ = c;
    return out;
  }
};

}  // namespace jumar
