#include "runtime/device.h"

#include <unistd.h>

#include <cstdlib>
#include <set>

#include "runtime/boundary.h"

namespace jumar::runtime {
namespace {

/// Contexts own nothing here; they only say whether the program has set a device.
struct Contexts {
  std::mutex mutex;
  std::set<void*> live;
  void* primary = nullptr;
  int primary_users = 0;

  void* create() { return *live.insert(reinterpret_cast<void*>(next_handle())).first; }
  void require_live(void* context) const {
    if (!live.contains(context)) fail(Status::context_null, "context is null, or was destroyed");
  }
};

Contexts& contexts() {
  static auto& instance = *new Contexts;
  return instance;
}

thread_local void* thread_context = nullptr;

void require_device(int device) {
  if (device < 0 || device >= kDeviceCount) {
    fail(Status::invalid_device, "there is no device {}; the only one is device 0", device);
  }
}

/// A program that exits without synchronising still has its work done and its failures printed.
void finish_at_exit() {
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() == owner) guard(Api::acl, "at exit", synchronize_device);
  });
}

}  // namespace

void set_device(int device) {
  require_device(device);
  Contexts& all = contexts();
  const std::scoped_lock lock(all.mutex);
  if (all.primary_users++ == 0) all.primary = all.create();
  thread_context = all.primary;
}

void reset_device(int device) {
  require_device(device);
  {
    Contexts& all = contexts();
    const std::scoped_lock lock(all.mutex);
    all.primary_users = std::max(all.primary_users - 1, 0);
    if (all.primary_users > 0) return;
    all.live.erase(all.primary);
  }
  synchronize_device();
}

void* create_context(int device) {
  require_device(device);
  const std::scoped_lock lock(contexts().mutex);
  return thread_context = contexts().create();
}

void destroy_context(void* context) {
  Contexts& all = contexts();
  const std::scoped_lock lock(all.mutex);
  all.require_live(context);
  require(context != all.primary, "the context of aclrtSetDevice ends with aclrtResetDevice");
  all.live.erase(context);
}

void set_current_context(void* context) {
  const std::scoped_lock lock(contexts().mutex);
  contexts().require_live(context);
  thread_context = context;
}

void* current_context() {
  Contexts& all = contexts();
  const std::scoped_lock lock(all.mutex);
  if (all.live.empty()) fail(Status::context_null, "no device is set; call aclrtSetDevice first");
  return all.live.contains(thread_context) ? thread_context : *all.live.begin();
}

Handles<Stream>& streams() {
  static std::once_flag once;
  std::call_once(once, finish_at_exit);
  return handles_of<Stream>("a stream");
}

Handles<Event>& events() { return handles_of<Event>("an event"); }

std::shared_ptr<Stream> stream_of(void* handle) {
  if (handle != nullptr) return streams().get(handle, "stream");
  static void* const default_stream = streams().add(std::make_shared<Stream>());
  return streams().get(default_stream, "stream");
}

void drain_device() {
  for (const auto& stream : streams().all()) stream->drain();
}

void synchronize_device() {
  drain_device();
  for (const auto& stream : streams().all()) stream->rethrow_failure();
}

}  // namespace jumar::runtime
