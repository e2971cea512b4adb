#include "runtime/boundary.h"

#include <new>
#include <utility>

#include "core/log.h"
#include "runtime/device.h"

namespace jumar::runtime {
namespace {

thread_local std::string recent_error;
std::atomic<bool> deferring_launch_failures = false;

Status status_for(Api api, Status status) {
  const bool bad_argument = status == Status::invalid_argument || status == Status::null_argument;
  return api == Api::acl && bad_argument ? Status::invalid_param : status;
}

void keep(const char* function, const char* text, LogLevel level = LogLevel::error) noexcept try {
  recent_error = fmt::format("{}: {}", function, text);
  // Most programs print only the number, so the cause goes to stderr as well.
  const std::string_view line = std::string_view(recent_error).substr(0, recent_error.find('\n'));
  if (level == LogLevel::error || logs(level)) write_log(level, "{}", fmt::make_format_args(line));
} catch (const std::bad_alloc&) {
  recent_error.clear();
}

}  // namespace

int report_exception(Api api, const char* function) noexcept {
  Status status = Status::internal;
  try {
    throw;
  } catch (const Error& error) {
    status = status_for(api, error.status());
    // A library asks in this way whether its host program has initialised AscendCL.
    keep(function, error.what(),
         status == Status::repeat_initialize ? LogLevel::info : LogLevel::error);
  } catch (const std::bad_alloc&) {
    status = Status::out_of_memory;
    keep(function, "out of memory");
  } catch (const std::exception& error) {
    keep(function, error.what());
  } catch (...) {
    keep(function, "an exception of an unknown type");
  }
  return static_cast<int>(status);
}

void defer_launch_failures() { deferring_launch_failures = true; }

int report_launch_exception(Api api, const char* function, void* stream) noexcept {
  if (!deferring_launch_failures) return report_exception(api, function);
  return guard(api, function, [&] {
    try {
      throw;
    } catch (const Error& error) {
      const Error named(error.status(), fmt::format("{}: {}", function, error.what()));
      stream_of(stream)->enqueue([named] { throw Error(named); });
    }
  });
}

const char* take_recent_error() noexcept {
  thread_local std::string taken;
  taken = std::exchange(recent_error, {});
  return taken.empty() ? nullptr : taken.c_str();
}

uintptr_t next_handle() {
  static std::atomic<uintptr_t> last = 0x1000;
  return last += 16;
}

}  // namespace jumar::runtime
