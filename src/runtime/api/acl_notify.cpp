// libascendcl.so: notifies, with which a stream waits for work that may not have been queued yet.
#include "acl/acl.h"
#include "runtime/boundary.h"
#include "runtime/device.h"

using namespace jumar;
using namespace jumar::runtime;

namespace {

class Notify {
 public:
  void record(const std::shared_ptr<Stream>& stream) {
    const std::scoped_lock lock(mutex_);
    records_.emplace_back(stream, stream->enqueue([] {}));
    recorded_.notify_one();
  }

  /// Runs as a task of the stream that waits.
  void take(double seconds) {
    const std::chrono::milliseconds limit(static_cast<int64_t>(1000 * seconds));
    std::unique_lock lock(mutex_);
    const auto has_record = [&] { return !records_.empty(); };
    if (!wait_outside_simulations(recorded_, lock, limit, has_record))
      fail(Status::timeout, "no stream has recorded the notify after {} s", seconds);
    const auto [stream, ticket] = records_.front();
    records_.pop_front();
    lock.unlock();
    if (!stream->wait_for(ticket, limit))
      fail(Status::timeout, "the notify's record is still in its queue after {} s", seconds);
  }

 private:
  std::mutex mutex_;
  std::condition_variable recorded_;
  std::deque<std::pair<std::shared_ptr<Stream>, Stream::Ticket>> records_;
};

Handles<Notify>& notifies() { return handles_of<Notify>("a notify"); }

}  // namespace

aclError aclrtCreateNotify(aclrtNotify* notify, uint64_t /*flag*/) {
  return guard(Api::acl, __func__, [&] {
    aclrtNotify& result = deref(notify, "notify");
    current_context();
    result = notifies().add(std::make_shared<Notify>());
  });
}

aclError aclrtDestroyNotify(aclrtNotify notify) {
  return guard(Api::acl, __func__, [&] { notifies().remove(notify, "notify"); });
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream) {
  return guard(Api::acl, __func__,
               [&] { notifies().get(notify, "notify")->record(stream_of(stream)); });
}

aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t timeout) {
  return guard(Api::acl, __func__, [&] {
    const double usual = options().timeout > 0 ? options().timeout : UINT32_MAX;
    stream_of(stream)->enqueue(
        [awaited = notifies().get(notify, "notify"), seconds = timeout > 0 ? timeout : usual] {
          awaited->take(seconds);
        });
  });
}
