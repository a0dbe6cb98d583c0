#include "playcall/checks.h"

#include <algorithm>
#include <cmath>

namespace playcall {

std::size_t Space::size() const {
  std::size_t size = 1;
  for (const std::uint32_t length : shape) size *= length;
  return size;
}

namespace detail {
namespace {

constexpr std::size_t kMaxStatistics = 64;
constexpr std::size_t kMaxStatisticNameBytes = 128;

std::size_t length_of(const std::vector<double>& numbers) { return numbers.size(); }
std::size_t length_of(const Numbers& numbers) {
  return std::visit([](const auto& vector) { return vector.size(); }, numbers);
}

Error refusal(const char* role, const std::string& name, const std::string& where, const std::string& fault) {
  return {"BAD_INPUT", label(role, name) + where + ' ' + fault};
}

template <class Map>
std::optional<Error> check_members(const Map& members, const char* role, const std::vector<Space>& spaces,
                                   const std::string& where) {
  for (const Space& space : spaces) {
    const auto member = members.find(space.name);
    if (member == members.end()) return refusal(role, space.name, where, "is missing");
    const std::size_t size = length_of(member->second);
    if (size == space.size()) continue;
    return refusal(role, space.name, where,
                   "has " + std::to_string(size) + " numbers; the policy takes " + std::to_string(space.size()));
  }
  for (const auto& member : members) {
    const auto has_name = [&](const Space& space) { return space.name == member.first; };
    if (std::none_of(spaces.begin(), spaces.end(), has_name)) {
      return refusal(role, member.first, where, "is not one that the policy takes");
    }
  }
  return std::nullopt;
}

std::optional<Error> pad_list(Observation& observation, const char* role, const Space& list, const std::string& where) {
  if (observation.count(list.count) > 0) {
    return refusal(role, list.count, where, "is counted by the client, so give only the list's rows");
  }
  Numbers& numbers = observation[list.name];
  const std::size_t length = length_of(numbers);
  const std::size_t most = list.shape.front();
  const std::size_t width = list.size() / most;
  const std::size_t rows = length / width;
  if (length % width != 0 || rows > most) {
    const std::string given =
        length % width == 0 ? std::to_string(rows) + " rows" : std::to_string(length) + " numbers";
    const std::string taken = "up to " + std::to_string(most) + " rows of " + std::to_string(width) + " numbers";
    return refusal(role, list.name, where, "has " + given + "; the policy takes " + taken);
  }
  std::visit([&](auto& vector) { vector.resize(list.size()); }, numbers);
  observation[list.count] = std::vector<float>{static_cast<float>(rows)};
  return std::nullopt;
}

std::optional<Error> conform(Observation& observation, const char* role, const Policy& policy,
                             const std::string& where) {
  for (const Space& space : policy.critic_only) observation.erase(space.name);
  for (const Space& space : policy.observations) {
    if (space.count.empty()) continue;
    if (auto error = pad_list(observation, role, space, where)) return error;
  }
  return check_members(observation, role, policy.observations, where);
}

}  // namespace

std::optional<Error> check_snapshot(const Snapshot& snapshot, const std::string& policy) {
  if (snapshot.policy != without_version(policy)) {
    return Error("BAD_INPUT", "the snapshot is of policy \"" + snapshot.policy + "\", not of \"" + policy + '"');
  }
  if (snapshot.games.empty()) return Error("BAD_INPUT", "the snapshot holds no game");
  return std::nullopt;
}

std::optional<Error> conform(StepInput& input, RequestKind kind, const Policy& policy, const std::string& where) {
  if (input.conformed) return std::nullopt;
  if (!std::all_of(input.outputs.begin(), input.outputs.end(), is_utf8)) {
    return Error("BAD_INPUT", "an output's name is not UTF-8");
  }
  if (!input.episode_boundary && !(input.final_observation.empty() && input.statistics.empty())) {
    return Error("BAD_INPUT", "a final observation or statistics were given" + where + ", where no episode ends");
  }
  std::optional<Error> error = check_statistics(input.statistics, where);
  if (!error && kind == RequestKind::kStep) error = conform(input.observation, "observation", policy, where);
  if (!error && !input.action.empty()) error = check_members(input.action, "action", policy.actions, where);
  if (!error && !input.final_observation.empty()) {
    error = conform(input.final_observation, "final observation", policy, where);
  }
  input.conformed = !error;
  return error;
}

std::optional<Error> check_statistics(const Scalars& statistics, const std::string& where) {
  if (statistics.size() > kMaxStatistics) {
    return Error("BAD_INPUT", "there are " + std::to_string(statistics.size()) + " statistics" + where +
                                  ", but the limit is " + std::to_string(kMaxStatistics));
  }
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  for (const auto& [name, value] : statistics) {
    if (name.empty() || name.size() > kMaxStatisticNameBytes || !is_utf8(name) ||
        std::any_of(name.begin(), name.end(), is_control)) {
      return Error("BAD_INPUT", "a statistic's name" + where + " must be 1 to " +
                                    std::to_string(kMaxStatisticNameBytes) +
                                    " bytes of UTF-8, with no control character");
    }
    if (!std::isfinite(value)) return refusal("statistic", name, where, "is NaN or infinite");
  }
  return std::nullopt;
}

Error bad_reward() { return {"BAD_INPUT", "the reward is NaN or infinite; it must be a finite float32"}; }

std::string label(const char* role, const std::string& name) {
  return name.empty() ? std::string("the ") + role : role + (" \"" + name + '"');
}

bool is_utf8(const std::string& text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) return false;
    const int continuations = 1 + (lead >= 0xE0) + (lead >= 0xF0);
    std::uint32_t point = lead & 0x3FU >> continuations;
    for (int left = continuations; left > 0; --left, ++at) {
      if (at == text.size() || (text[at] & 0xC0) != 0x80) return false;
      point = point << 6 | (text[at] & 0x3F);
    }
    const bool is_shortest = continuations == 1 + (point >= 0x800) + (point >= 0x10000);
    const bool is_surrogate = point >= 0xD800 && point <= 0xDFFF;
    if (!is_shortest || is_surrogate || point > 0x10FFFF) return false;
  }
  return true;
}

std::string without_version(const std::string& policy) { return policy.substr(0, policy.find('@')); }

Error no_answer(const std::string& address, std::chrono::steady_clock::duration waited) {
  return {"UNAVAILABLE", address + ": no answer in " + std::to_string(waited / std::chrono::milliseconds(1)) + " ms"};
}

}  // namespace detail
}  // namespace playcall
