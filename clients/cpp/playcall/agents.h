// A Playcall client. No header of gRPC, protobuf or onnxruntime reaches the game through this one.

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

namespace detail {
class Source;
std::vector<std::string> default_addresses();
}  // namespace detail

// An array flattened row by row. Bytes suit frames; floats are converted to any other type.
using Numbers = std::variant<std::vector<float>, std::vector<std::uint8_t>>;
// Members by their dotted names. A space that is not a dictionary has one, named "".
// A list holds only the rows that there are, and may be left out if there are none.
using Observation = std::map<std::string, Numbers>;
using Members = std::map<std::string, std::vector<double>>;
// A curriculum's parameters, or an episode's statistics.
using Scalars = std::map<std::string, double>;

// PEM text. Without `ca` the usual public roots are trusted. `cert` and `key` are for servers that ask for them.
struct Tls {
  std::string ca, cert, key;
  // The name in the server's certificate, if that is not the host in its address.
  std::string server_name{};
};

// The settings of an AgentGroup or an Agents.
struct Options {
  // Replicas as HOST:PORT. Each record of a DNS name is a replica.
  // By default they are those in the environment variable PLAYCALL_SERVER, or else "localhost:50051".
  std::vector<std::string> addresses = detail::default_addresses();
  // How many sessions an `Agents` plays at once.
  int count = 1;
  // Whether to sample actions or take the best. Unset, a new session plays as its version was scored,
  // and a saved game as it did.
  std::optional<bool> sample{};
  // Session n, or the nth agent that a group spawns, samples with `seed + n`.
  // By default it comes from the environment variable PLAYCALL_SEED, or else is random.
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
  // Makes the step a demonstration: the action that a person or a script chose.
  Members action{};
  // With `episode_start`: numbers about the last episode, for a trainer to log.
  Scalars stats{};
};

// One session's input to `Agents::close`: the result of its last action.
struct Ending {
  float reward = 0;
  bool episode_end = false;
  // With `episode_end`, if a time limit cut the episode short: what it showed last.
  Observation final_observation{};
  // With `episode_end`: numbers about the episode, for a trainer to log.
  Scalars stats{};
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
  // For a list, whose first axis has room for its rows: the observation in which the client gives their number.
  std::string count{};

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
  // Observations that only the critic read in training. A game may send them or leave them out.
  std::vector<Space> critic_only{};
};

// A saved game: all that is needed to continue, in any client, wherever the same policy file runs.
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

// A policy that runs inside the game, on onnxruntime. It needs the CMake target playcall::local.
// Copies share one model, which any number of groups and threads may use.
//
//     AgentGroup group("npc", PolicyFile::load("npc.onnx"));
class PolicyFile {
 public:
  static PolicyFile load(const std::string& path);
  static PolicyFile from_bytes(const std::string& bytes);

 private:
  friend class AgentGroup;
  friend class Agents;
  explicit PolicyFile(std::shared_ptr<const detail::Source> source) : source_(std::move(source)) {}

  std::shared_ptr<const detail::Source> source_;
};

// Runs one policy for a changing set of agents, each under a key of your choice. An agent's life is one episode.
//
//     AgentGroup group(policy, options);       // once; the other calls belong in each frame
//     group.submit(key, observation, reward);  // queue a step; a new key starts an episode
//     group.finish(key, reward);               // queue the end of an episode
//     auto decisions = group.poll(timeout);    // send the queue, and collect the replies
//     group.errors();                          // the steps that failed, by key
//
// Use it from one thread at a time. Only `describe`, `snapshot`, `close` and the first `parameters` wait for a server.
class AgentGroup {
 public:
  // Connects in the background. "pong" spawns agents on the policy's current version, and "pong@3" on that one.
  explicit AgentGroup(std::string policy, Options options = {});
  // Runs the policy in each `poll`, on the caller's thread. `policy` is its name in saved games.
  AgentGroup(std::string policy, const PolicyFile& file, Options options = {})
      : AgentGroup(file.source_, std::move(policy), std::move(options)) {}
  AgentGroup(AgentGroup&& other) noexcept;
  AgentGroup& operator=(AgentGroup&& other) noexcept;
  // Calls `close`.
  ~AgentGroup();

  // Queues a step for the next `poll`. `reward` is what the agent has earned since its last `submit`.
  // A new key spawns an agent, which resumes `snapshot` if there is one. `outputs` names extras, such as "value".
  // An `action` that a person or a script chose makes the step a demonstration, whose decision is that action.
  void submit(const Key& key, Observation observation, double reward = 0, std::vector<std::string> outputs = {},
              const std::optional<Snapshot>& snapshot = {}, Members action = {});

  // Queues the end of an agent's episode, and frees its key. Give `final_observation` if a time limit ended it.
  // `stats` are numbers about the episode, such as {{"won", 1}}, for a trainer to log.
  void finish(const Key& key, double reward = 0, Observation final_observation = {}, Scalars stats = {});

  // Sends what has been queued, and gives the decisions that have arrived.
  // Returns once nothing is outstanding, or at the timeout.
  std::map<Key, Decision> poll(std::chrono::duration<double> timeout);

  // What had gone wrong by the last `poll`. A step that failed was not taken, and its reward joins the next.
  // The error of a finished agent whose key has been reused goes to std::clog instead.
  [[nodiscard]] const std::map<Key, Error>& errors() const;

  // How many observations were replaced by a newer one before they could be sent.
  [[nodiscard]] std::uint64_t skipped() const;

  // The settings that a trainer's curriculum asks of the game now. A served or local policy has none.
  // If no step has been answered yet, the first call asks a server, and waits for up to `hang_timeout`.
  Scalars parameters();
  double parameter(const std::string& name, double otherwise);

  // Asks a server what the policy takes and gives.
  [[nodiscard]] Policy describe() const;

  // Saves an agent as it is after the steps that have been sent.
  Snapshot snapshot(const Key& key);

  // Sends the queued finishes, and closes the other agents without ending their episodes.
  void close();

 private:
  AgentGroup(std::shared_ptr<const detail::Source> source, std::string policy, Options options);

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
  // The same two for a policy that runs inside the game. `policy` is its name in saved games.
  Agents(std::string policy, const PolicyFile& file, Options options = {})
      : Agents(file.source_, std::move(policy), std::move(options), nullptr) {}
  Agents(std::string policy, const PolicyFile& file, Options options, const Snapshot& snapshot)
      : Agents(file.source_, std::move(policy), std::move(options), &snapshot) {}
  // Ends any sessions that are still open.
  ~Agents();

  // Takes one turn for each session, and gives one decision for each. `outputs` names extras, such as "value".
  // After an error it is safe to call again with the same turns: the step is taken once.
  std::vector<Decision> step(const std::vector<Turn>& turns, const std::vector<std::string>& outputs = {});

  // Asks a server what the policy takes and gives.
  [[nodiscard]] Policy describe() const;

  // The same as a group's.
  Scalars parameters();

  // Saves all of the sessions.
  Snapshot snapshot();

  // Ends the sessions, and tells the server what their last actions earned.
  void close(const std::vector<Ending>& endings);

 private:
  Agents(std::shared_ptr<const detail::Source> source, std::string policy, Options options, const Snapshot* snapshot);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace playcall
