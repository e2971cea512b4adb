#pragma once

#include <fmt/core.h>

#include "core/options.h"

namespace jumar {

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args);

inline bool logs(LogLevel level) { return level <= options().log; }

/// Writes one line to stderr, if JUMAR_LOG asks for this level.
template <typename... Args>
void log(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
  if (logs(level)) write_log(level, format, fmt::make_format_args(args...));
}

}  // namespace jumar
