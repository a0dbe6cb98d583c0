#include "playcall/scheduler.h"

#include <algorithm>

#include "playcall/checks.h"

namespace playcall::detail {
namespace {

// While the server works on one, the next fills up. More would only queue there, in smaller batches.
constexpr std::size_t kMaxStepsInFlight = 2;

// Copies the input, which an earlier request may still be reading.
void add_carried_reward(Agent& agent, std::shared_ptr<StepInput>& input) {
  if (agent.carried_reward == 0) return;
  input = std::make_shared<StepInput>(*input);
  input->reward += std::exchange(agent.carried_reward, 0);
}

// An agent whose only work is to close a game that another has left.
std::shared_ptr<Agent> closer_of(Placement placement) {
  auto agent = std::make_shared<Agent>(Snapshot::Game{}, std::nullopt);
  agent->placement = std::move(placement);
  agent->close_quietly();
  return agent;
}

// A server's message names rows of the request, which mean nothing to the game.
Error without_rows(const Error& error) {
  std::string message = error.what();
  const std::size_t start = error.rows.empty() ? std::string::npos : message.find(" in row");
  if (start == std::string::npos) return error;
  const auto end_of_numbers = [&](std::size_t from) {
    return message.find_last_of("0123456789", message.find_first_not_of("0123456789, ", from)) + 1;
  };
  std::size_t end = end_of_numbers(message.find_first_of("0123456789", start));
  if (message.compare(end, 5, " and ") == 0) end = end_of_numbers(end + 5) + std::string(" more").size();
  const std::size_t comma = start > 0 && message[start - 1] == ',' ? start - 1 : start;
  return {error.reason, message.erase(comma, end - comma), error.rows};
}

}  // namespace

Scheduler::Scheduler(std::string policy_name, const Options& options)
    : pool(options),
      placer(pool, options.failover_timeout),
      policy_name_(std::move(policy_name)),
      snapshot_every_step_(options.snapshot_every_step) {}

bool Scheduler::dispatch() {
  for (auto entry = in_flight_.begin(); entry != in_flight_.end();) {
    if (!entry->second.connection->failure) {
      ++entry;
      continue;
    }
    for (const auto& agent : entry->second.agents) agent->in_flight.reset();
    entry = in_flight_.erase(entry);
  }
  placer.update(agents_);

  bool settled = false;
  std::map<StreamId, std::list<Ready>> ready;
  for (const auto& agent : agents_) {
    if (const auto kind = next_request(*agent)) ready[agent->placement.connection->id].push_back({agent, *kind});
    settled = settled || agent->closed || agent->error || agent->snapshot_error;
  }
  const auto is_closed = [](const auto& agent) { return agent->closed; };
  agents_.erase(std::remove_if(agents_.begin(), agents_.end(), is_closed), agents_.end());
  for (const auto& connection : pool.connections()) {
    for (std::string& handle : std::exchange(connection->abandoned, {})) {
      ready[connection->id].push_back({closer_of({connection, std::move(handle), 0}), RequestKind::kClose});
    }
    dispatch(*connection, std::move(ready[connection->id]));
  }
  return settled;
}

// Fails an input that does not fit the policy.
std::optional<RequestKind> Scheduler::next_request(Agent& agent) const {
  const auto& [connection, handle, behind] = agent.placement;
  if (!connection || agent.in_flight || agent.answer || agent.closed) return std::nullopt;
  if (handle.empty()) return RequestKind::kOpen;
  if (behind > 0) return RequestKind::kReplay;
  if (agent.sent) return RequestKind::kStep;
  if (!agent.closing() && (agent.wants_snapshot || agent.moving_to || connection->draining)) {
    return agent.snapshot_ready() ? std::nullopt : std::optional(RequestKind::kSnapshot);
  }
  auto& input = agent.unsent();
  if (!input || agent.held) return std::nullopt;
  const RequestKind kind = agent.ending ? RequestKind::kClose : RequestKind::kStep;
  auto error = conform(*input, kind, *policy_);
  if (!error) return kind;
  agent.error = std::move(error);
  agent.drop(input);
  return std::nullopt;
}

void Scheduler::dispatch(Connection& connection, std::list<Ready> ready) {
  if (connection.draining && connection.agents == 0 && connection.unanswered == 0) {
    return pool.end(connection, {{"DRAINING", connection.address + ": the server is shutting down"}});
  }
  // Closes make room for opens. Then those that have waited longest go first, so that none starves.
  ready.sort([](const Ready& left, const Ready& right) {
    return std::pair(left.kind != RequestKind::kClose, left.agent->last_request) <
           std::pair(right.kind != RequestKind::kClose, right.agent->last_request);
  });
  while (!ready.empty()) {
    if (has_room(connection, ready.front().kind)) {
      send(take_batch(ready, policy_.get()));
    } else {
      ready.pop_front();
    }
  }
  if (has_room(connection, RequestKind::kOpen)) connection.max_open_rows = std::numeric_limits<std::size_t>::max();
}

bool Scheduler::has_room(const Connection& connection, RequestKind kind) const {
  const auto count = [&](RequestKind counted) { return count_in_flight(connection, counted); };
  if (kind == RequestKind::kClose) return true;
  if (kind == RequestKind::kOpen) return count(kind) == 0;
  return count(RequestKind::kStep) + count(RequestKind::kReplay) + count(RequestKind::kSnapshot) < kMaxStepsInFlight;
}

std::size_t Scheduler::count_in_flight(const Connection& connection, RequestKind kind) const {
  return static_cast<std::size_t>(std::count_if(in_flight_.begin(), in_flight_.end(), [&](const auto& entry) {
    return entry.second.connection.get() == &connection && entry.second.kind == kind;
  }));
}

void Scheduler::send(Batch batch) {
  Request request;
  request.id = ++last_request_;
  request.kind = batch.kind;
  request.policy_name = policy_name_;
  request.sample = batch.agents.front()->sample;
  request.policy = policy_;
  request.want_snapshots = batch.kind == RequestKind::kSnapshot;
  for (const auto& agent : batch.agents) {
    agent->in_flight = batch.kind;
    agent->last_request = request.id;
    if (batch.kind == RequestKind::kOpen) {
      request.games.push_back(agent->history.origin);
      if (agent->key) request.keys.push_back(*agent->key);
      continue;
    }
    if (batch.kind == RequestKind::kClose) add_carried_reward(*agent, agent->ending);
    if (batch.kind == RequestKind::kStep) {
      if (!agent->sent) {
        agent->sent = std::exchange(agent->waiting, nullptr);
        add_carried_reward(*agent, agent->sent);
      }
      // The whole message gets snapshots, so its agents fall due together from now on.
      if (snapshot_every_step_ || snapshot_is_due(*agent, *policy_)) request.want_snapshots = true;
    }
    request.rows.push_back(row_of(*agent, batch.kind));
  }
  pool.send(*batch.connection, std::move(request));
  in_flight_.emplace(last_request_, std::move(batch));
}

void Scheduler::receive(StreamId stream, std::optional<Reply> reply) {
  const auto connection = find(stream);
  if (!connection) return;
  const Failure garbled{{"UNAVAILABLE", connection->address + ": the server's reply does not fit the protocol"}};
  if (!reply) return pool.end(*connection, garbled);
  pool.receive(*connection, *reply);
  const auto entry = in_flight_.find(reply->id);
  if (entry == in_flight_.end() || entry->second.connection != connection) return;
  const Batch batch = std::move(in_flight_.extract(entry).mapped());
  for (const auto& agent : batch.agents) agent->in_flight.reset();
  if (reply->error) return reject(batch, without_rows(*reply->error));

  const std::size_t rows = batch.agents.size();
  const std::size_t answers = batch.kind == RequestKind::kOpen ? reply->handles.size() : reply->decisions.size();
  const bool has_snapshots = batch.kind == RequestKind::kSnapshot || !reply->snapshots.empty();
  if (batch.kind != RequestKind::kClose && (answers != rows || (has_snapshots && reply->snapshots.size() != rows))) {
    return pool.end(*connection, garbled);
  }
  accept(batch, *reply);
}

void Scheduler::end(StreamId stream, Failure failure) {
  if (const auto connection = find(stream)) pool.end(*connection, std::move(failure));
}

std::shared_ptr<Connection> Scheduler::find(StreamId stream) const {
  for (const auto& connection : pool.connections()) {
    if (connection->id == stream) return connection;
  }
  return nullptr;
}

void Scheduler::accept(const Batch& batch, Reply& reply) {
  if (batch.kind == RequestKind::kOpen) {
    if (!policy_) policy_ = reply.policy;
    batch.connection->max_message_bytes = reply.max_message_bytes;
  }
  if (batch.kind == RequestKind::kOpen || batch.kind == RequestKind::kStep) parameters = std::move(reply.parameters);
  for (std::size_t row = 0; row < batch.agents.size(); ++row) {
    Agent& agent = *batch.agents[row];
    switch (batch.kind) {
      case RequestKind::kOpen:
        agent.placement.handle = std::move(reply.handles[row]);
        agent.placement.behind = agent.history.steps.size();
        agent.moving_from.abandon();
        agent.ever_opened = true;
        agent.wants_open = false;
        break;
      case RequestKind::kStep:
        agent.answer =
            std::make_unique<Answer>(Answer{std::move(reply.decisions[row]), reply.digest_prefixes[row], std::nullopt});
        if (!reply.snapshots.empty()) agent.answer->snapshot = std::move(reply.snapshots[row]);
        break;
      case RequestKind::kReplay:
        --agent.placement.behind;
        // A server lets any file stand in at an episode start, but this episode has already begun.
        if (!agent.history.is_same_file(reply.decisions[row].version, reply.digest_prefixes[row])) {
          const std::string gone = policy_->name + '@' + std::to_string(agent.history.origin.version);
          placer.refused(agent,
                         {"VERSION_GONE", "the episode under way needs \"" + gone + "\", whose file is gone", {0}});
        }
        break;
      case RequestKind::kSnapshot: agent.history.renew(std::move(reply.snapshots[row])); break;
      case RequestKind::kClose:
        agent.ending = nullptr;
        agent.placement = {};
        agent.closed = true;
    }
  }
}

// A refused request changed nothing, so the agents that are not at fault send theirs again.
void Scheduler::reject(const Batch& batch, const Error& error) {
  if (batch.kind == RequestKind::kOpen && reject_all_opens(batch, error)) return;
  std::vector<bool> at_fault(batch.agents.size(), batch.agents.size() == 1);
  for (const std::uint32_t row : error.rows) {
    if (row < at_fault.size()) at_fault[row] = true;
  }
  const bool any_named = std::count(at_fault.begin(), at_fault.end(), true) > 0;
  for (std::size_t row = 0; row < at_fault.size(); ++row) {
    if (at_fault[row]) fail(*batch.agents[row], batch.kind, error);
    batch.agents[row]->goes_alone = !any_named;
  }
}

// Gives false if the refusal may be of some games only, and not for lack of the policy or of room.
bool Scheduler::reject_all_opens(const Batch& batch, const Error& error) {
  Connection& connection = *batch.connection;
  if (connection.draining) return true;
  if (error.reason == "OVER_LIMIT") {
    // There may be room for fewer, or after a close.
    if (batch.agents.size() > 1 || count_in_flight(connection, RequestKind::kClose) > 0) {
      connection.max_open_rows = (batch.agents.size() + 1) / 2;
      return true;
    }
    if (!snapshot_fits(*batch.agents.front())) return false;
  } else if (error.reason != "UNKNOWN_POLICY") {
    return false;
  }
  for (const auto& agent : agents_) {
    const Placement& placement = agent->placement;
    if (placement.connection == batch.connection && placement.handle.empty()) placer.refused(*agent, error);
  }
  return true;
}

void Scheduler::fail(Agent& agent, RequestKind kind, const Error& error) const {
  if (kind == RequestKind::kOpen || kind == RequestKind::kReplay) return placer.refused(agent, error);
  if (kind == RequestKind::kSnapshot) {
    if (std::exchange(agent.wants_snapshot, false)) agent.snapshot_error = error;
    // Its history leads to the same place.
    return agent.leave_replica();
  }
  agent.error = error;
  agent.drop(kind == RequestKind::kStep ? agent.sent : agent.ending);
  // The replica's copy is not the game that the history describes.
  if (error.reason == "UNKNOWN_HANDLE" || error.reason == "OUT_OF_STEP") agent.leave_replica();
}

}  // namespace playcall::detail
