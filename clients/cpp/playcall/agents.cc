#include "playcall/agents.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "playcall/stream.h"
#include "playcall/tensors.h"

namespace playcall {
namespace {

using detail::append, detail::Clock, detail::members_of, detail::Stream;

constexpr std::chrono::milliseconds kPause{100};

// Another replica, or the same one later, may do better.
bool is_transient(const Error& error) {
  return error.reason == "UNAVAILABLE" || error.reason == "DRAINING" || error.reason == "OVER_LIMIT";
}

}  // namespace

class Agents::Games {
 public:
  Games(std::string policy, Options options) : policy_(std::move(policy)), options_(std::move(options)) {
    if (options_.addresses.empty()) throw Error("BAD_INPUT", "`addresses` needs at least one HOST:PORT");
    if (options_.count < 1) throw Error("BAD_INPUT", "`count` must be 1 or more");
    // gRPC would abort the process over such a header.
    if (std::any_of(options_.token.begin(), options_.token.end(), [](char c) { return c < ' ' || c > '~'; })) {
      throw Error("BAD_INPUT", "the token must be printable ASCII, with no line break");
    }
    open_anywhere();
    watcher_ = std::thread([this] { watch(); });
  }

  ~Games() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    lock.unlock();
    closing_.notify_one();
    watcher_.join();
  }

  std::vector<Decision> step(const std::vector<Turn>& turns, const std::vector<std::string>& outputs) {
    const std::lock_guard lock(mutex_);
    v1::PlayRequest request;
    v1::StepRequest& step = *request.mutable_step();
    add_results(turns, step);
    for (std::uint32_t row = 0; row < turns.size(); ++row) {
      append(spec_, turns[row].observation, row, *step.mutable_observations());
      step.add_episode_starts(turns[row].episode_start);
      step.add_step_numbers(step_number_ + 1);
    }
    for (const std::string& output : outputs) step.add_outputs(output);
    step.set_want_snapshots(options_.snapshot_every_step);

    v1::PlayResponse response = call(request, *step.mutable_handles());
    v1::StepResponse& reply = *response.mutable_step();
    ++step_number_;
    snapshots_.Swap(reply.mutable_snapshots());
    std::vector<Decision> decisions;
    for (int row = 0; row < options_.count; ++row) {
      decisions.push_back({members_of(reply.actions(), row), members_of(reply.outputs(), row), reply.versions(row)});
    }
    // A game that steps without a pause might never leave the lock to the watcher.
    move_if_draining();
    return decisions;
  }

  void close(const std::vector<Ending>& endings) {
    const std::lock_guard lock(mutex_);
    v1::PlayRequest request;
    v1::CloseRequest& close = *request.mutable_close();
    add_results(endings, close);
    for (const Ending& ending : endings) close.add_episode_ends(ending.episode_end);
    call(request, *close.mutable_handles());
    closed_ = true;
    stream_.reset();
  }

 private:
  using Handles = google::protobuf::RepeatedPtrField<std::string>;

  // What the last actions came to, which a step and a close tell alike.
  template <class Game, class Request>
  void add_results(const std::vector<Game>& games, Request& request) const {
    if (games.size() != static_cast<std::size_t>(options_.count)) {
      throw Error("BAD_INPUT", "expected one entry for each of " + std::to_string(options_.count) + " games, not " +
                                   std::to_string(games.size()));
    }
    for (std::uint32_t row = 0; row < games.size(); ++row) {
      request.add_rewards(games[row].reward);
      if (games[row].final_observation.empty()) continue;
      request.mutable_truncations()->add_rows(row);
      append(spec_, games[row].final_observation, row, *request.mutable_truncations()->mutable_final_observations());
    }
  }

  // Calls the games' replica, first finding them another if they have none or it turns out to be dead.
  // `handles` is the request's own field, since each replica has other handles.
  v1::PlayResponse call(v1::PlayRequest& request, Handles& handles) {
    if (closed_) throw Error("UNKNOWN_HANDLE", "these agents have been closed");
    if (stream_) {
      try {
        handles = handles_;
        return stream_->call(request);
      } catch (const Error& error) {
        if (error.reason != "UNAVAILABLE") throw;
        if (snapshots_.empty()) {
          throw Error(error.reason, std::string("the games were lost with their replica, ") + error.what());
        }
        stream_.reset();
      }
    }
    reopen();
    handles = handles_;
    return stream_->call(request);
  }

  // Lets a paused game move too.
  void watch() {
    std::unique_lock lock(mutex_);
    while (!closing_.wait_for(lock, kPause, [this] { return closed_; })) move_if_draining();
  }

  void move_if_draining() try {
    if (!stream_ || !stream_->draining()) return;
    v1::PlayRequest request;
    *request.mutable_close()->mutable_handles() = handles_;
    request.mutable_close()->set_want_snapshots(true);
    snapshots_ = stream_->call(request).close().snapshots();
    stream_.reset();
    open_anywhere();
  } catch (const Error&) {
    // The next call meets the same trouble and reports it.
  }

  void reopen() {
    for (const auto deadline = Clock::now() + options_.timeout;; std::this_thread::sleep_for(kPause)) {
      try {
        return open_anywhere();
      } catch (const Error& error) {
        if (!is_transient(error) || Clock::now() > deadline) throw;
      }
    }
  }

  // Tries each address once, starting after the one that was tried last.
  void open_anywhere() {
    std::string reason, causes;
    for (std::size_t tries = 0; tries < options_.addresses.size(); ++tries) {
      try {
        return open_at(options_.addresses[next_address_++ % options_.addresses.size()]);
      } catch (const Error& error) {
        if (!is_transient(error)) throw;
        reason = error.reason;
        causes += (causes.empty() ? "" : "; ") + std::string(error.what());
      }
    }
    throw Error(reason, "no Playcall server took the games: " + causes);
  }

  void open_at(const std::string& address) {
    v1::PlayRequest request;
    v1::OpenRequest& open = *request.mutable_open();
    open.set_policy(policy_);
    open.set_count(options_.count);
    open.set_sample(options_.sample);
    *open.mutable_snapshots() = snapshots_;
    if (snapshots_.empty() && options_.seed) {
      for (int row = 0; row < options_.count; ++row) open.add_seeds(*options_.seed + row);
    }
    auto stream = std::make_unique<Stream>(address, options_);
    const v1::OpenResponse reply = stream->call(request).open();
    stream_ = std::move(stream);
    handles_ = reply.handles();
    spec_ = reply.policy().spec();
  }

  const std::string policy_;
  const Options options_;
  v1::PolicySpec spec_;
  std::size_t next_address_ = 0;
  std::unique_ptr<Stream> stream_;
  Handles handles_;
  std::uint64_t step_number_ = 0;
  // The games as they are now, or empty while only their replica knows that.
  google::protobuf::RepeatedPtrField<v1::Snapshot> snapshots_;
  bool closed_ = false;
  std::mutex mutex_;
  std::condition_variable closing_;
  std::thread watcher_;
};

Agents::Agents(std::string policy, Options options)
    : games_(std::make_unique<Games>(std::move(policy), std::move(options))) {}

Agents::~Agents() = default;

std::vector<Decision> Agents::step(const std::vector<Turn>& turns, const std::vector<std::string>& outputs) {
  return games_->step(turns, outputs);
}

void Agents::close(const std::vector<Ending>& endings) { games_->close(endings); }

}  // namespace playcall
