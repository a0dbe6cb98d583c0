// What an AgentGroup or an Agents asks of whatever runs its policy, which is either servers or the game itself.

#pragma once

#include <functional>
#include <mutex>

#include "playcall/agent.h"

namespace playcall::detail {

// Does the work that an owner leaves in its agents.
class Backend {
 public:
  using Lock = std::unique_lock<std::mutex>;
  // Takes every answer and error from the agents. It is called with the lock held, on any thread.
  using Collect = std::function<void()>;

  virtual ~Backend() = default;

  // Guards the agents and whatever `Collect` touches. Every call below needs it.
  Lock lock() { return Lock(mutex_); }

  // The backend lets go of an agent once it has closed.
  virtual void add(std::shared_ptr<Agent> agent) = 0;

  // Starts the agents' work, and waits. Gives whether `done` came true before the deadline.
  virtual bool run_until(Lock& lock, Clock::time_point deadline, const std::function<bool()>& done) = 0;

  // It may be null until an agent has been opened.
  [[nodiscard]] virtual std::shared_ptr<const Policy> policy() const = 0;

  // The curriculum's latest settings. They are unset if only a server can say.
  virtual std::optional<Scalars>& parameters() = 0;

  // For an agent whose snapshot is ready.
  [[nodiscard]] virtual Snapshot::Game save(const Agent& agent) const { return agent.history.origin; }

  // Whether to wait for a replica that is down, or for room on one that is full.
  virtual void set_patient(bool /*patient*/) {}

  // Fails the work of an agent that has no replica.
  virtual void give_up(Agent& /*agent*/) {}

 private:
  std::mutex mutex_;
};

// Where policies come from. Only its two subclasses need gRPC and onnxruntime, so a game links just the one it uses.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual std::unique_ptr<Backend> start(const std::string& policy, const Options& options,
                                                       Backend::Collect collect) const = 0;

  [[nodiscard]] virtual Description describe(const std::string& policy, const Options& options) const = 0;
};

// A backend's parameters, for which the first call waits if no step has been answered yet. It takes the lock itself.
Scalars parameters_of(Backend& backend, const Source& source, const std::string& policy, Options options);

}  // namespace playcall::detail
