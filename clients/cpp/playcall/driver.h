// Runs a scheduler on a thread of its own, so that failover goes on between a game's calls.
// All I/O, serializing and parsing happen outside the lock, so a game's thread is never held up by them.

#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "playcall/scheduler.h"

namespace playcall::detail {

class Driver {
 public:
  using Lock = std::unique_lock<std::mutex>;

  // `collect` must take every error from the agents. It is called with the lock held, on either thread.
  Driver(std::string policy, const Options& options, std::function<void()> collect);
  // Ends the streams, and with them their games.
  ~Driver();

  // Guards the scheduler, its agents, and whatever `collect` touches.
  Lock lock() { return Lock(mutex_); }
  Scheduler& scheduler() { return scheduler_; }

  // Sends the agents' work, and waits. Gives whether `done` came true before the deadline.
  bool run_until(Lock& lock, Clock::time_point deadline, const std::function<bool()>& done);

 private:
  void run();
  void update();
  void perform(const Outbox& outbox);

  std::mutex mutex_;
  std::condition_variable updated_;
  bool stopping_ = false;
  std::function<void()> collect_;
  Scheduler scheduler_;
  Transport transport_;
  // By name. A lookup can take many seconds, so each has a thread.
  std::map<std::string, std::thread> lookups_;
  std::thread thread_;
};

// Asks every address at once, and takes the first answer.
Policy describe(const std::string& policy, const Options& options);

}  // namespace playcall::detail
