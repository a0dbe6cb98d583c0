// Which agents share a request, and what it holds.

#pragma once

#include <list>

#include "playcall/agent.h"

namespace playcall::detail {

// An agent that has something to send.
struct Ready {
  std::shared_ptr<Agent> agent;
  RequestKind kind;
};

// The agents of one request, in the order of its rows.
struct Batch {
  std::shared_ptr<Connection> connection;
  RequestKind kind;
  AgentList agents;
};

// Takes the first of `ready`, with those that can share its message. `policy` may be null for an open.
// A row that is too large alone is the server's to refuse.
Batch take_batch(std::list<Ready>& ready, const Policy* policy);

// Whether the agent's snapshot is known to fit a message to its replica.
bool snapshot_fits(const Agent& agent);

// For any kind but an open.
Request::Row row_of(const Agent& agent, RequestKind kind);

// Whether the agent's next step should renew its snapshot.
bool snapshot_is_due(const Agent& agent, const Policy& policy);

}  // namespace playcall::detail
