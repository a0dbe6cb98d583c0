// From the addresses that a caller gives to the replicas that they stand for.

#pragma once

#include "playcall/agents.h"

namespace playcall::detail {

// Whether this is a HOST:PORT with a name to look up. Any other address is gRPC's to interpret, as one replica.
bool needs_lookup(const std::string& address);

// Throws if the addresses or the token cannot be used.
void check_access(const Options& options);

// Whether there is a token that may go no further than loopback.
bool token_must_stay_local(const Options& options);

// Blocks, and gives the name's records as IP:PORT. A name that does not resolve has none.
std::vector<std::string> look_up(const std::string& address);

}  // namespace playcall::detail
