#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "core/function_ref.h"
#include "core/options.h"
#include "runtime/timeline.h"

namespace jumar::runtime {

/// `wait_for`, on a clock that stands while a kernel is simulated: a device would be much quicker.
bool wait_outside_simulations(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                              std::chrono::milliseconds timeout, FunctionRef<bool()> done);

/// A queue of tasks that run one at a time, in order, each with the settings of the moment when
/// it was queued.
///
/// Handing a task to another thread costs more than most launches take, so a thread that waits for
/// the stream runs its tasks itself. The stream's own thread picks up whatever nobody has waited
/// for within a millisecond. A forked child carries on with its copy of the queue.
class Stream {
 public:
  using Task = std::function<void()>;
  /// Stands for a task and all that came before it.
  using Ticket = uint64_t;

  explicit Stream(int device = 0);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  int device() const { return device_; }
  const Timeline& timeline() const { return timeline_; }

  /// If the task throws, later ones still run, and `rethrow_failure` throws the first exception.
  Ticket enqueue(Task task);

  /// With `stop`, tasks are dropped from a failure until `rethrow_failure` has reported it.
  void stop_on_failure(bool stop);

  Ticket last_ticket() const;
  bool reached(Ticket ticket) const;
  void wait(Ticket ticket);
  /// Returns whether the ticket was reached in time.
  bool wait_for(Ticket ticket, std::chrono::milliseconds timeout);
  void drain() { wait(last_ticket()); }

  /// Throws, once, the failure of a task that has run.
  void rethrow_failure();
  void synchronize() {
    drain();
    rethrow_failure();
  }

 private:
  struct Queued {
    Task task;
    const Options* settings;
    Timeline::Stamp stamp;
  };

  void run_next(std::unique_lock<std::mutex>& lock, bool awaited);
  void serve();
  void start_server();
  void recover_from_fork();
  friend struct LiveStreams;

  const int device_;
  const Timeline timeline_;
  mutable std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable progressed_;
  std::deque<Queued> queue_;
  Ticket enqueued_ = 0;
  Ticket finished_ = 0;
  bool running_ = false;
  bool server_asleep_ = false;
  bool closing_ = false;
  bool stops_on_failure_ = false;
  std::exception_ptr failure_;
  std::thread server_;
};

/// A point in a stream, and the time at which the stream passed it.
class Event {
 public:
  using Clock = std::chrono::steady_clock;

  void record(const std::shared_ptr<Stream>& stream);
  void reset();
  /// Makes later tasks of `stream` wait for the latest `record`, if there was one.
  void block(Stream& stream) const;
  /// False while a `record` is still in its stream's queue.
  bool is_complete() const;
  void synchronize() const;
  /// Refuses an event that is not recorded and complete. `name` is for the message.
  Clock::time_point time(const char* name) const;

 private:
  struct Record {
    std::shared_ptr<Stream> stream;
    Stream::Ticket ticket = 0;
    std::shared_ptr<Clock::time_point> time;
  };
  Record latest() const;

  mutable std::mutex mutex_;
  Record latest_;
};

}  // namespace jumar::runtime
