#include "runtime/device.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <charconv>
#include <cstdlib>
#include <deque>
#include <map>
#include <ranges>

#include "core/settings.h"
#include "runtime/boundary.h"

namespace jumar::runtime {
namespace {

/// Contexts own nothing here; they only say which device a thread is using.
struct Contexts {
  /// The context that `set_device` makes.
  struct Primary {
    void* handle = nullptr;
    int users = 0;
  };

  std::mutex mutex;
  std::map<void*, int> live;  ///< With the device of each.
  std::array<Primary, kMaxDevices> primaries;

  void* create(int device) {
    return live.emplace(reinterpret_cast<void*>(next_handle()), device).first->first;
  }
  int device_of(void* context) const {
    const auto found = live.find(context);
    if (found == live.end()) fail(Status::context_null, "context is null, or was destroyed");
    return found->second;
  }
};

Contexts& contexts() {
  static auto& instance = *[] {
    const auto unlock = [] { contexts().mutex.unlock(); };
    pthread_atfork([] { contexts().mutex.lock(); }, unlock, unlock);
    return new Contexts;
  }();
  return instance;
}

thread_local void* thread_context = nullptr;

/// Call it with the lock held.
void* adopt_context(const Contexts& all) {
  if (!all.live.contains(thread_context)) {
    thread_context = all.live.empty() ? nullptr : all.live.begin()->first;
  }
  return thread_context;
}

Device& any_device(int id) {
  static auto& devices = *[] {
    auto* made = new std::deque<Device>;
    for (int i = 0; i < kMaxDevices; ++i) made->emplace_back(i);
    return made;
  }();
  return devices[id];
}

void synchronize_all(const std::vector<std::shared_ptr<Stream>>& some) {
  for (const auto& stream : some) stream->drain();
  for (const auto& stream : some) stream->rethrow_failure();
}

/// A program that exits without synchronising still has its work done and its failures printed.
void finish_at_exit() {
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() == owner) guard(Api::acl, "at exit", synchronize_device);
  });
}

}  // namespace

void* Device::create_stream() const {
  return runtime::streams().add(std::make_shared<Stream>(id_));
}

std::shared_ptr<Stream> Device::default_stream() {
  std::unique_lock lock(contexts().mutex);
  if (default_stream_) return default_stream_;
  lock.unlock();  // No lock is taken under another, so a fork may take them in any order.
  const std::shared_ptr<Stream> made = stream_of(create_stream());
  lock.lock();
  if (!default_stream_) default_stream_ = made;
  return default_stream_;
}

std::vector<std::shared_ptr<Stream>> Device::streams() const {
  std::vector<std::shared_ptr<Stream>> own = runtime::streams().all();
  std::erase_if(own, [&](const auto& stream) { return stream->device() != id_; });
  return own;
}

void Device::synchronize() const { synchronize_all(streams()); }

std::byte* Device::allocate(int64_t bytes, MemoryKind kind) {
  std::byte* base = runtime::allocate(bytes, kind);
  const std::scoped_lock lock(contexts().mutex);
  bytes_in_use_ += bytes - std::exchange(blocks_[base], bytes);
  return base;
}

bool Device::try_free(void* base) {
  {
    const std::scoped_lock lock(contexts().mutex);
    const auto block = blocks_.extract(base);
    if (block.empty()) return false;
    bytes_in_use_ -= block.mapped();
  }
  deallocate(base, MemoryKind::device);
  return true;
}

int64_t Device::bytes_in_use() const {
  const std::scoped_lock lock(contexts().mutex);
  return bytes_in_use_;
}

void Device::reset() {
  drain_device();  // Another device may be copying from this one.
  const std::vector<std::shared_ptr<Stream>> ended = streams();
  runtime::streams().remove_if([&](const Stream& stream) { return stream.device() == id_; });
  std::unordered_map<void*, int64_t> blocks;
  {
    const std::scoped_lock lock(contexts().mutex);
    default_stream_ = nullptr;
    blocks.swap(blocks_);
    bytes_in_use_ = 0;
  }
  for (const auto& [base, bytes] : blocks) {  // NOLINT(*-pointer-iteration-order): any will do
    // GmFree may have been here first.
    const std::optional<Allocation> allocation = find_allocation(base);
    if (allocation && !allocation->freed) deallocate(base, MemoryKind::device);
  }
  synchronize_all(ended);
}

int device_count() {
  const int installed = options().devices;
  const char* visible = std::getenv("ASCEND_RT_VISIBLE_DEVICES");
  if (visible == nullptr) return installed;
  // The list counts up to the first entry that names no device, or names one again.
  std::bitset<kMaxDevices> listed;
  const std::string_view list(visible);
  for (const char* at = list.begin(); at < list.end(); ++at) {
    int id = -1;
    at = std::from_chars(at, list.end(), id).ptr;
    if ((at != list.end() && *at != ',') || id < 0 || id >= installed || listed[id]) break;
    listed.set(id);
  }
  return static_cast<int>(listed.count());
}

Device& device_numbered(int id) {
  const int count = device_count();
  if (id >= 0 && id < count) return any_device(id);
  fail(Status::invalid_device, "there is no device {}: JUMAR_DEVICES is {}{}", id,
       options().devices,
       count == options().devices
           ? ""
           : fmt::format(", and ASCEND_RT_VISIBLE_DEVICES lists {} of those", count));
}

Device& current_device() {
  Contexts& all = contexts();
  const std::scoped_lock lock(all.mutex);
  return any_device(adopt_context(all) != nullptr ? all.device_of(thread_context) : 0);
}

void set_device(int device) {
  Contexts& all = contexts();
  Contexts::Primary& primary = all.primaries[device_numbered(device).id()];
  const std::scoped_lock lock(all.mutex);
  if (primary.users++ == 0) primary.handle = all.create(device);
  thread_context = primary.handle;
}

void reset_device(int device) {
  Device& chosen = device_numbered(device);
  bool in_use = false;
  {
    Contexts& all = contexts();
    Contexts::Primary& primary = all.primaries[device];
    const std::scoped_lock lock(all.mutex);
    primary.users = std::max(primary.users - 1, 0);
    if (primary.users > 0) return;
    all.live.erase(primary.handle);
    in_use = std::ranges::count(all.live | std::views::values, device) > 0;
  }
  in_use ? chosen.synchronize() : chosen.reset();
}

bool is_set(int device) {
  const Contexts::Primary& primary = contexts().primaries[device_numbered(device).id()];
  const std::scoped_lock lock(contexts().mutex);
  return primary.users > 0;
}

void* create_context(int device) {
  device_numbered(device);
  const std::scoped_lock lock(contexts().mutex);
  return thread_context = contexts().create(device);
}

void destroy_context(void* context) {
  Contexts& all = contexts();
  const std::scoped_lock lock(all.mutex);
  require(context != all.primaries[all.device_of(context)].handle,
          "the context of aclrtSetDevice ends with aclrtResetDevice");
  all.live.erase(context);
}

void set_current_context(void* context) {
  const std::scoped_lock lock(contexts().mutex);
  contexts().device_of(context);
  thread_context = context;
}

void* find_context() {
  const std::scoped_lock lock(contexts().mutex);
  return adopt_context(contexts());
}

void* current_context() {
  void* context = find_context();
  if (context == nullptr) fail(Status::context_null, "no device is set; call aclrtSetDevice first");
  return context;
}

Handles<Stream>& streams() {
  static std::once_flag once;
  std::call_once(once, finish_at_exit);
  return handles_of<Stream>("a stream");
}

Handles<Event>& events() { return handles_of<Event>("an event"); }

std::shared_ptr<Stream> stream_of(void* handle) {
  return handle != nullptr ? streams().get(handle, "stream") : current_device().default_stream();
}

void free_device_memory(void* base) {
  for (int id = 0; id < kMaxDevices; ++id) {
    if (any_device(id).try_free(base)) return;
  }
  deallocate(base, MemoryKind::device);
}

void drain_device() {
  for (const auto& stream : streams().all()) stream->drain();
}

void synchronize_device() { synchronize_all(streams().all()); }

}  // namespace jumar::runtime
