// One agent, as its owner (an AgentGroup or an Agents) and its backend share it.

#pragma once

#include <cmath>
#include <limits>

#include "playcall/history.h"
#include "playcall/replica_pool.h"

namespace playcall::detail {

inline bool fits_float(double reward) { return std::abs(reward) <= std::numeric_limits<float>::max(); }

// Where an agent's session is, or is about to be opened.
struct Placement {
  // Leaves the session for the scheduler to close.
  void abandon() {
    if (!handle.empty()) connection->abandoned.push_back(handle);
    *this = {};
  }

  std::shared_ptr<Connection> connection;
  std::string handle;
  // How many steps of the history are still to be replayed there.
  std::size_t behind = 0;
};

// An agent's attempts to find a replica.
struct Search {
  std::optional<Time> began;
  std::vector<StreamId> refused_by;
  std::optional<Error> refusal;
  Time next_retry{};
};

struct Answer {
  Decision decision;
  std::optional<std::uint32_t> digest_prefix;
  std::optional<Snapshot::Game> snapshot;
};

struct Agent {
  Agent(Snapshot::Game origin, std::optional<bool> sample, std::optional<std::string> key = {})
      : history{std::move(origin), {}}, sample(sample), key(std::move(key)) {}

  [[nodiscard]] bool snapshot_ready() const { return history.steps.empty() && !sent; }
  [[nodiscard]] bool closing() const { return ending && !held; }
  [[nodiscard]] bool has_work() const {
    return wants_open || sent || (waiting && !held) || closing() || (wants_snapshot && !snapshot_ready());
  }

  // What follows `sent`, if anything does.
  std::shared_ptr<StepInput>& unsent() { return ending ? ending : waiting; }

  // Makes the answered step a part of the agent's history.
  Decision commit() {
    Answer answered = std::move(*answer);
    answer = nullptr;
    history.add(std::exchange(sent, nullptr), answered.decision.version, answered.digest_prefix);
    if (answered.snapshot) history.renew(std::move(*answered.snapshot));
    return std::move(answered.decision);
  }

  // Gives up one of `waiting`, `sent` and `ending`, but not its reward.
  void drop(std::shared_ptr<StepInput>& input) {
    if (input && fits_float(carried_reward + input->reward)) carried_reward += input->reward;
    input = nullptr;
  }

  // An agent that was moving goes back to where it was. Any other is rebuilt from its history.
  void leave_replica() {
    placement.abandon();
    placement = std::exchange(moving_from, {});
    moving_to = nullptr;
    if (!placement.connection && !search) search.emplace();
  }

  // Closes the session without reporting an ending.
  void close_quietly() {
    waiting = nullptr;
    ending = std::make_shared<StepInput>();
    carried_reward = 0;
    held = false;
  }

  History history;
  const std::optional<bool> sample;
  // Its name in a server's recordings, if it is in a group.
  const std::optional<std::string> key;

  // What the owner asks for. `waiting` becomes `sent`, and stays so through failovers until it is committed or dropped.
  bool wants_open = false;
  std::shared_ptr<StepInput> waiting, sent, ending;
  bool wants_snapshot = false;
  // `waiting` and `ending` are queued, and no poll has released them yet.
  bool held = false;
  // The rewards of dropped steps, which go with the next.
  double carried_reward = 0;

  // What the owner collects. Nothing more happens to an agent until its `answer` has been taken.
  std::unique_ptr<Answer> answer;
  std::optional<Error> error, snapshot_error;
  bool ever_opened = false;
  bool closed = false;

  // Only the scheduler uses these.
  Placement placement, moving_from;
  std::shared_ptr<Connection> moving_to;
  Time no_moves_until{};
  std::optional<Search> search;
  std::optional<RequestKind> in_flight;
  std::uint64_t last_request = 0;
  // Its last message was refused without naming a row, so the next holds no other agent.
  bool goes_alone = false;
};

using AgentList = std::vector<std::shared_ptr<Agent>>;

}  // namespace playcall::detail
