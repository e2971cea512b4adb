// libascendcl.so: allocation, copies and fills.
#include <cstring>

#include "acl/acl.h"
#include "core/copy.h"
#include "core/thread_pool.h"
#include "runtime/boundary.h"
#include "runtime/device.h"
#include "runtime/memory.h"

using namespace jumar;
using namespace jumar::runtime;

namespace {

void allocate_into(void** result, const char* name, size_t size, MemoryKind kind) {
  void*& address = deref(result, name);
  require(size > 0, "size is 0");
  current_context();
  address = allocate(static_cast<int64_t>(size), kind);
}

void free_when_idle(void* address, const char* name, MemoryKind kind) {
  require(address != nullptr, "{} is null", name);
  drain_device();
  deallocate(address, kind);
}

enum class Side : uint8_t { host, device, either };

/// One end of a copy.
struct Buffer {
  Tensor bytes;
  /// Host memory that jumar did not allocate, and so cannot keep alive for a stream.
  bool pageable = false;
};

Buffer locate(const char* name, const void* address, size_t count, Side side) {
  require(address != nullptr, "{} is null", name);
  require(count <= kMaxElements, "count is {}, which no memory holds", count);
  const Tensor bytes =
      Tensor::dense(const_cast<void*>(address), DType::uint8, {static_cast<int64_t>(count)});
  if (side == Side::either) {
    const std::optional<Allocation> allocation = find_allocation(address);
    side = allocation && allocation->on_device() ? Side::device : Side::host;
  }
  if (side == Side::host) return {bytes, !require_host_memory(name, bytes.extent())};
  require_device_memory(name, bytes.extent());
  return {bytes};
}

struct Transfer {
  Buffer from, to;

  void operator()() const {
    if (overlaps(from.bytes, to.bytes)) {
      std::memmove(to.bytes.data, from.bytes.data, to.bytes.count());
    } else {
      copy(from.bytes, to.bytes);
    }
  }
};

Transfer plan_transfer(void* dst, size_t capacity, const void* src, size_t count,
                       aclrtMemcpyKind kind) {
  using enum Side;
  constexpr std::pair<Side, Side> kSides[] = {
      {host, host}, {host, device}, {device, host}, {device, device}, {either, either}};
  require(kind >= 0 && kind <= ACL_MEMCPY_DEFAULT, "kind is {}, which is no aclrtMemcpyKind",
          static_cast<int>(kind));
  require(count <= capacity, "count is {}, but destMax is only {}", count, capacity);
  return {locate("src", src, count, kSides[kind].first),
          locate("dst", dst, count, kSides[kind].second)};
}

struct Fill {
  Buffer to;
  int value = 0;

  void operator()() const {
    parallel_for(to.bytes.count(), grain_for(1), [&](int64_t begin, int64_t end) {
      std::memset(to.bytes.data + begin, value, end - begin);
    });
  }
};

Fill plan_fill(void* address, size_t capacity, int value, size_t count) {
  require(count <= capacity, "count is {}, but maxCount is only {}", count, capacity);
  return {locate("devPtr", address, count, Side::either), value};
}

template <typename Write>
void enqueue_write(Stream& stream, const Write& write) {
  const Stream::Ticket ticket = stream.enqueue(write);
  if (write.to.pageable) stream.wait(ticket);
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return guard(Api::acl, __func__,
               [&] { allocate_into(devPtr, "devPtr", size, MemoryKind::device); });
}

aclError aclrtFree(void* devPtr) {
  return guard(Api::acl, __func__, [&] { free_when_idle(devPtr, "devPtr", MemoryKind::device); });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return guard(Api::acl, __func__,
               [&] { allocate_into(hostPtr, "hostPtr", size, MemoryKind::host); });
}

aclError aclrtFreeHost(void* hostPtr) {
  return guard(Api::acl, __func__, [&] { free_when_idle(hostPtr, "hostPtr", MemoryKind::host); });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                     aclrtMemcpyKind kind) {
  return guard(Api::acl, __func__, [&] {
    if (count > 0) plan_transfer(dst, destMax, src, count, kind)();
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  return guard(Api::acl, __func__, [&] {
    const auto queue = stream_of(stream);
    if (count == 0) return;
    const Transfer transfer = plan_transfer(dst, destMax, src, count, kind);
    if (!transfer.from.pageable || transfer.to.pageable) return enqueue_write(*queue, transfer);
    const auto staged = std::make_shared<Array>(DType::uint8, transfer.from.bytes.shape);
    copy(transfer.from.bytes, staged->view());
    queue->enqueue([staged, to = transfer.to.bytes] { copy(staged->view(), to); });
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return guard(Api::acl, __func__, [&] {
    if (count > 0) plan_fill(devPtr, maxCount, value, count)();
  });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream) {
  return guard(Api::acl, __func__, [&] {
    const auto queue = stream_of(stream);
    if (count > 0) enqueue_write(*queue, plan_fill(devPtr, maxCount, value, count));
  });
}
