#include <algorithm>
#include <iostream>
#include <list>

#include "playcall/agents.h"
#include "playcall/backend.h"
#include "playcall/checks.h"
#include "playcall/options.h"

namespace playcall {
namespace {

using detail::Agent, detail::bad_reward, detail::Clock, detail::StepInput;

// A sleeping thread wakes a little after the time that it asked for.
constexpr std::chrono::microseconds kWakeUpTime{150};

// A server keeps 128 characters of a key, which take at most this much.
constexpr std::size_t kMaxKeyBytes = 512;

// The key as text that a message can hold.
std::string recorded_name(const Key& key) {
  if (key.is_integer()) return std::to_string(key.integer());
  std::string name = key.text();
  if (!detail::is_utf8(name))
    std::replace_if(name.begin(), name.end(), [](unsigned char it) { return it >= 0x80; }, '?');
  name.resize(std::min(name.size(), kMaxKeyBytes));
  while (!detail::is_utf8(name)) name.pop_back();
  return name;
}

Error naming(const Key& key, const Error& error) {
  const std::string name = key.is_integer() ? std::to_string(key.integer()) : '"' + key.text() + '"';
  return {error.reason, "agent " + name + ": " + error.what()};
}

void warn(const std::string& message) { std::clog << "playcall: " + message + '\n'; }

// For the error of an agent whose key has been reused. Under that key, it would blame the wrong agent.
void warn_of_earlier(const Error& named) { warn(std::string("an earlier ") + named.what()); }

}  // namespace

class AgentGroup::Impl {
 public:
  Impl(std::shared_ptr<const detail::Source> source, std::string policy, Options options)
      : source_(std::move(source)),
        policy_(std::move(policy)),
        options_(detail::checked(policy_, std::move(options))),
        next_seed_(options_.seed.value_or(0)),
        backend_(source_->start(policy_, options_, [this] { collect(); })) {}

  // NOLINTNEXTLINE(bugprone-exception-escape): `close` throws only when memory runs out.
  ~Impl() { close(); }

  void submit(const Key& key, StepInput input, const std::optional<Snapshot>& snapshot) {
    const auto lock = backend().lock();
    auto found = alive_.find(key);
    if (found == alive_.end()) {
      if (last_finished_.erase(key) > 0) {
        if (const auto unpolled = errors_.extract(key)) warn_of_earlier(unpolled.mapped());
      }
      Snapshot::Game origin;
      origin.seed = next_seed_++;
      if (const auto error = snapshot ? check_resumable(*snapshot) : std::nullopt) return report(key, *error);
      const std::optional<bool> sample = snapshot && !options_.sample.has_value() ? snapshot->sample : options_.sample;
      const Snapshot::Game& game = snapshot ? snapshot->games.front() : origin;
      found = alive_.emplace(key, std::make_shared<Agent>(game, sample, recorded_name(key))).first;
      backend_->add(found->second);
    } else if (snapshot) {
      if (detail::fits_float(input.reward)) found->second->carried_reward += input.reward;
      return report(key, {"BAD_INPUT", "only a new key takes a snapshot; finish this agent first"});
    }
    if (!detail::fits_float(input.reward)) return report(key, bad_reward());
    Agent& agent = *found->second;
    if (agent.waiting) {
      ++skipped_;
      input.reward += agent.waiting->reward;
    } else {
      hold(agent);
    }
    agent.waiting = std::make_shared<StepInput>(std::move(input));
  }

  void finish(const Key& key, double reward, Observation final_observation, Scalars statistics) {
    const auto lock = backend().lock();
    const auto entry = alive_.extract(key);
    if (!entry) return;
    if (!detail::fits_float(reward)) {
      report(key, bad_reward());
      reward = 0;
    }
    if (const auto error = detail::check_statistics(statistics)) {
      report(key, *error);
      statistics.clear();
    }
    Agent& agent = *entry.mapped();
    hold(agent);
    // The queued step will never be taken, but a mistake in it should still be heard of.
    if (const auto policy = agent.waiting ? backend_->policy() : nullptr) {
      if (const auto error = conform(*agent.waiting, detail::RequestKind::kStep, *policy)) report(key, *error);
    }
    agent.drop(agent.waiting);
    agent.ending = std::make_shared<StepInput>(
        StepInput{{}, reward, true, std::move(final_observation), {}, {}, std::move(statistics)});
    finished_.push_back({key, entry.mapped()});
    last_finished_.insert_or_assign(key, entry.mapped());
    decisions_.erase(key);
  }

  std::map<Key, Decision> poll(std::chrono::duration<double> timeout) {
    using Seconds = decltype(timeout);
    const Seconds wait = timeout.count() > 0 ? std::min<Seconds>(timeout, detail::kForever) : Seconds::zero();
    const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(wait) - kWakeUpTime;
    auto lock = backend().lock();
    send_notes(lock, deadline);
    polled_errors_ = std::exchange(errors_, {});
    for (auto entry = last_finished_.begin(); entry != last_finished_.end();) {
      entry = entry->second->closed ? last_finished_.erase(entry) : std::next(entry);
    }
    return std::exchange(decisions_, {});
  }

  Snapshot snapshot(const Key& key) {
    auto lock = backend().lock();
    const auto found = alive_.find(key);
    if (found == alive_.end()) throw naming(key, {"BAD_INPUT", "the group has no such agent"});
    const std::shared_ptr<Agent> agent = found->second;
    if (!agent->has_work()) agent->search.reset();
    agent->wants_snapshot = true;
    const auto done = [&] { return snapshot_error_ || agent->snapshot_ready(); };
    const bool in_time = backend().run_until(lock, Clock::now() + options_.timeout, done);
    agent->wants_snapshot = false;
    if (const auto error = std::exchange(snapshot_error_, std::nullopt)) throw naming(key, *error);
    if (!in_time) throw naming(key, detail::no_answer("the snapshot was not taken", options_.timeout));
    return {detail::without_version(policy_), agent->sample, {backend_->save(*agent)}};
  }

  void close() {
    if (!backend_) return;
    auto lock = backend_->lock();
    // Their games end with the streams.
    for (const auto& [key, agent] : std::exchange(alive_, {})) agent->closed = true;
    // A game that is quitting should not wait for a server to come back.
    backend_->set_patient(false);
    send_notes(lock, Clock::now() + options_.timeout);
    polled_errors_ = std::exchange(errors_, {});
    // No poll follows, so the game might never hear of these.
    for (const auto& [key, error] : polled_errors_) warn(error.what());
    if (!finished_.empty()) warn("the group closed before a server had heard the last of its agents");
    lock.unlock();
    backend_.reset();
  }

  Scalars parameters() { return parameters_of(backend(), *source_, policy_, options_); }
  [[nodiscard]] Policy describe() const { return source_->describe(policy_, options_).policy; }
  [[nodiscard]] const std::map<Key, Error>& errors() const { return polled_errors_; }
  [[nodiscard]] std::uint64_t skipped() const { return skipped_; }

 private:
  // An agent that is yet to close, though its key may be in use again.
  struct Finished {
    Key key;
    std::shared_ptr<Agent> agent;
    bool failed = false;
  };

  detail::Backend& backend() {
    if (!backend_) throw Error("UNKNOWN_HANDLE", "this group has been closed");
    return *backend_;
  }

  [[nodiscard]] std::optional<Error> check_resumable(const Snapshot& snapshot) const {
    if (snapshot.games.size() <= 1) return detail::check_snapshot(snapshot, policy_);
    return Error("BAD_INPUT", "the snapshot holds " + std::to_string(snapshot.games.size()) + " games, not 1");
  }

  // Keeps an agent's next input for `poll`. New work has the whole of the failover timeout.
  static void hold(Agent& agent) {
    if (!agent.has_work()) agent.search.reset();
    agent.held = true;
  }

  void send_notes(detail::Backend::Lock& lock, Clock::time_point deadline) {
    for (const auto& [key, agent] : alive_) agent->held = false;
    for (const Finished& finished : finished_) finished.agent->held = false;
    backend_->run_until(lock, deadline, [this] {
      const auto has_work = [](const auto& entry) { return entry.second->has_work(); };
      return finished_.empty() && std::none_of(alive_.begin(), alive_.end(), has_work);
    });
  }

  void report(const Key& key, const Error& error) { errors_.insert_or_assign(key, naming(key, error)); }

  void collect() {
    for (auto entry = alive_.begin(); entry != alive_.end();) {
      entry = collect_alive(entry->first, *entry->second) ? std::next(entry) : alive_.erase(entry);
    }
    for (auto entry = finished_.begin(); entry != finished_.end();) {
      entry = collect_finished(*entry) ? std::next(entry) : finished_.erase(entry);
    }
  }

  // Gives whether to keep the agent.
  bool collect_alive(const Key& key, Agent& agent) {
    if (agent.answer) decisions_.insert_or_assign(key, agent.commit());
    if (agent.snapshot_error) snapshot_error_ = std::exchange(agent.snapshot_error, std::nullopt);
    if (!agent.error) return true;
    const Error error = *agent.error;
    agent.error.reset();
    report(key, error);
    // A saved game that cannot be resumed spawns nothing, so the game can try another or start afresh.
    const bool unresumable = error.reason == "BAD_INPUT" || error.reason == "VERSION_GONE";
    agent.closed = unresumable && !agent.ever_opened && !agent.history.fresh();
    return !agent.closed;
  }

  // Gives whether to keep the agent.
  bool collect_finished(Finished& finished) {
    Agent& agent = *finished.agent;
    if (agent.answer) agent.commit();
    if (!agent.error) return !agent.closed;
    const Error error = *agent.error;
    agent.error.reset();
    if (const auto last = last_finished_.find(finished.key);
        last != last_finished_.end() && last->second == finished.agent) {
      report(finished.key, error);
    } else {
      warn_of_earlier(naming(finished.key, error));
    }
    // Only its last step failed, so its episode can still end.
    if (agent.ending) return true;
    // It goes with no episode end: without its final observation, a time limit would pass for a death.
    if (std::exchange(finished.failed, true)) agent.closed = true;
    agent.close_quietly();
    return !agent.closed;
  }

  const std::shared_ptr<const detail::Source> source_;
  const std::string policy_;
  const Options options_;
  std::uint64_t next_seed_;
  std::uint64_t skipped_ = 0;
  std::map<Key, Error> polled_errors_;

  // Guarded by the backend's lock.
  std::map<Key, std::shared_ptr<Agent>> alive_;
  std::list<Finished> finished_;
  // The agent that each free key last had, until a poll has found it closed.
  std::map<Key, std::shared_ptr<Agent>> last_finished_;
  std::map<Key, Decision> decisions_;
  std::map<Key, Error> errors_;
  std::optional<Error> snapshot_error_;

  // Last, since its thread uses the rest.
  std::unique_ptr<detail::Backend> backend_;
};

AgentGroup::AgentGroup(std::shared_ptr<const detail::Source> source, std::string policy, Options options)
    : impl_(std::make_unique<Impl>(std::move(source), std::move(policy), std::move(options))) {}

AgentGroup::AgentGroup(AgentGroup&& other) noexcept = default;
AgentGroup& AgentGroup::operator=(AgentGroup&& other) noexcept = default;
AgentGroup::~AgentGroup() = default;

void AgentGroup::submit(const Key& key, Observation observation, double reward, std::vector<std::string> outputs,
                        const std::optional<Snapshot>& snapshot, Members action) {
  impl_->submit(key, {std::move(observation), reward, false, {}, std::move(outputs), std::move(action)}, snapshot);
}

void AgentGroup::finish(const Key& key, double reward, Observation final_observation, Scalars stats) {
  impl_->finish(key, reward, std::move(final_observation), std::move(stats));
}

double AgentGroup::parameter(const std::string& name, double otherwise) {
  return parameters().emplace(name, otherwise).first->second;
}

std::map<Key, Decision> AgentGroup::poll(std::chrono::duration<double> timeout) { return impl_->poll(timeout); }
const std::map<Key, Error>& AgentGroup::errors() const { return impl_->errors(); }
std::uint64_t AgentGroup::skipped() const { return impl_->skipped(); }
Scalars AgentGroup::parameters() { return impl_->parameters(); }
Policy AgentGroup::describe() const { return impl_->describe(); }
Snapshot AgentGroup::snapshot(const Key& key) { return impl_->snapshot(key); }
void AgentGroup::close() { impl_->close(); }

}  // namespace playcall
