// The replicas that a client can use: when to dial each, and when to give one up. It does no I/O of its own.

#pragma once

#include <limits>

#include "playcall/messages.h"
#include "playcall/transport.h"

namespace playcall::detail {

// A reading of the pool's clock, which starts at zero.
using Time = Duration;

// One Play stream.
struct Connection {
  [[nodiscard]] bool usable() const { return accepted && !draining && !failure; }

  StreamId id = 0;
  std::string address;
  Time dialled{};
  // The server answered, and was not yet draining when it did.
  bool accepted = false;
  bool draining = false;
  std::optional<Failure> failure;

  // The heartbeat's.
  std::size_t unanswered = 0;
  bool probing = false;
  Time silent_since{};

  // The scheduler's. Until an open's reply says how large a message may be, each holds one game.
  std::size_t agents = 0;
  std::size_t max_message_bytes = 0;
  std::size_t max_open_rows = std::numeric_limits<std::size_t>::max();
  Time no_moves_until{};
  // Handles of games that their agents have left, and that are yet to be closed.
  std::vector<std::string> abandoned;
};

// The I/O that the pool asks of its driver, in the order in which to do it.
struct Outbox {
  [[nodiscard]] bool empty() const { return lookups.empty() && dials.empty() && requests.empty() && hang_ups.empty(); }

  std::vector<std::string> lookups;
  std::vector<std::pair<StreamId, Target>> dials;
  std::vector<std::pair<StreamId, Request>> requests;
  std::vector<StreamId> hang_ups;
};

class ReplicaPool {
 public:
  explicit ReplicaPool(const Options& options);

  [[nodiscard]] Time now() const { return now_; }
  // Advances the clock, and does what has fallen due: lookups, dials, probes and giving up on a silent server.
  void tick();

  void set_records(const std::string& name, std::vector<std::string> records);
  void send(Connection& connection, Request request);
  void receive(Connection& connection, const Reply& reply) const;
  void end(Connection& connection, Failure failure);

  // Those that have not ended, in the order of the caller's addresses.
  [[nodiscard]] std::vector<std::shared_ptr<Connection>> connections() const;
  // Whether each replica is known to be either usable or down.
  [[nodiscard]] bool settled() const;
  // Whether the replicas have had time to connect, so that the first agents are spread over them too.
  [[nodiscard]] bool warmed_up() const { return now_ >= warm_up_ || settled(); }
  // Why no replica is usable.
  [[nodiscard]] Failure failure() const;

  Outbox outbox;

 private:
  struct Name {
    std::string address;
    bool needs_lookup = false;
    bool looking_up = false;
    std::optional<Time> looked_up;
    std::vector<std::string> records;
  };

  struct Replica {
    Target target;
    std::shared_ptr<Connection> connection;
    // Why the last dial failed. A replica whose stream was lost after it had been accepted is not known to be down.
    std::optional<Failure> down;
    Duration backoff{};
    Time next_dial{};
  };

  void add(const Target& target);
  [[nodiscard]] bool is_listed(const Replica& replica) const;
  void dial(Replica& replica);
  void check_heartbeat(Connection& connection);
  void back_off(Replica& replica, const Connection& ended) const;

  Duration hang_timeout_, longest_wait_, warm_up_;
  std::vector<Name> names_;
  std::vector<Replica> replicas_;
  StreamId last_stream_ = 0;
  Clock::time_point last_tick_ = Clock::now();
  Time now_{};
};

// Joins what went wrong at each address.
Error no_replica(const std::string& what, const std::vector<Error>& causes);

}  // namespace playcall::detail
