#include "core/log.h"

#include <cstdio>

namespace jumar {

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args) {
  constexpr const char* kLevels[] = {"error", "warning", "info", "debug"};
  const std::string line =
      fmt::format("jumar: {}: {}\n", kLevels[static_cast<int>(level)], fmt::vformat(format, args));
  std::fputs(line.c_str(), stderr);
}

}  // namespace jumar
