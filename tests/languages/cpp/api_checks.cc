// Checks the calls that the driver does not make, against the adder policy: api_checks CHECK ADDRESS FOLDER

#include <functional>
#include <iostream>

#include "playcall/agents.h"

namespace {

using playcall::AgentGroup, playcall::Agents, playcall::Options, playcall::Snapshot;

// Longer than any clock can count.
constexpr auto kForever = std::chrono::hours::max();

void expect(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error("expected that " + what);
}

void expect_error(const std::string& words, const std::function<void()>& call) {
  try {
    call();
  } catch (const playcall::Error& error) {
    const std::string found = error.reason + ": " + error.what();
    expect(found.find(words) != std::string::npos, '"' + found + "\" has \"" + words + '"');
    return;
  }
  expect(false, "a call fails with " + words);
}

playcall::Observation pair(float number) { return {{"", std::vector<float>{number, number}}}; }

double first(const playcall::Decision& decision) { return decision.action.at("").front(); }

void keys(const Options& options, const std::string& /*folder*/) {
  AgentGroup group("adder", options);
  group.submit(7, pair(1));
  group.submit("7", pair(2));
  group.submit(UINT64_MAX, {{"", std::vector<std::uint8_t>{3, 3}}});
  group.submit(-5, {{"", std::vector<float>{1, 1}}, {"speed", std::vector<float>{1}}});
  group.submit(8, pair(1), 0, {"\xff"});
  group.submit("\xed\xa0\x80", pair(4));
  group.submit(std::string(511, 'a') + "\xc3\xa9", pair(5));
  AgentGroup moved = std::move(group);
  const auto decisions = moved.poll(kForever);
  expect(first(decisions.at(7)) == 1 && first(decisions.at("7")) == 2, "7 and \"7\" are two agents");
  expect(decisions.size() == 5, "a key may be long, and need not be UTF-8");
  expect(first(decisions.at(UINT64_MAX)) == 3, "bytes and floats share a message");
  expect_error("agent -5: observation \"speed\" is not one", [&] { throw playcall::Error(moved.errors().at(-5)); });
  expect_error("agent 8: an output's name is not UTF-8", [&] { throw playcall::Error(moved.errors().at(8)); });
  moved.close();
  moved.close();
  expect_error("UNKNOWN_HANDLE: this group has been closed", [&] { moved.submit(7, pair(1)); });
}

void saved_vector(const Options& given, const std::string& folder) {
  Options options = given;
  options.count = 2;
  options.sample = true;
  Agents agents("adder@1", options);
  const std::vector<playcall::Turn> turns{{pair(1), 0.5F}, {pair(2), 0.25F}};
  agents.step(turns);
  agents.snapshot().save(folder + "/saved.json");

  const Snapshot saved = Snapshot::load(folder + "/saved.json");
  Agents resumed("adder", given, saved);
  const auto expected = agents.step(turns);
  const auto found = resumed.step(turns);
  expect(found[0].action == expected[0].action && found[1].action == expected[1].action, "both go on alike");

  expect_error(R"(of policy "adder", not of "chooser")", [&] { Agents("chooser", given, saved); });
  expect_error("cannot be written to " + folder + "/no/save: No such", [&] { saved.save(folder + "/no/save"); });
  expect_error("absent.json cannot be read: No such", [&] { Snapshot::load(folder + "/absent.json"); });
  expect_error("format version 3",
               [] { Snapshot::from_bytes(R"({"format":"playcall.snapshot","format_version":3})"); });
  AgentGroup group("adder", given);
  group.submit("orc", pair(1), 0, {}, saved);
  group.poll(kForever);
  expect_error("holds 2 games, not 1", [&] { throw playcall::Error(group.errors().at("orc")); });
}

void describe(const Options& options, const std::string& /*folder*/) {
  const playcall::Policy policy = Agents("chooser", options).describe();
  const playcall::Space& level = policy.observations.at(2);
  expect(level.name == "level" && level.dtype == "int64" && level.discrete, "the level is a choice");
  expect(level.low.at(0) == 1 && level.high.at(0) == 4 && level.size() == 1, "the level is one number from 1 to 4");
  expect(!policy.can_sample && policy.state.empty(), "the chooser neither samples nor remembers");
  expect_error("UNKNOWN_POLICY: there is no policy",
               [&] { static_cast<void>(AgentGroup("chess", options).describe()); });
}

// Against a trainer that listens for the scout.
void teaching_vector(const Options& given, const std::string& /*folder*/) {
  Options options = given;
  options.count = 2;
  Agents agents("scout", options);
  expect(agents.parameters() == playcall::Scalars{{"enemies", 2}}, "the parameters come before the first step");
  expect(AgentGroup("scout", given).parameter("enemies", 4) == 2, "a group has the trainer's parameter");
  expect(AgentGroup("scout", given).parameter("fog", 4) == 4, "a parameter that is not set has the game's default");

  std::vector<playcall::Turn> turns(
      2, {{{"self", std::vector<float>{1, 2}}, {"action_mask", std::vector<float>{1, 1, 1}}}});
  turns[1].observation["enemies"] = std::vector<float>{3, 4};
  turns[1].action = {{"aim", {4, 1}}, {"move", {3}}};
  const auto decisions = agents.step(turns, {"seen"});
  expect(decisions[0].action.at("move")[0] == 1 && decisions[1].action == turns[1].action, "one step is shown");
  expect(decisions[1].outputs.at("seen") == std::vector<double>{3, 7, 1}, "the list has one row");

  turns[0].stats = {{"won", 1}};
  expect_error("in row 0, where no episode ends", [&] { agents.step(turns); });
  turns[0].episode_start = true;
  agents.step(turns);
  agents.close({{}, {0, true, {}, {{"won", 0}}}});
}

void bad_options(const Options& given, const std::string& /*folder*/) {
  Options options = given;
  expect_error("BAD_INPUT: the policy's name is not UTF-8", [&] { AgentGroup("\xff", options); });
  options.hang_timeout = {};
  expect_error("BAD_INPUT: `hang_timeout`", [&] { AgentGroup("adder", options); });
  options = given;
  options.addresses.front().insert(0, "ws://");
  expect_error("BAD_INPUT: this client speaks gRPC", [&] { AgentGroup("adder", options); });
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  const std::map<std::string, decltype(&keys)> checks{{"keys", keys},
                                                      {"saved_vector", saved_vector},
                                                      {"describe", describe},
                                                      {"bad_options", bad_options},
                                                      {"teaching_vector", teaching_vector}};
  Options options;
  options.addresses = {argv[2]};
  options.timeout = std::chrono::milliseconds::max();
  options.hang_timeout = options.failover_timeout = std::chrono::minutes(2);
  checks.at(argv[1])(options, argv[3]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
