#include "playcall/agents.h"

#include <algorithm>
#include <deque>
#include <tuple>

#include "playcall/backend.h"
#include "playcall/checks.h"
#include "playcall/options.h"

namespace playcall {
namespace detail {

// One call of all the games, which takes effect for all of them or for none.
struct Call {
  explicit Call(RequestKind kind) : kind(kind) {}

  [[nodiscard]] bool repeats(const Call& earlier) const {
    const auto fields = [](const StepInput& it) {
      return std::tie(it.observation, it.reward, it.episode_boundary, it.final_observation, it.outputs, it.action,
                      it.statistics);
    };
    const auto same = [&](const auto& left, const auto& right) { return fields(*left) == fields(*right); };
    return kind == earlier.kind && std::equal(inputs.begin(), inputs.end(), earlier.inputs.begin(), same);
  }

  RequestKind kind;
  std::vector<std::shared_ptr<StepInput>> inputs;
  bool started = false;
  // Its caller has been told that it will still be taken.
  bool late = false;
  bool done = false;
  // Its error is that of an earlier call.
  bool dropped = false;
  std::optional<Error> error;
  std::vector<Decision> decisions;
  std::vector<Snapshot::Game> snapshots;
};

}  // namespace detail

namespace {

using detail::Agent, detail::Call, detail::Clock, detail::RequestKind, detail::StepInput;

constexpr std::size_t kMaxLateCalls = 1000;

Error closed_error() { return {"UNKNOWN_HANDLE", "these agents have been closed"}; }

Error reported_late(const Error& error) {
  const std::string preface = "an earlier call failed after it had timed out, and none has been taken since: ";
  return {error.reason, preface + error.what(), error.rows};
}

Options vector_options(const std::string& policy, Options options) {
  // A call's own timeout ends its wait for a replica.
  options.failover_timeout = detail::kForever;
  options = detail::checked(policy, std::move(options));
  if (options.count < 1) throw Error("BAD_INPUT", "`count` must be 1 or more");
  // This option promises a failover within the call that finds its replica hanging.
  if (options.snapshot_every_step) options.hang_timeout = std::min(options.hang_timeout, options.timeout / 2);
  return options;
}

}  // namespace

class Agents::Impl {
 public:
  // `saved` is empty for new games.
  Impl(std::shared_ptr<const detail::Source> source, std::string policy, Options options,
       std::vector<Snapshot::Game> saved)
      : source_(std::move(source)),
        name_(std::move(policy)),
        options_(vector_options(name_, std::move(options))),
        backend_(source_->start(name_, options_, [this] { collect(); })) {
    std::uint64_t seed = options_.seed.value_or(0);
    while (saved.size() < count()) saved.emplace_back().seed = seed++;
    auto lock = backend_->lock();
    for (Snapshot::Game& game : saved) {
      backend_->add(agents_.emplace_back(std::make_shared<Agent>(std::move(game), options_.sample)));
    }
    backend_->set_patient(false);
    wait(lock, enqueue(Call(RequestKind::kOpen)));
    backend_->set_patient(true);
    policy_ = backend_->policy();
  }

  std::vector<Decision> step(const std::vector<Turn>& turns, const std::vector<std::string>& outputs) {
    const std::scoped_lock one_call(call_mutex_);
    Call call(RequestKind::kStep);
    check_count(turns.size());
    for (const Turn& turn : turns) {
      add_row(call, {turn.observation, turn.reward, turn.episode_start, turn.final_observation, outputs, turn.action,
                     turn.stats});
    }
    return std::move(take_once(std::move(call))->decisions);
  }

  Snapshot snapshot() {
    const std::scoped_lock one_call(call_mutex_);
    auto lock = lock_if_open(RequestKind::kSnapshot);
    const auto call = enqueue(Call(RequestKind::kSnapshot));
    wait(lock, call);
    return {policy_->name, options_.sample, std::move(call->snapshots)};
  }

  void close(const std::vector<Ending>& endings) {
    const std::scoped_lock one_call(call_mutex_);
    Call call(RequestKind::kClose);
    check_count(endings.size());
    for (const Ending& ending : endings) {
      add_row(call, {{}, ending.reward, ending.episode_end, ending.final_observation, {}, {}, ending.stats});
    }
    take_once(std::move(call));
    backend_.reset();
  }

  Scalars parameters() {
    const std::scoped_lock one_call(call_mutex_);
    if (!backend_) throw closed_error();
    return parameters_of(*backend_, *source_, name_, options_);
  }

  [[nodiscard]] Policy describe() const { return source_->describe(name_, options_).policy; }

 private:
  [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(options_.count); }

  void check_count(std::size_t given) const {
    if (given == count()) return;
    throw Error("BAD_INPUT",
                "expected one entry for each of " + std::to_string(count()) + " games, not " + std::to_string(given));
  }

  void add_row(Call& call, StepInput input) const {
    const auto row = static_cast<std::uint32_t>(call.inputs.size());
    if (const auto error = detail::conform(input, call.kind, *policy_, " in row " + std::to_string(row))) {
      throw Error(error->reason, error->what(), {row});
    }
    call.inputs.push_back(std::make_shared<StepInput>(std::move(input)));
  }

  // Only a close can follow one that is late, or that failed for some of the games.
  detail::Backend::Lock lock_if_open(RequestKind kind) {
    if (backend_) {
      auto lock = backend_->lock();
      const auto is_closed = [](const auto& agent) { return agent->closed; };
      const bool closing = !calls_.empty() && calls_.back()->kind == RequestKind::kClose;
      if (kind == RequestKind::kClose || !(closing || std::any_of(agents_.begin(), agents_.end(), is_closed))) {
        return lock;
      }
    }
    throw closed_error();
  }

  // A call that repeats one that timed out waits for that one, and is not taken again.
  std::shared_ptr<Call> take_once(Call call) {
    auto lock = lock_if_open(call.kind);
    if (calls_.size() >= kMaxLateCalls) {
      throw Error("OVER_LIMIT", std::to_string(calls_.size()) + " earlier calls are unanswered; this one is not taken");
    }
    const std::shared_ptr<Call> late = std::exchange(last_call_, nullptr);
    const bool retry = late && call.repeats(*late);
    // Going on would leave a gap in the games' memory that the caller has not heard of.
    if (late && late->done && late->error && (!retry || late->dropped)) {
      throw late->dropped ? *late->error : reported_late(*late->error);
    }
    auto taken = retry && !(late->done && late->error) ? late : enqueue(std::move(call));
    try {
      wait(lock, taken);
    } catch (const Error&) {
      if (!taken->done) last_call_ = taken;
      throw;
    }
    return taken;
  }

  std::shared_ptr<Call> enqueue(Call call) { return calls_.emplace_back(std::make_shared<Call>(std::move(call))); }

  void wait(detail::Backend::Lock& lock, const std::shared_ptr<Call>& call) {
    const auto done = [&] { return call->done; };
    if (!backend_->run_until(lock, Clock::now() + options_.timeout, done) && call->started && !call->late) {
      for (const auto& agent : agents_) {
        if (!agent->placement.connection && !agent->answer) backend_->give_up(*agent);
      }
      backend_->run_until(lock, Clock::now(), done);
    }
    if (call->done && call->error) throw Error(*call->error);
    if (call->done) return;
    call->late = true;
    std::string addresses;
    for (const std::string& address : options_.addresses) addresses.append(addresses.empty() ? "" : ", ") += address;
    const Error error = detail::no_answer(addresses, options_.timeout);
    if (call->inputs.empty()) throw Error(error);
    throw Error(error.reason, error.what() + std::string("; the call will still be taken, once"));
  }

  void collect() {
    while (!calls_.empty()) {
      Call& call = *calls_.front();
      if (!std::exchange(call.started, true)) start(call);
      collect_errors(call);
      if (call.error ? !roll_back() : !commit(call)) return;
      call.done = true;
      const std::optional<Error> error = call.inputs.empty() ? std::nullopt : call.error;
      calls_.pop_front();
      if (!error) continue;
      for (const auto& later : std::exchange(calls_, {})) {
        later->error = reported_late(*error);
        later->done = later->dropped = true;
      }
    }
  }

  void start(const Call& call) {
    for (std::size_t row = 0; row < agents_.size(); ++row) {
      Agent& agent = *agents_[row];
      if (agent.closed) continue;
      agent.search.reset();
      agent.wants_open = call.kind == RequestKind::kOpen;
      agent.wants_snapshot = call.kind == RequestKind::kSnapshot;
      if (call.kind == RequestKind::kStep) agent.waiting = call.inputs[row];
      if (call.kind == RequestKind::kClose) agent.ending = call.inputs[row];
    }
  }

  // Keeps the first error, with the rows of all the games that have the same one.
  void collect_errors(Call& call) {
    std::optional<Error> first;
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < agents_.size(); ++row) {
      Agent& agent = *agents_[row];
      const std::optional<Error> error = agent.error ? agent.error : agent.snapshot_error;
      agent.error = agent.snapshot_error = std::nullopt;
      if (!first) first = error;
      if (error && first && error->reason == first->reason && !error->rows.empty()) rows.push_back(row);
    }
    if (!first || call.error) return;
    std::string message = first->what();
    if (!rows.empty()) {
      message += " (row " + std::to_string(rows.front());
      message += rows.size() > 1 ? " and " + std::to_string(rows.size() - 1) + " more)" : ")";
    }
    call.error.emplace(first->reason, message, rows);
  }

  // Gives whether every game has done its part.
  bool commit(Call& call) {
    const auto is_ready = [](const auto& agent) { return agent->answer || !agent->has_work(); };
    if (!std::all_of(agents_.begin(), agents_.end(), is_ready)) return false;
    for (const auto& agent : agents_) {
      if (call.kind == RequestKind::kStep) call.decisions.push_back(agent->commit());
      if (std::exchange(agent->wants_snapshot, false)) call.snapshots.push_back(backend_->save(*agent));
    }
    return true;
  }

  // A game that stepped in another message than the refused one is rebuilt without that step.
  // Gives whether nothing of the call is left in flight.
  bool roll_back() {
    bool finished = true;
    for (const auto& agent : agents_) {
      if (agent->in_flight == RequestKind::kStep || agent->in_flight == RequestKind::kClose) {
        finished = false;
        continue;
      }
      if (std::exchange(agent->answer, nullptr)) agent->leave_replica();
      agent->waiting = agent->sent = agent->ending = nullptr;
      agent->wants_open = agent->wants_snapshot = agent->goes_alone = false;
      agent->carried_reward = 0;
    }
    return finished;
  }

  const std::shared_ptr<const detail::Source> source_;
  const std::string name_;
  const Options options_;
  std::shared_ptr<const Policy> policy_;
  std::mutex call_mutex_;
  // The last step or close, if it timed out.
  std::shared_ptr<Call> last_call_;

  // Guarded by the backend's lock. Calls queue only behind one that timed out.
  detail::AgentList agents_;
  std::deque<std::shared_ptr<Call>> calls_;

  // Last, since its thread uses the rest.
  std::unique_ptr<detail::Backend> backend_;
};

Agents::Agents(std::shared_ptr<const detail::Source> source, std::string policy, Options options,
               const Snapshot* snapshot) {
  std::vector<Snapshot::Game> saved;
  if (snapshot != nullptr) {
    if (const auto error = detail::check_snapshot(*snapshot, policy)) throw Error(*error);
    saved = snapshot->games;
    options.count = static_cast<int>(saved.size());
    if (!options.sample.has_value()) options.sample = snapshot->sample;
  }
  impl_ = std::make_unique<Impl>(std::move(source), std::move(policy), std::move(options), std::move(saved));
}

Agents::~Agents() = default;

std::vector<Decision> Agents::step(const std::vector<Turn>& turns, const std::vector<std::string>& outputs) {
  return impl_->step(turns, outputs);
}

Scalars Agents::parameters() { return impl_->parameters(); }
Policy Agents::describe() const { return impl_->describe(); }
Snapshot Agents::snapshot() { return impl_->snapshot(); }
void Agents::close(const std::vector<Ending>& endings) { impl_->close(endings); }

}  // namespace playcall
