// The settings of the process, read once from the JUMAR_* environment variables.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/soc.h"

namespace jumar {

enum class Engine : uint8_t { native, aicore };
enum class CheckLevel : uint8_t { full, basic };
enum class Fallback : uint8_t { native, error };
enum class LogLevel : uint8_t { error, warning, info, debug };

inline constexpr int kMaxThreads = 1024;

struct Options {
  Engine engine = Engine::native;        ///< JUMAR_ENGINE
  const Soc* soc = all_socs().data();    ///< JUMAR_SOC
  CheckLevel check = CheckLevel::full;   ///< JUMAR_CHECK
  bool auto_sync = true;                 ///< JUMAR_AUTO_SYNC: 1 or 0
  std::string suppress;                  ///< JUMAR_SUPPRESS: class[:file[:line]], ...
  double timeout = 30;                   ///< JUMAR_TIMEOUT: CPU seconds for a block; 0 for no limit
  std::string report;                    ///< JUMAR_REPORT: a file that errors are appended to
  std::string profile;                   ///< JUMAR_PROFILE: a file, or empty for none
  int threads = 1;                       ///< JUMAR_THREADS
  Fallback fallback = Fallback::native;  ///< JUMAR_FALLBACK
  LogLevel log = LogLevel::warning;      ///< JUMAR_LOG
};

/// Throws if a variable has a bad value. Change the result only while no launch is in flight.
Options& options();

/// Applies one setting as its variable would, as in `set_option(o, "JUMAR_SOC", "310p")`.
/// JUMAR_SIMD belongs to the process, and takes effect at once.
void set_option(Options& options, std::string_view variable, std::string_view value);

Engine engine_named(std::string_view name);

}  // namespace jumar
