#include "playcall/batch.h"

#include <algorithm>

namespace playcall::detail {
namespace {

// Generous bounds on what surrounds the numbers in a message. A policy is named by a file, so in under 256 bytes.
constexpr std::size_t kOpenBytes = 320;
constexpr std::size_t kSnapshotBytes = 52;
constexpr std::size_t kStepBytes = 96;
constexpr std::size_t kTensorBytes = 40;
constexpr std::size_t kRowBytes = 24;
constexpr std::size_t kKeyBytes = 3;
constexpr std::size_t kStatisticBytes = 24;

// A replay takes a round trip for each step, however small the steps are.
constexpr std::size_t kMaxLoggedSteps = 64;
// Large observations get a shorter log, which takes at most this many times the memory of a snapshot.
constexpr std::size_t kLogToSnapshotRatio = 16;
constexpr std::size_t kMinSnapshotBytes = 1024;

// The size of these arrays in the policy's own types. Every type's name but "bool" ends in its number of bits.
std::size_t bytes_in_policy(const std::vector<Space>& spaces) {
  std::size_t bytes = 0;
  for (const Space& space : spaces) {
    const std::size_t bits = space.dtype.find_first_of("0123456789");
    bytes += space.size() * (bits == std::string::npos ? 1 : std::stoul(space.dtype.substr(bits)) / 8);
  }
  return bytes;
}

// Counts every number as a float, because bytes are sent as floats if another row of the message has floats.
std::size_t bytes_of(const std::vector<Space>& spaces) {
  std::size_t bytes = 0;
  for (const Space& space : spaces) bytes += space.size() * sizeof(float);
  return bytes;
}

std::size_t header_bytes(const Ready& first, const Policy* policy) {
  if (first.kind == RequestKind::kOpen) return kOpenBytes;
  std::size_t bytes = kStepBytes;
  const Request::Row row = row_of(*first.agent, first.kind);
  for (const std::string& output : row.input->outputs) bytes += output.size() + 3;
  // Once for the observations, and once for the final ones.
  for (const Space& space : policy->observations) bytes += 2 * (kTensorBytes + space.name.size());
  for (const Space& space : policy->actions) bytes += kTensorBytes + space.name.size();
  return bytes;
}

std::size_t open_bytes(const Agent& agent) {
  return kSnapshotBytes + agent.history.origin.state.size() + (agent.key ? kKeyBytes + agent.key->size() : 0);
}

std::size_t row_bytes(const Ready& ready, const Policy* policy) {
  if (ready.kind == RequestKind::kOpen) return open_bytes(*ready.agent);
  const Request::Row row = row_of(*ready.agent, ready.kind);
  std::size_t bytes = kRowBytes + row.handle.size();
  if (!row.input->observation.empty()) bytes += bytes_of(policy->observations);
  if (!row.input->final_observation.empty()) bytes += bytes_of(policy->observations);
  for (const auto& [name, numbers] : row.input->action) bytes += numbers.size() * sizeof(double);
  for (const auto& [name, value] : row.input->statistics) bytes += kStatisticBytes + name.size();
  return bytes;
}

bool can_share(const Ready& first, const Ready& other) {
  if (other.kind != first.kind || first.agent->goes_alone || other.agent->goes_alone) return false;
  if (first.kind == RequestKind::kOpen) return first.agent->sample == other.agent->sample;
  if (first.kind != RequestKind::kStep) return true;
  return row_of(*first.agent, first.kind).input->outputs == row_of(*other.agent, other.kind).input->outputs;
}

}  // namespace

Batch take_batch(std::list<Ready>& ready, const Policy* policy) {
  const auto first = ready.begin();
  Batch batch{first->agent->placement.connection, first->kind, {first->agent}};
  const Connection& connection = *batch.connection;
  std::size_t bytes = header_bytes(*first, policy) + row_bytes(*first, policy);
  for (auto other = std::next(first); other != ready.end();) {
    if (!can_share(*first, *other)) {
      ++other;
      continue;
    }
    bytes += row_bytes(*other, policy);
    if (bytes > connection.max_message_bytes) break;
    if (batch.kind == RequestKind::kOpen && batch.agents.size() >= connection.max_open_rows) break;
    batch.agents.push_back(std::move(other->agent));
    other = ready.erase(other);
  }
  first->agent->goes_alone = false;
  ready.erase(first);
  return batch;
}

bool snapshot_fits(const Agent& agent) {
  return agent.history.origin.state.empty() ||
         kOpenBytes + open_bytes(agent) <= agent.placement.connection->max_message_bytes;
}

Request::Row row_of(const Agent& agent, RequestKind kind) {
  const auto& steps = agent.history.steps;
  const std::uint64_t last = agent.history.last_step_number();
  const auto& [connection, handle, behind] = agent.placement;
  switch (kind) {
    case RequestKind::kStep: return {handle, last + 1, agent.sent ? agent.sent : agent.waiting};
    case RequestKind::kReplay: return {handle, last + 1 - behind, steps[steps.size() - behind]};
    // Repeating the last step advances nothing.
    case RequestKind::kSnapshot: return {handle, last, steps.back()};
    default: return {handle, 0, agent.ending};
  }
}

bool snapshot_is_due(const Agent& agent, const Policy& policy) {
  const std::size_t observation_bytes = std::max<std::size_t>(bytes_in_policy(policy.observations), 1);
  const std::size_t snapshot_bytes = std::max({bytes_in_policy(policy.state), observation_bytes, kMinSnapshotBytes});
  const std::size_t limit = std::min(kMaxLoggedSteps, kLogToSnapshotRatio * snapshot_bytes / observation_bytes);
  return agent.history.steps.size() >= limit;
}

}  // namespace playcall::detail
