// Turns the agents' work into as few requests as it can, and their replies into answers. It does no I/O of its own.

#pragma once

#include "playcall/batch.h"
#include "playcall/placement.h"

namespace playcall::detail {

class Scheduler {
 public:
  Scheduler(std::string policy_name, const Options& options);

  // The scheduler lets go of an agent once it has closed.
  void add(std::shared_ptr<Agent> agent) { agents_.push_back(std::move(agent)); }

  // Puts what can be sent now in the pool's outbox. Gives whether any agent failed or closed without a message.
  bool dispatch();

  // `reply` is empty if the message could not be parsed.
  void receive(StreamId stream, std::optional<Reply> reply);
  void end(StreamId stream, Failure failure);

  // Null until an agent has been opened. All versions have the same observations and actions.
  [[nodiscard]] const std::shared_ptr<const Policy>& policy() const { return policy_; }

  ReplicaPool pool;
  Placer placer;
  // Those of the last reply to an open or a step.
  std::optional<Scalars> parameters;

 private:
  [[nodiscard]] std::optional<RequestKind> next_request(Agent& agent) const;
  void dispatch(Connection& connection, std::list<Ready> ready);
  [[nodiscard]] bool has_room(const Connection& connection, RequestKind kind) const;
  [[nodiscard]] std::size_t count_in_flight(const Connection& connection, RequestKind kind) const;
  void send(Batch batch);

  [[nodiscard]] std::shared_ptr<Connection> find(StreamId stream) const;
  void accept(const Batch& batch, Reply& reply);
  void reject(const Batch& batch, const Error& error);
  bool reject_all_opens(const Batch& batch, const Error& error);
  void fail(Agent& agent, RequestKind kind, const Error& error) const;

  std::string policy_name_;
  bool snapshot_every_step_;
  std::shared_ptr<const Policy> policy_;
  AgentList agents_;
  std::map<std::uint64_t, Batch> in_flight_;
  std::uint64_t last_request_ = 0;
};

}  // namespace playcall::detail
