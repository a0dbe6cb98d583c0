// Checks on what a game gives.

#pragma once

#include "playcall/messages.h"

namespace playcall::detail {

constexpr std::chrono::hours kForever{24 * 365};

// Throws if the client cannot work with them. Timeouts come back short enough to add to a clock.
Options checked(const std::string& policy, Options options);

// Whether there is a token that may go no further than loopback.
bool token_must_stay_local(const Options& options);

// Why these games cannot be resumed with this policy, if they cannot.
std::optional<Error> check_snapshot(const Snapshot& snapshot, const std::string& policy);

// Why an input cannot be put in a message, if it cannot. Its values are left to the server.
// `where` follows the observation's name in the error, as " in row 3" does.
std::optional<Error> check_input(const StepInput& input, RequestKind kind, const Policy& policy,
                                 const std::string& where = "");

// "pong" for "pong@3".
std::string without_version(const std::string& policy);

}  // namespace playcall::detail
