#include "core/options.h"

#include <sched.h>

#include <charconv>
#include <cstdlib>
#include <initializer_list>

#include "core/error.h"
#include "core/simd.h"
#include "core/text.h"

namespace jumar {
namespace {

/// The position of `text` among `names`, which are in the order of `Enum`.
template <typename Enum>
Enum choose(std::string_view text, std::initializer_list<std::string_view> names) {
  for (const std::string_view& name : names) {
    if (equal_ignoring_case(text, name)) return static_cast<Enum>(&name - names.begin());
  }
  fail("'{}' is not {}", text, list_choices(names));
}

int parse_threads(std::string_view text) {
  int threads = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), threads);
  require(error == std::errc() && end == text.end() && threads >= 1 && threads <= kMaxThreads,
          "'{}' is not a whole number from 1 to {}", text, kMaxThreads);
  return threads;
}

double parse_seconds(std::string_view text) {
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  require(error == std::errc() && end == text.end() && seconds >= 0 && seconds <= 1e6,
          "'{}' is not a number of seconds from 0 to 1000000", text);
  return seconds;
}

int usable_cpus() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

struct Setting {
  const char* variable;
  void (*apply)(Options&, std::string_view);
};

using Text = std::string_view;
constexpr Setting kSettings[] = {
    {"JUMAR_ENGINE", [](Options& o, Text t) { o.engine = engine_named(t); }},
    {"JUMAR_SOC", [](Options& o, Text t) { o.soc = &soc_named(t); }},
    {"JUMAR_CHECK", [](Options& o, Text t) { o.check = choose<CheckLevel>(t, {"full", "basic"}); }},
    {"JUMAR_AUTO_SYNC", [](Options& o, Text t) { o.auto_sync = choose<bool>(t, {"0", "1"}); }},
    {"JUMAR_SUPPRESS", [](Options& o, Text t) { o.suppress = t; }},
    {"JUMAR_TIMEOUT", [](Options& o, Text t) { o.timeout = parse_seconds(t); }},
    {"JUMAR_REPORT", [](Options& o, Text t) { o.report = t; }},
    {"JUMAR_PROFILE", [](Options& o, Text t) { o.profile = t; }},
    {"JUMAR_THREADS", [](Options& o, Text t) { o.threads = parse_threads(t); }},
    {"JUMAR_SIMD", [](Options&, Text t) { limit_simd(t); }},
    {"JUMAR_FALLBACK",
     [](Options& o, Text t) { o.fallback = choose<Fallback>(t, {"native", "error"}); }},
    {"JUMAR_LOG",
     [](Options& o, Text t) {
       o.log = choose<LogLevel>(t, {"error", "warning", "info", "debug"});
     }},
};

Options from_environment() {
  Options read;
  read.threads = usable_cpus();
  for (const Setting& setting : kSettings) {
    const char* value = std::getenv(setting.variable);
    if (value != nullptr && *value != '\0') set_option(read, setting.variable, value);
  }
  return read;
}

}  // namespace

Options& options() {
  // Never destroyed: a stream may still be working while the process exits.
  static Options& instance = *new Options(from_environment());
  return instance;
}

void set_option(Options& options, std::string_view variable, std::string_view value) {
  for (const Setting& setting : kSettings) {
    if (variable != setting.variable) continue;
    try {
      return setting.apply(options, value);
    } catch (const Error& error) {
      fail(Status::invalid_param, "{}: {}", variable, error.what());
    }
  }
  fail("there is no setting {}", variable);
}

Engine engine_named(std::string_view name) { return choose<Engine>(name, {"native", "aicore"}); }

}  // namespace jumar
