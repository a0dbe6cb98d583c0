// Streams of bytes over gRPC. No call blocks but `wait`.

#pragma once

#include "playcall/agents.h"

namespace playcall::detail {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using StreamId = std::uint64_t;

struct Target {
  // What is dialled.
  std::string address;
  // The address as the caller gave it, which may stand for several.
  std::string name;
};

// Why a stream ended.
struct Failure {
  Error error;
  // A token or a certificate was refused, so waiting will not help.
  bool denied = false;
};

// Belongs to one thread, except for `wake`.
class Transport {
 public:
  // A message, or the end of its stream.
  struct Event {
    StreamId stream = 0;
    std::string message;
    std::optional<Failure> failure;
  };

  explicit Transport(const Options& options);
  ~Transport();

  // Each of these makes a connection of its own.
  void start_play(StreamId stream, const Target& target);
  void start_get_policy(StreamId stream, const Target& target, const std::string& request);

  // These do nothing to a stream that has ended.
  void send(StreamId stream, const std::string& message);
  void cancel(StreamId stream);

  // Returns when something has happened, which may be no event.
  std::vector<Event> wait(Duration timeout);
  // Ends the present or the next `wait`.
  void wake();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace playcall::detail
