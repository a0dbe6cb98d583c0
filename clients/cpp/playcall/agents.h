// A Playcall client. No gRPC or protobuf header reaches the game through this one.

#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace playcall {

// An array flattened row by row. Bytes suit frames; the server converts floats to any other type.
using Numbers = std::variant<std::vector<float>, std::vector<std::uint8_t>>;
// Members by their dotted names. A space that is not a dictionary has one, named "".
using Observation = std::map<std::string, Numbers>;
using Members = std::map<std::string, std::vector<double>>;

// PEM text. Without `ca` the usual public roots are trusted. `cert` and `key` are for servers that ask for them.
struct Tls {
  std::string ca, cert, key;
};

struct Options {
  // Replicas as HOST:PORT, tried in turn.
  std::vector<std::string> addresses{"localhost:50051"};
  // How many games to play at once.
  int count = 1;
  // Sample actions instead of taking the best.
  bool sample = false;
  // Game r samples with `seed + r`. By default the server chooses.
  std::optional<std::uint64_t> seed;
  // Fetch the games' memory with every step, so that they outlive a replica that is killed.
  bool snapshot_every_step = false;
  // How long to wait for an answer, or for a replica to move to.
  std::chrono::milliseconds timeout{30'000};
  std::optional<Tls> tls;
  std::string token;
};

// What one game has to say at a step.
struct Turn {
  Observation observation;
  // What the previous action earned.
  float reward = 0;
  // The observation is an episode's first, so the agent forgets what came before.
  bool episode_start = false;
  // With `episode_start`, if a time limit cut the last episode short: what that episode showed last.
  Observation final_observation{};
};

// What one game's last action came to.
struct Ending {
  float reward = 0;
  bool episode_end = false;
  // With `episode_end`, if a time limit cut the episode short: what it showed last.
  Observation final_observation{};
};

struct Decision {
  Members action;
  Members outputs;
  // The version of the policy that answered.
  std::uint32_t version = 0;
};

struct Error : std::runtime_error {
  Error(std::string reason, const std::string& message, std::vector<std::uint32_t> rows = {})
      : std::runtime_error(message), reason(std::move(reason)), rows(std::move(rows)) {}

  // One of the protocol's, such as "BAD_INPUT", or for a failed stream "UNAVAILABLE" or "UNAUTHENTICATED".
  std::string reason;
  // The games at fault, where the error belongs to some only.
  std::vector<std::uint32_t> rows;
};

// The agents of a vector of games, which step together and move together from replica to replica.
// Calls block, may come from any thread, and throw Error.
class Agents {
 public:
  // "pong" follows the policy's current version from episode to episode; "pong@3" never moves.
  explicit Agents(std::string policy, Options options = {});
  // Ends any games that are still open.
  ~Agents();

  // Takes one turn for each game, and gives one decision for each. `outputs` names extras, such as "value".
  std::vector<Decision> step(const std::vector<Turn>& turns, const std::vector<std::string>& outputs = {});

  // Ends the games, and tells the server what their last actions earned.
  void close(const std::vector<Ending>& endings);

 private:
  class Games;
  std::unique_ptr<Games> games_;
};

}  // namespace playcall
