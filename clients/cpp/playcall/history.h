// All that is needed to rebuild one agent on another replica: a snapshot, and the steps taken since.

#pragma once

#include "playcall/messages.h"

namespace playcall::detail {

struct History {
  // Whether the agent remembers nothing.
  [[nodiscard]] bool fresh() const { return steps.empty() && origin.state.empty(); }
  [[nodiscard]] std::uint64_t last_step_number() const { return origin.step_number + steps.size(); }

  // Whether a replayed step was answered by the file that answered it before.
  [[nodiscard]] bool is_same_file(std::uint32_t version, std::optional<std::uint32_t> prefix) const {
    return version == origin.version && (!prefix || !digest_prefix || prefix == digest_prefix);
  }

  void add(std::shared_ptr<const StepInput> step, std::uint32_t version, std::optional<std::uint32_t> prefix) {
    // An episode needs nothing that came before it, and stays on the version that answered its first step.
    if (step->episode_boundary || fresh()) restart(version);
    if (steps.empty()) digest_prefix = prefix;
    steps.push_back(std::move(step));
  }

  // `snapshot` is the agent as it is now.
  void renew(Snapshot::Game snapshot) {
    origin = std::move(snapshot);
    steps.clear();
  }

  // Goes on with fresh memory. Version 0 is whichever is current.
  void restart(std::uint32_t version) { renew({version, origin.seed, last_step_number(), 0, ""}); }

  Snapshot::Game origin;
  std::vector<std::shared_ptr<const StepInput>> steps;
  // That of the file which answered the first of them, if the reply gave it.
  std::optional<std::uint32_t> digest_prefix{};
};

}  // namespace playcall::detail
