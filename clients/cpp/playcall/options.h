// The options that a game gives, and those that it leaves to the environment.

#pragma once

#include "playcall/agents.h"

namespace playcall::detail {

constexpr std::chrono::hours kForever{24 * 365};

// Throws if the client cannot work with them. They come back with a seed, and with timeouts that a clock can add.
Options checked(const std::string& policy, Options options);

std::uint64_t random_number();

}  // namespace playcall::detail
