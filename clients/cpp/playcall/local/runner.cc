#include "playcall/local/runner.h"

#include <algorithm>
#include <cstring>

#include "playcall/checks.h"
#include "playcall/local/hashes.h"
#include "playcall/local/values.h"

namespace playcall::detail {
namespace {

constexpr std::size_t kDigestBytes = 16;
constexpr std::size_t kChecksumBytes = 4;
constexpr std::uint64_t kMaxStepNumber = std::uint64_t{1} << 63;
// A larger batch runs in parts, because onnxruntime keeps the memory of its largest run for good.
constexpr std::size_t kMaxRows = 256;
constexpr std::size_t kMaxInputBytes = 1 << 22;

std::size_t max_rows(const Spec& spec) {
  std::size_t bytes = 0;
  for (const GraphTensor& tensor : spec.inputs) bytes += tensor.bytes;
  return std::clamp<std::size_t>(kMaxInputBytes / bytes, 1, kMaxRows);
}

std::string checksum(std::string_view bytes) {
  const std::uint32_t sum = crc32(bytes);
  return {reinterpret_cast<const char*>(&sum), kChecksumBytes};
}

Error damaged(const std::string& fault) { return {"BAD_INPUT", "the snapshot is damaged: " + fault}; }

bool starts_episode(const Agent& agent) { return agent.waiting->episode_boundary || agent.history.fresh(); }

// The reward that the policy sees, and that counts toward this episode.
float reward_of(const Agent& agent) {
  return starts_episode(agent) ? 0 : static_cast<float>(agent.waiting->reward + agent.carried_reward);
}

// Gives whether the work succeeded. If not, the agent has the error, and keeps only the reward of its input.
template <class Work>
bool attempt(Agent& agent, Work work) try {
  work();
  return true;
} catch (const Error& error) {
  // The row marks the error as this agent's own.
  agent.error = Error(error.reason, error.what(), {0});
  agent.wants_open = false;
  agent.drop(agent.unsent());
  return false;
}

}  // namespace

Runner::Runner(std::shared_ptr<const Model> model, Policy policy, Collect collect)
    : model_(std::move(model)),
      spec_(model_->spec()),
      policy_(std::make_shared<Policy>(std::move(policy))),
      collect_(std::move(collect)),
      run_(*model_),
      max_rows_(max_rows(spec_)) {}

bool Runner::run_until(Lock& /*lock*/, Clock::time_point /*deadline*/, const std::function<bool()>& done) {
  collect_();
  while (!done() && advance()) collect_();
  const auto is_closed = [](const auto& agent) { return agent->closed; };
  agents_.erase(std::remove_if(agents_.begin(), agents_.end(), is_closed), agents_.end());
  return done();
}

Snapshot::Game Runner::save(const Agent& agent) const {
  Snapshot::Game game = agent.history.origin;
  if (agent.ever_opened && !game.state.empty()) game.state += checksum(game.state);
  return game;
}

// Gives whether there was any work.
bool Runner::advance() {
  bool any_work = false;
  bool all_can_close = true;
  std::vector<Agent*> stepping;
  std::vector<Agent*> closing;
  for (const auto& each : agents_) {
    Agent& agent = *each;
    if (agent.closed || !agent.has_work()) continue;
    any_work = true;
    if (agent.closing()) {
      closing.push_back(&agent);
      all_can_close &= attempt(agent, [&] { check_input(agent, RequestKind::kClose); });
    } else if ((agent.ever_opened || attempt(agent, [&] { open(agent); })) && agent.waiting) {
      stepping.push_back(&agent);
      if (stepping.size() == max_rows_) step(std::exchange(stepping, {}));
    }
  }
  step(stepping);
  // As on a server, one refused close refuses them all. A group's others go through in the next round.
  if (!all_can_close) return true;
  for (Agent* agent : closing) {
    agent->ending = nullptr;
    agent->closed = true;
  }
  return any_work;
}

void Runner::open(Agent& agent) const {
  if (agent.sample.value_or(false) && !policy_->can_sample) {
    throw Error("BAD_INPUT", title() + " cannot sample, since it was exported without noise; leave `sample` unset");
  }
  Snapshot::Game& game = agent.history.origin;
  check_saved(game);
  if (!game.state.empty()) game.state.resize(game.state.size() - kChecksumBytes);
  game.version = policy_->version;
  agent.ever_opened = true;
  agent.wants_open = false;
}

// The version's number is not compared, since only a server gives a file one.
void Runner::check_saved(const Snapshot::Game& game) const {
  if (!std::isfinite(game.episode_return)) throw damaged("its return is not finite");
  if (game.step_number > kMaxStepNumber) throw damaged("its step number is out of range");
  const std::string_view state = game.state;
  if (state.empty()) return;
  const std::size_t body = std::max(state.size(), kChecksumBytes) - kChecksumBytes;
  if (body < kDigestBytes || state.substr(body) != checksum(state.substr(0, body))) {
    throw damaged("its checksum is wrong");
  }
  if (state.substr(0, kDigestBytes) != model_->digest().substr(0, kDigestBytes)) {
    throw Error("VERSION_GONE", "the snapshot was made by another file than this game's " + title());
  }
  if (body != kDigestBytes + spec_.state_bytes) throw damaged("it is not the size of the state of " + title());
  for (std::size_t tensor = policy_->observations.size(), at = kDigestBytes; at < body; ++tensor) {
    const GraphTensor& input = spec_.inputs[tensor];
    if (!is_sound(input, &state[at])) throw damaged(label("state", input.space.name) + " has NaN or infinity");
    at += input.bytes;
  }
}

// Checks all but the values of the observation, which `gather` checks as it converts them.
void Runner::check_input(Agent& agent, RequestKind kind) const {
  StepInput& input = *agent.unsent();
  if (auto error = conform(input, kind, *policy_)) throw Error(*error);
  if (!fits_float(input.reward + agent.carried_reward)) throw bad_reward();
  for (const std::string& name : input.outputs) static_cast<void>(output_tensor(name));
  if (input.final_observation.empty()) return;
  for (std::size_t tensor = 0; tensor < policy_->observations.size(); ++tensor) {
    const GraphTensor& member = spec_.inputs[tensor];
    std::vector<char> bytes(member.bytes);
    encode(input.final_observation.at(member.space.name), member, "final observation", bytes.data());
  }
}

void Runner::step(const std::vector<Agent*>& agents) {
  run_.reserve(agents.size());
  std::vector<Agent*> rows;
  for (Agent* agent : agents) {
    if (attempt(*agent, [&] { gather(*agent, rows.size()); })) rows.push_back(agent);
  }
  if (rows.empty()) return;
  try {
    run_.run(rows.size());
  } catch (const Error& error) {
    if (rows.size() == 1) {
      attempt(*rows.front(), [&] { throw Error(error); });
    } else {
      // Only those that fail alone are at fault.
      for (Agent* agent : rows) step({agent});
    }
    return;
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Agent& agent = *rows[row];
    if (!attempt(agent, [&] { agent.answer = answer(agent, row); })) continue;
    agent.sent = std::exchange(agent.waiting, nullptr);
    agent.carried_reward = 0;
  }
}

void Runner::gather(Agent& agent, std::size_t row) {
  const StepInput& input = *agent.waiting;
  check_input(agent, RequestKind::kStep);
  std::size_t tensor = 0;
  for (const Space& space : policy_->observations) {
    encode(input.observation.at(space.name), spec_.inputs[tensor], "observation", run_.input(tensor, row));
    ++tensor;
  }
  check_mask(spec_, input.observation, input.action.empty() ? Members() : checked_action(spec_, input.action));

  const Snapshot::Game& game = agent.history.origin;
  for (std::size_t at = 0; at < spec_.state_bytes; at += spec_.inputs[tensor++].bytes) {
    if (starts_episode(agent)) {
      std::memset(run_.input(tensor, row), 0, spec_.inputs[tensor].bytes);
    } else {
      std::memcpy(run_.input(tensor, row), &game.state[kDigestBytes + at], spec_.inputs[tensor].bytes);
    }
  }
  if (policy_->uses_reward) *reinterpret_cast<float*>(run_.input(tensor++, row)) = reward_of(agent);
  if (policy_->can_sample) {
    *run_.input(tensor++, row) = agent.sample.value_or(spec_.scored_by_sampling) ? 1 : 0;
    make_noise(game.seed, game.step_number + 1, reinterpret_cast<float*>(run_.input(tensor, row)), spec_.noise_size);
  }
}

std::unique_ptr<Answer> Runner::answer(const Agent& agent, std::size_t row) {
  const StepInput& input = *agent.waiting;
  const std::size_t first_state = policy_->actions.size();
  const std::size_t first_output = first_state + policy_->state.size();
  // Even the outputs that were not asked for: NaN logits still yield a choice that looks valid. Masked ones may be
  // infinite.
  for (std::size_t tensor = 0; tensor < spec_.outputs.size(); ++tensor) {
    if (is_sound(spec_.outputs[tensor], run_.output(tensor, row), tensor >= first_output)) continue;
    throw Error("POLICY_FAILED",
                title() + " gave NaN or infinity as \"" + spec_.outputs[tensor].name + "\"; nothing advanced");
  }

  Decision decision{{}, {}, policy_->version};
  if (!input.action.empty()) decision.action = checked_action(spec_, input.action);
  for (std::size_t tensor = 0; input.action.empty() && tensor < first_state; ++tensor) {
    decision.action[spec_.outputs[tensor].space.name] = decode(spec_.outputs[tensor], run_.output(tensor, row));
  }
  for (const std::string& name : input.outputs) {
    const std::size_t tensor = output_tensor(name);
    decision.outputs[name] = decode(spec_.outputs[tensor], run_.output(tensor, row));
  }

  const Snapshot::Game& before = agent.history.origin;
  const double episode_return = starts_episode(agent) ? 0 : before.episode_return + reward_of(agent);
  Snapshot::Game after{policy_->version, before.seed, before.step_number + 1, episode_return, ""};
  after.state.reserve(kDigestBytes + spec_.state_bytes);
  after.state.append(model_->digest(), 0, kDigestBytes);
  for (std::size_t tensor = first_state; tensor < first_output; ++tensor) {
    const GraphTensor& state = spec_.outputs[tensor];
    if (!input.action.empty() && state.space.name == "last_action" && state.type == ElementType::kFloat32) {
      const std::vector<float> features = action_features(spec_, decision.action);
      if (features.size() == state.size) std::memcpy(run_.output(tensor, row), features.data(), state.bytes);
    }
    after.state.append(run_.output(tensor, row), state.bytes);
  }
  return std::make_unique<Answer>(Answer{std::move(decision), std::nullopt, std::move(after)});
}

std::size_t Runner::output_tensor(const std::string& name) const {
  std::string names;
  for (std::size_t tensor = spec_.outputs.size() - policy_->outputs.size(); tensor < spec_.outputs.size(); ++tensor) {
    if (spec_.outputs[tensor].space.name == name) return tensor;
    names.append(names.empty() ? "\"" : ", \"").append(spec_.outputs[tensor].space.name) += '"';
  }
  throw Error("BAD_INPUT", title() + " has no output \"" + name + "\"; it has " + (names.empty() ? "none" : names));
}

}  // namespace playcall::detail
