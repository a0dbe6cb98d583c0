#include "playcall/checks.h"

#include <algorithm>

#include "playcall/addresses.h"

namespace playcall::detail {
namespace {

std::optional<Error> check_observation(const Observation& observation, const char* role, const Policy& policy,
                                       const std::string& where) {
  const auto refusal = [&](const std::string& name, const std::string& fault) {
    const std::string what = name.empty() ? std::string("the ") + role : role + (" \"" + name + '"');
    return Error("BAD_INPUT", what + where + ' ' + fault);
  };
  for (const Space& space : policy.observations) {
    const auto member = observation.find(space.name);
    if (member == observation.end()) return refusal(space.name, "is missing");
    const std::size_t size = std::visit([](const auto& numbers) { return numbers.size(); }, member->second);
    if (size == space.size()) continue;
    return refusal(space.name,
                   "has " + std::to_string(size) + " numbers; the policy takes " + std::to_string(space.size()));
  }
  for (const auto& member : observation) {
    const auto has_name = [&](const Space& space) { return space.name == member.first; };
    if (std::none_of(policy.observations.begin(), policy.observations.end(), has_name)) {
      return refusal(member.first, "is not one that the policy takes");
    }
  }
  return std::nullopt;
}

}  // namespace

Options checked(const std::string& policy, Options options) {
  if (!is_utf8(policy)) throw Error("BAD_INPUT", "the policy's name is not UTF-8");
  if (options.addresses.empty()) throw Error("BAD_INPUT", "`addresses` needs at least one HOST:PORT");
  for (const std::string& address : options.addresses) {
    const std::string scheme = address.substr(0, address.find("://"));
    if (scheme != address && (scheme == "http" || scheme == "https" || scheme == "ws" || scheme == "wss")) {
      throw Error("BAD_INPUT", "this client speaks gRPC, so an address has the form HOST:PORT, not " + address);
    }
    if (token_must_stay_local(options) && !is_loopback(address)) {
      throw Error("BAD_INPUT",
                  "the token would travel unencrypted to " + address + "; give `tls`, or set `allow_plaintext_token`");
    }
  }
  // gRPC would abort the process over such a header.
  if (std::any_of(options.token.begin(), options.token.end(), [](char c) { return c < ' ' || c > '~'; })) {
    throw Error("BAD_INPUT", "the token must be printable ASCII, with no line break");
  }
  if (options.hang_timeout.count() <= 0) throw Error("BAD_INPUT", "`hang_timeout` must be more than zero");
  for (auto* timeout : {&options.timeout, &options.hang_timeout, &options.failover_timeout}) {
    *timeout = std::clamp<std::chrono::milliseconds>(*timeout, {}, kForever);
  }
  return options;
}

bool token_must_stay_local(const Options& options) {
  return !options.token.empty() && !options.tls && !options.allow_plaintext_token;
}

std::optional<Error> check_snapshot(const Snapshot& snapshot, const std::string& policy) {
  if (snapshot.policy != without_version(policy)) {
    return Error("BAD_INPUT", "the snapshot is of policy \"" + snapshot.policy + "\", not of \"" + policy + '"');
  }
  if (snapshot.games.empty()) return Error("BAD_INPUT", "the snapshot holds no game");
  return std::nullopt;
}

std::optional<Error> check_input(const StepInput& input, RequestKind kind, const Policy& policy,
                                 const std::string& where) {
  if (!std::all_of(input.outputs.begin(), input.outputs.end(), is_utf8)) {
    return Error("BAD_INPUT", "an output's name is not UTF-8");
  }
  if (kind == RequestKind::kStep) {
    if (auto error = check_observation(input.observation, "observation", policy, where)) return error;
  }
  if (input.final_observation.empty()) return std::nullopt;
  return check_observation(input.final_observation, "final observation", policy, where);
}

std::string without_version(const std::string& policy) { return policy.substr(0, policy.find('@')); }

}  // namespace playcall::detail
