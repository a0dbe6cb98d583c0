// A saved game as JSON, in which each game is the protocol's Snapshot in protobuf's JSON form.

#include <set>

#include "playcall/agents.h"
#include "playcall/json.h"

namespace playcall {
namespace {

using detail::Json, detail::to_json;

constexpr std::string_view kSnapshotFormat = "playcall.snapshot";

std::string game_to_json(const Snapshot::Game& game) {
  return R"({"version":)" + std::to_string(game.version) + R"(,"seed":")" + std::to_string(game.seed) +
         R"(","step_number":")" + std::to_string(game.step_number) + R"(","episode_return":)" +
         to_json(game.episode_return) + R"(,"state":")" + detail::to_base64(game.state) + R"("})";
}

Snapshot::Game game_from_json(const Json& game) {
  const std::set<std::string> fields{"version", "seed", "step_number", "episode_return", "state"};
  if (game.kind != Json::Kind::kObject) throw detail::BadJson("a game is not a JSON object");
  for (const Json& field : game.object()) {
    if (fields.count(field.key) == 0) throw detail::BadJson("a game has no field " + to_json(field.key));
  }
  return {game["version"].uint32(), game["seed"].uint64(), game["step_number"].uint64(),
          game["episode_return"].number(), detail::from_base64(game["state"].string())};
}

Snapshot snapshot_from_json(const Json& saved) {
  if (saved["format"].text != kSnapshotFormat) {
    throw Error("BAD_INPUT", "the snapshot is damaged, or is not a Playcall snapshot");
  }
  const Json& version = saved["format_version"];
  const bool has_version = version.kind == Json::Kind::kNumber;
  if (!has_version || (version.number() != 1 && version.number() != 2)) {
    const std::string found = has_version ? "format version " + version.text : "no format version";
    throw Error("BAD_INPUT", "the snapshot has " + found + ", but this Playcall reads 1 and 2");
  }
  const Json& sample = saved["sample"];
  const bool as_scored = version.number() == 2 && sample.kind == Json::Kind::kNull && !sample.key.empty();
  if (saved["policy"].kind != Json::Kind::kString || (!as_scored && sample.kind != Json::Kind::kBool) ||
      saved["games"].array().empty()) {
    throw detail::BadJson("it needs a policy, a sampling flag and at least one game");
  }
  Snapshot snapshot;
  snapshot.policy = saved["policy"].string();
  if (!as_scored) snapshot.sample = sample.boolean();
  for (const Json& game : saved["games"].array()) snapshot.games.push_back(game_from_json(game));
  return snapshot;
}

}  // namespace

std::string Snapshot::to_bytes() const {
  std::string sampling = "null";
  if (sample.has_value()) sampling = *sample ? "true" : "false";
  std::string json = R"({"format":)" + to_json(kSnapshotFormat) + R"(,"format_version":2,"policy":)" + to_json(policy) +
                     R"(,"sample":)" + sampling + R"(,"games":[)";
  for (const Game& game : games) json.append(&game == games.data() ? "" : ",") += game_to_json(game);
  return json + "]}\n";
}

Snapshot Snapshot::from_bytes(const std::string& bytes) try {
  return snapshot_from_json(Json::parse(bytes));
} catch (const detail::BadJson& error) {
  throw Error("BAD_INPUT", std::string("the snapshot is damaged: ") + error.what());
}

}  // namespace playcall
