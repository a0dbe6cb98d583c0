// A Playcall client. No gRPC or protobuf header reaches the game through this one.

#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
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
  // The name in the server's certificate, if that is not the host in its address.
  std::string server_name{};
};

// The settings of an AgentGroup or an Agents.
struct Options {
  // Replicas as HOST:PORT. Each record of a DNS name is a replica.
  std::vector<std::string> addresses{"localhost:50051"};
  // How many sessions an `Agents` plays at once.
  int count = 1;
  // Whether to sample actions or take the best. Unset, a new session plays as its version was scored,
  // and a saved game as it did.
  std::optional<bool> sample{};
  // Session n, or the nth agent that a group spawns, samples with `seed + n`. Random by default.
  std::optional<std::uint64_t> seed;
  // Fetch every session's state with every step, so that a failover has nothing to replay.
  bool snapshot_every_step = false;
  // How long a blocking call waits for an answer, or for a replica to move to.
  std::chrono::milliseconds timeout{30'000};
  std::optional<Tls> tls;
  std::string token;
  // A replica that answers nothing for this long, not even a probe, is given up.
  std::chrono::milliseconds hang_timeout{5'000};
  // How long a group's step waits for a replica before it is reported in `errors`.
  std::chrono::milliseconds failover_timeout{20'000};
  // Send the token beyond loopback even without `tls`, on a network that is trusted.
  bool allow_plaintext_token = false;
};

// One session's input to `Agents::step`.
struct Turn {
  Observation observation;
  // What the previous action earned.
  float reward = 0;
  // The observation is an episode's first, so the agent forgets what came before.
  bool episode_start = false;
  // With `episode_start`, if a time limit cut the last episode short: what that episode showed last.
  Observation final_observation{};
};

// One session's input to `Agents::close`: the result of its last action.
struct Ending {
  float reward = 0;
  bool episode_end = false;
  // With `episode_end`, if a time limit cut the episode short: what it showed last.
  Observation final_observation{};
};

// The policy's answer to one step.
struct Decision {
  Members action;
  Members outputs;
  // The version of the policy that answered.
  std::uint32_t version = 0;
};

// Any failure that Playcall reports. Branch on `reason`, and show `what()` to people.
struct Error : std::runtime_error {
  Error(std::string reason, const std::string& message, std::vector<std::uint32_t> rows = {})
      : std::runtime_error(message), reason(std::move(reason)), rows(std::move(rows)) {}

  // One of the protocol's, such as "BAD_INPUT", or for a failed stream "UNAVAILABLE" or "UNAUTHENTICATED".
  std::string reason;
  // The rows at fault, if the error concerns only some of the sessions of an Agents.
  std::vector<std::uint32_t> rows;
};

// Describes one named array of a policy's observations, actions, state or outputs.
struct Space {
  std::string name;
  // As NumPy spells it, such as "float32".
  std::string dtype;
  // Empty for a single number.
  std::vector<std::uint32_t> shape;
  // Inclusive bounds: none, one for all elements, or one for each.
  std::vector<double> low, high;
  // The elements are choices rather than quantities.
  bool discrete = false;

  // The length of the flattened array.
  [[nodiscard]] std::size_t size() const;
};

// One version of a policy, with what it takes and gives.
struct Policy {
  std::string name;
  std::uint32_t version = 0;
  std::vector<Space> observations, actions, state, outputs;
  bool can_sample = false;
  bool uses_reward = false;
  std::map<std::string, std::string> about;
};

// A saved game: all that is needed to continue, in any client and on any server that has the same policy file.
//
//     group.snapshot(key).save(path);
//     group.submit(new_key, observation, 0, {}, Snapshot::load(path));
struct Snapshot {
  struct Game {
    std::uint32_t version = 0;
    std::uint64_t seed = 0;
    std::uint64_t step_number = 0;
    double episode_return = 0;
    // Opaque. Empty at the start of an episode.
    std::string state;
  };

  std::string policy;
  // Unset if each episode is played as its version was scored.
  std::optional<bool> sample;
  std::vector<Game> games;

  // One line of JSON, to keep inside a game's own save.
  [[nodiscard]] std::string to_bytes() const;
  static Snapshot from_bytes(const std::string& bytes);

  void save(const std::string& path) const;
  static Snapshot load(const std::string& path);
};

// A game's own name for an agent: any integer or string. 7 and "7" are different keys.
class Key {
 public:
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Key(Integer integer) : value_(static_cast<std::int64_t>(integer)) {}
  Key(std::string text) : value_(std::move(text)) {}
  Key(const char* text) : value_(text) {}

  [[nodiscard]] bool is_integer() const { return value_.index() == 0; }
  [[nodiscard]] std::int64_t integer() const { return std::get<0>(value_); }
  [[nodiscard]] const std::string& text() const { return std::get<1>(value_); }

  friend bool operator<(const Key& left, const Key& right) { return left.value_ < right.value_; }
  friend bool operator==(const Key& left, const Key& right) { return left.value_ == right.value_; }
  friend bool operator!=(const Key& left, const Key& right) { return left.value_ != right.value_; }

 private:
  std::variant<std::int64_t, std::string> value_;
};

// Runs one policy for a changing set of agents, each under a key of your choice. An agent's life is one episode.
//
//     AgentGroup group(policy, options);       // once; the other calls belong in each frame
//     group.submit(key, observation, reward);  // queue a step; a new key starts an episode
//     group.finish(key, reward);               // queue the end of an episode
//     auto decisions = group.poll(timeout);    // send the queue, and collect the replies
//     group.errors();                          // the steps that failed, by key
//
// Use it from one thread at a time. Only `describe`, `snapshot` and `close` wait for a server.
class AgentGroup {
 public:
  // Connects in the background. "pong" spawns agents on the policy's current version, and "pong@3" on that one.
  explicit AgentGroup(std::string policy, Options options = {});
  AgentGroup(AgentGroup&& other) noexcept;
  AgentGroup& operator=(AgentGroup&& other) noexcept;
  // Calls `close`.
  ~AgentGroup();

  // Queues a step for the next `poll`. `reward` is what the agent has earned since its last `submit`.
  // A new key spawns an agent, which resumes `snapshot` if there is one. `outputs` names extras, such as "value".
  void submit(const Key& key, Observation observation, double reward = 0, std::vector<std::string> outputs = {},
              const std::optional<Snapshot>& snapshot = {});

  // Queues the end of an agent's episode, and frees its key. Give `final_observation` if a time limit ended it.
  void finish(const Key& key, double reward = 0, Observation final_observation = {});

  // Sends what has been queued, and gives the decisions that have arrived.
  // Returns once nothing is outstanding, or at the timeout.
  std::map<Key, Decision> poll(std::chrono::duration<double> timeout);

  // What had gone wrong by the last `poll`. A step that failed was not taken, and its reward joins the next.
  // The error of a finished agent whose key has been reused goes to std::clog instead.
  [[nodiscard]] const std::map<Key, Error>& errors() const;

  // How many observations were replaced by a newer one before they could be sent.
  [[nodiscard]] std::uint64_t skipped() const;

  // Asks a server what the policy takes and gives.
  [[nodiscard]] Policy describe() const;

  // Saves an agent as it is after the steps that have been sent.
  Snapshot snapshot(const Key& key);

  // Sends the queued finishes, and closes the other agents without ending their episodes.
  void close();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Runs one policy for a fixed number of sessions that step together.
//
//     Agents agents(policy, options);       // opens `options.count` sessions
//     auto decisions = agents.step(turns);  // one turn and one decision for each session
//     agents.close(endings);                // report the last rewards
//
// Calls block, may come from any thread, and throw Error.
class Agents {
 public:
  // "pong" follows the policy's current version from episode to episode; "pong@3" never moves.
  explicit Agents(std::string policy, Options options = {});
  // Resumes saved games. The snapshot takes the place of the options `count` and `seed`.
  Agents(std::string policy, Options options, const Snapshot& snapshot);
  // Ends any sessions that are still open.
  ~Agents();

  // Takes one turn for each session, and gives one decision for each. `outputs` names extras, such as "value".
  // After an error it is safe to call again with the same turns: the step is taken once.
  std::vector<Decision> step(const std::vector<Turn>& turns, const std::vector<std::string>& outputs = {});

  // Asks a server what the policy takes and gives.
  [[nodiscard]] Policy describe() const;

  // Saves all of the sessions.
  Snapshot snapshot();

  // Ends the sessions, and tells the server what their last actions earned.
  void close(const std::vector<Ending>& endings);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace playcall
