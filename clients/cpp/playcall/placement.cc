#include "playcall/placement.h"

#include <algorithm>

namespace playcall::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRetryInterval = 250ms;
constexpr Duration kBalanceInterval = 100ms;
constexpr Duration kPauseAfterRefusedMove = 5s;
// Each round moves a sixteenth of the difference, or a few agents, so that no single frame pays for many moves.
constexpr std::size_t kGapDivisor = 16;
constexpr std::size_t kMinMoves = 4;

// A lost session is rebuilt for its close only if that close reports a reward or the end of an episode.
bool has_result_to_report(const Agent& agent) {
  const bool has_result = agent.ending->episode_boundary || agent.ending->reward != 0;
  return has_result && agent.ever_opened && (agent.sent || !agent.history.fresh());
}

// Acts on what has happened to an agent's replica since its last message.
void review(Agent& agent) {
  Placement& placement = agent.placement;
  while (placement.connection && placement.connection->failure) agent.leave_replica();
  if (placement.handle.empty() && agent.closing() && !agent.moving_from.connection && !has_result_to_report(agent)) {
    placement = {};
    agent.sent = agent.ending = nullptr;
    agent.closed = true;
  }
  if (!placement.connection) return;

  const bool up_to_date = !placement.handle.empty() && placement.behind == 0;
  if (up_to_date && !agent.sent) agent.search.reset();
  const bool free_to_go = agent.snapshot_ready() && !agent.closing();
  if (placement.connection->draining) {
    if (free_to_go || !up_to_date) agent.leave_replica();
  } else if (agent.moving_to && !agent.moving_to->usable()) {
    agent.moving_to = nullptr;
  } else if (agent.moving_to && free_to_go) {
    // The old session stays open until the new one is, since the other replica may lack room or the version.
    agent.moving_from = std::exchange(placement, {std::exchange(agent.moving_to, nullptr), "", 0});
  }
}

}  // namespace

void Placer::update(const AgentList& agents) {
  usable_.clear();
  for (const auto& connection : pool_.connections()) {
    connection->agents = 0;
    if (connection->usable()) usable_.push_back(connection);
  }
  denied_ = usable_.empty() && pool_.settled() && pool_.failure().denied;
  for (const auto& agent : agents) {
    if (!agent->in_flight && !agent->answer) review(*agent);
    if (agent->placement.connection) ++agent->placement.connection->agents;
  }
  for (const auto& agent : agents) {
    const bool has_nowhere = !agent->placement.connection && !agent->answer && !agent->closed;
    if (has_nowhere && (agent->search || agent->has_work())) place(*agent);
  }
  if (pool_.now() >= next_balance_) balance(agents);
}

void Placer::refused(Agent& agent, const Error& refusal) const {
  Connection& connection = *agent.placement.connection;
  (refusal.rows.empty() ? connection.no_moves_until : agent.no_moves_until) = pool_.now() + kPauseAfterRefusedMove;
  const StreamId stream = connection.id;
  agent.leave_replica();
  if (!agent.search) return;
  Search& search = *agent.search;
  // A full replica may have room later, so its refusal is the one to keep.
  if (search.refused_by.empty() || refusal.reason == "OVER_LIMIT") search.refusal = refusal;
  search.refused_by.push_back(stream);
}

void Placer::give_up(Agent& agent) const {
  const std::optional<Error> refusal = agent.search && !usable_.empty() ? agent.search->refusal : std::nullopt;
  const Error error = refusal ? *refusal : pool_.failure().error;
  agent.search.reset();
  if (error.reason == "VERSION_GONE" && !agent.history.fresh()) {
    // The end of an episode needs no memory, though its return is lost.
    const auto& next = agent.sent ? agent.sent : agent.unsent();
    if (next && next->episode_boundary) return agent.history.restart(0);
  }
  if (agent.wants_snapshot && !agent.snapshot_ready()) agent.snapshot_error = error;
  agent.wants_snapshot = agent.wants_snapshot && !agent.snapshot_error;
  if (!agent.has_work()) return;
  agent.error = error;
  agent.wants_open = false;
  agent.drop(agent.sent);
  if (agent.held) return;
  agent.drop(agent.waiting);
  agent.drop(agent.ending);
}

void Placer::place(Agent& agent) const {
  Search& search = agent.search ? *agent.search : agent.search.emplace();
  const Time began = search.began.value_or(pool_.now());
  search.began = began;
  if (!agent.ever_opened && !pool_.warmed_up()) return;

  std::shared_ptr<Connection> emptiest;
  for (const auto& connection : usable_) {
    if (std::count(search.refused_by.begin(), search.refused_by.end(), connection->id) > 0) continue;
    if (!emptiest || connection->agents < emptiest->agents) emptiest = connection;
  }
  if (emptiest) {
    ++emptiest->agents;
    agent.placement.connection = std::move(emptiest);
    return;
  }

  // A running agent waits for room. A new one is told at once that there is none.
  const bool waits_for_room = agent.ever_opened && search.refusal && search.refusal->reason == "OVER_LIMIT";
  const bool may_improve = patient && (usable_.empty() ? !denied_ : waits_for_room);
  if ((!may_improve && pool_.settled()) || pool_.now() - began >= failover_timeout_) return give_up(agent);
  if (waits_for_room && pool_.now() >= search.next_retry) {
    search.refused_by.clear();
    search.next_retry = pool_.now() + kRetryInterval;
  }
}

// Chooses a few agents to move from the fullest replica to the emptiest.
void Placer::balance(const AgentList& agents) {
  next_balance_ = pool_.now() + kBalanceInterval;
  std::shared_ptr<Connection> fullest;
  std::shared_ptr<Connection> emptiest;
  for (const auto& connection : usable_) {
    if (!fullest || connection->agents > fullest->agents) fullest = connection;
    if (pool_.now() < connection->no_moves_until) continue;
    if (!emptiest || connection->agents < emptiest->agents) emptiest = connection;
  }
  const auto is_moving = [](const auto& agent) { return agent->moving_to || agent->moving_from.connection; };
  if (!emptiest || std::any_of(agents.begin(), agents.end(), is_moving)) return;

  const std::size_t gap = fullest->agents - emptiest->agents;
  std::size_t moves = std::min(gap / 2, std::max(kMinMoves, gap / kGapDivisor));
  for (const auto& agent : agents) {
    if (moves == 0) break;
    const Placement& placement = agent->placement;
    if (placement.connection != fullest || placement.handle.empty() || placement.behind > 0) continue;
    if (agent->ending || pool_.now() < agent->no_moves_until) continue;
    agent->moving_to = emptiest;
    --moves;
  }
}

}  // namespace playcall::detail
