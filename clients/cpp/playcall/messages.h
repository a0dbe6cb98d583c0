// The protocol's messages as plain structs, a row for each agent. They keep protobuf's headers out of the other files.

#pragma once

#include "playcall/agents.h"

namespace playcall::detail {

// What one agent sends with a step, or with its close, which has no observation.
struct StepInput {
  Observation observation;
  double reward = 0;
  // The last episode ended with that reward.
  bool episode_boundary = false;
  Observation final_observation;
  std::vector<std::string> outputs;
  // Empty unless the step is a demonstration.
  Members action{};
  Scalars statistics{};
  // Whether `conform` has passed it.
  bool conformed = false;
};

// On the wire, a replay and a snapshot are both steps that are marked `replay`.
enum class RequestKind : std::uint8_t { kOpen, kStep, kReplay, kSnapshot, kClose };

struct Request {
  struct Row {
    std::string handle;
    std::uint64_t step_number = 0;
    std::shared_ptr<const StepInput> input;
  };

  // By default it is the heartbeat's probe: closing no games does nothing, and is answered at once.
  std::uint64_t id = 0;
  RequestKind kind = RequestKind::kClose;

  // An open's.
  std::string policy_name;
  std::optional<bool> sample;
  std::vector<Snapshot::Game> games;
  std::vector<std::string> keys;

  // The other kinds'. Each row's observations have been checked against `policy`.
  std::shared_ptr<const Policy> policy;
  std::vector<Row> rows;
  bool want_snapshots = false;
};

struct Reply {
  std::uint64_t id = 0;
  // This answers no request: the server is shutting down.
  bool draining = false;
  std::optional<Error> error;

  // An open's.
  std::vector<std::string> handles;
  std::shared_ptr<const Policy> policy;
  std::size_t max_message_bytes = 0;

  // A step's.
  std::vector<Decision> decisions;
  std::vector<Snapshot::Game> snapshots;
  // They tell apart files of one version. The reply to an episode's first step has them.
  std::vector<std::optional<std::uint32_t>> digest_prefixes;

  // Either's.
  Scalars parameters;
};

// The answer to GetPolicy.
struct Description {
  Policy policy;
  Scalars parameters;
};

std::string serialize(const Request& request);
// Gives nothing for bytes that are not a well-formed reply.
std::optional<Reply> parse_reply(const std::string& bytes);

std::string serialize_get_policy(const std::string& name);
std::optional<Description> parse_get_policy(const std::string& bytes);

}  // namespace playcall::detail
