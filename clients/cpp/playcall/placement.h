// Which replica each agent is on: placing new and lost agents, leaving a replica that drains, and evening the load.

#pragma once

#include "playcall/agent.h"

namespace playcall::detail {

class Placer {
 public:
  Placer(const ReplicaPool& pool, Duration failover_timeout) : pool_(pool), failover_timeout_(failover_timeout) {}

  // Sends nothing: an agent's placement says where the scheduler is to open it.
  void update(const AgentList& agents);

  // The agent's replica would not open or rebuild its game.
  void refused(Agent& agent, const Error& refusal) const;

  // Fails the work of an agent that has no replica.
  void give_up(Agent& agent) const;

  // Whether to wait for a replica that is down, or for room on one that is full.
  bool patient = true;

 private:
  void place(Agent& agent) const;
  void balance(const AgentList& agents);

  const ReplicaPool& pool_;
  Duration failover_timeout_;
  std::vector<std::shared_ptr<Connection>> usable_;
  // The pool is settled, and a replica refuses this client's token or certificate.
  bool denied_ = false;
  Time next_balance_{};
};

}  // namespace playcall::detail
