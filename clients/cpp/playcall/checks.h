// Checks on what a game gives.

#pragma once

#include "playcall/messages.h"

namespace playcall::detail {

// Why these games cannot be resumed with this policy, if they cannot.
std::optional<Error> check_snapshot(const Snapshot& snapshot, const std::string& policy);

// Gives an input exactly the policy's members: it pads each list, adds its count, and drops what is critic-only.
// Returns why that cannot be done, if it cannot. The values are left to whatever runs the policy.
// `where` follows the observation's name in the error, as " in row 3" does.
std::optional<Error> conform(StepInput& input, RequestKind kind, const Policy& policy, const std::string& where = "");

std::optional<Error> check_statistics(const Scalars& statistics, const std::string& where = "");

Error bad_reward();

// `observation "screen"`, or `the observation` for a space that is not a dictionary.
std::string label(const char* role, const std::string& name);

// A server cannot parse a message with any other text in it, and so cannot say which request it refuses.
bool is_utf8(const std::string& text);

// "pong" for "pong@3".
std::string without_version(const std::string& policy);

Error no_answer(const std::string& address, std::chrono::steady_clock::duration waited);

}  // namespace playcall::detail
