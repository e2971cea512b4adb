#include "runtime/stream.h"

#include <pthread.h>

#include <atomic>
#include <set>
#include <utility>

#include "core/error.h"
#include "runtime/simulation.h"

namespace jumar::runtime {
namespace {

constexpr std::chrono::milliseconds kNap{1};

/// After this many naps with no new task the stream's thread sleeps until it is woken.
constexpr int kNapsBeforeSleep = 100;

std::atomic<int> simulations = 0;

}  // namespace

/// Holds every stream still while the process forks.
struct LiveStreams {
  std::mutex mutex;
  std::set<Stream*> all;

  static LiveStreams& instance() {
    static auto& only = *[] {
      pthread_atfork(freeze, [] { thaw(false); }, [] { thaw(true); });
      return new LiveStreams;
    }();
    return only;
  }
  static void freeze() {
    instance().mutex.lock();
    for (Stream* stream : instance().all) stream->mutex_.lock();
  }
  static void thaw(bool in_child) {
    for (Stream* stream : instance().all) {
      if (in_child) stream->recover_from_fork();
      stream->mutex_.unlock();
    }
    instance().mutex.unlock();
  }
};

Simulating::Simulating() { ++simulations; }
Simulating::~Simulating() { --simulations; }

bool wait_outside_simulations(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                              std::chrono::milliseconds timeout, FunctionRef<bool()> done) {
  while (timeout.count() > 0 && !changed.wait_for(lock, kNap, done)) {
    if (simulations == 0) timeout -= kNap;
  }
  return done();
}

Stream::Stream(int device) : device_(device) {
  const std::scoped_lock lock(LiveStreams::instance().mutex);
  LiveStreams::instance().all.insert(this);
}

Stream::~Stream() {
  drain();
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  posted_.notify_one();
  if (server_.joinable()) server_.join();
  const std::scoped_lock lock(LiveStreams::instance().mutex);
  LiveStreams::instance().all.erase(this);
}

void Stream::start_server() {
  if (!server_.joinable()) server_ = std::thread([this] { serve(); });
}

void Stream::recover_from_fork() {
  // Only the thread that forked exists here, so these cannot be destroyed: they would wait for
  // ever.
  new (&server_) std::thread;
  new (&posted_) std::condition_variable;
  new (&progressed_) std::condition_variable;
  server_asleep_ = false;
  if (!std::exchange(running_, false)) return;
  ++finished_;
  if (failure_) return;
  failure_ = std::make_exception_ptr(Error(
      Status::internal, "a task was running when the process forked; synchronize before a fork"));
}

void Stream::stop_on_failure(bool stop) {
  const std::scoped_lock lock(mutex_);
  stops_on_failure_ = stop;
}

Stream::Ticket Stream::enqueue(Task task) {
  const Options& settings = options();
  const std::scoped_lock lock(mutex_);
  start_server();
  queue_.push_back({std::move(task), &settings, timeline_.issue(enqueued_ + 1)});
  if (std::exchange(server_asleep_, false)) posted_.notify_one();
  return ++enqueued_;
}

Stream::Ticket Stream::last_ticket() const {
  const std::scoped_lock lock(mutex_);
  return enqueued_;
}

bool Stream::reached(Ticket ticket) const {
  const std::scoped_lock lock(mutex_);
  if (finished_ < ticket) return false;
  timeline_.observe(ticket);
  return true;
}

void Stream::wait(Ticket ticket) {
  std::unique_lock lock(mutex_);
  while (finished_ < ticket) running_ ? progressed_.wait(lock) : run_next(lock, true);
  timeline_.observe(ticket);
}

bool Stream::wait_for(Ticket ticket, std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  if (!queue_.empty()) start_server();
  posted_.notify_one();
  wait_outside_simulations(progressed_, lock, timeout, [&] { return finished_ >= ticket; });
  lock.unlock();
  return reached(ticket);
}

void Stream::rethrow_failure() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  timeline_.rethrow_race();
}

void Stream::run_next(std::unique_lock<std::mutex>& lock, bool awaited) {
  std::exception_ptr failure;
  running_ = true;
  {
    const Queued next = std::move(queue_.front());
    queue_.pop_front();
    const bool dropped = stops_on_failure_ && failure_;
    const Ticket ticket = finished_ + 1;
    lock.unlock();
    try {
      const UsingOptions captured(*next.settings);
      if (!dropped) timeline_.run(ticket, next.stamp, awaited, next.task);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  lock.lock();
  if (!failure_) failure_ = std::move(failure);
  running_ = false;
  ++finished_;
  progressed_.notify_all();
}

void Stream::serve() {
  pthread_setname_np(pthread_self(), "jumar-stream");
  std::unique_lock lock(mutex_);
  for (int idle_naps = 0; !closing_;) {
    const Ticket seen = enqueued_;
    posted_.wait_for(lock, kNap);
    // Only a task that has waited a whole nap is ours to start: a newer one's caller is on its way.
    if (finished_ < seen) {
      while (!running_ && !queue_.empty()) run_next(lock, false);
    }
    idle_naps = finished_ == seen && enqueued_ == seen ? idle_naps + 1 : 0;
    if (idle_naps < kNapsBeforeSleep) continue;
    server_asleep_ = true;
    posted_.wait(lock, [&] { return !server_asleep_ || closing_; });
    idle_naps = 0;
  }
}

void Event::record(const std::shared_ptr<Stream>& stream) {
  const auto time = std::make_shared<Clock::time_point>(Clock::now());
  const Stream::Ticket ticket = stream->enqueue([time] { *time = Clock::now(); });
  const std::scoped_lock lock(mutex_);
  latest_ = {stream, ticket, time};
}

void Event::reset() {
  const std::scoped_lock lock(mutex_);
  latest_ = {};
}

void Event::block(Stream& stream) const {
  const Record record = latest();
  if (!record.stream || record.stream.get() == &stream) return;
  stream.enqueue([record] { record.stream->wait(record.ticket); });
}

bool Event::is_complete() const {
  const Record record = latest();
  return !record.stream || record.stream->reached(record.ticket);
}

void Event::synchronize() const {
  const Record record = latest();
  if (!record.stream) return;
  record.stream->wait(record.ticket);
  record.stream->rethrow_failure();
}

Event::Clock::time_point Event::time(const char* name) const {
  const Record record = latest();
  require(record.stream != nullptr, "{} was never recorded", name);
  require(record.stream->reached(record.ticket), "{} has not happened yet; synchronize first",
          name);
  return *record.time;
}

Event::Record Event::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

}  // namespace jumar::runtime
