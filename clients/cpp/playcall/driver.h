// Runs a scheduler on a thread of its own, so that failover goes on between a game's calls.
// All I/O, serializing and parsing happen outside the lock, so a game's thread is never held up by them.

#pragma once

#include <condition_variable>
#include <thread>

#include "playcall/backend.h"
#include "playcall/scheduler.h"

namespace playcall::detail {

class Driver : public Backend {
 public:
  Driver(std::string policy, const Options& options, Collect collect);
  // Ends the streams, and with them their games.
  ~Driver() override;

  void add(std::shared_ptr<Agent> agent) override { scheduler_.add(std::move(agent)); }
  bool run_until(Lock& lock, Clock::time_point deadline, const std::function<bool()>& done) override;
  [[nodiscard]] std::shared_ptr<const Policy> policy() const override { return scheduler_.policy(); }
  std::optional<Scalars>& parameters() override { return scheduler_.parameters; }
  void set_patient(bool patient) override { scheduler_.placer.patient = patient; }
  void give_up(Agent& agent) override { scheduler_.placer.give_up(agent); }

 private:
  void run();
  void update();
  void perform(const Outbox& outbox);

  std::condition_variable updated_;
  bool stopping_ = false;
  Collect collect_;
  Scheduler scheduler_;
  Transport transport_;
  // By name. A lookup can take many seconds, so each has a thread.
  std::map<std::string, std::thread> lookups_;
  std::thread thread_;
};

}  // namespace playcall::detail
