// From the addresses that a caller gives to the replicas that they stand for.

#pragma once

#include <string>
#include <vector>

namespace playcall::detail {

// Whether this is a HOST:PORT with a name to look up. Any other address is gRPC's to interpret, as one replica.
bool needs_lookup(const std::string& address);

// Judged by the text alone, because the records of any other name can change.
bool is_loopback(const std::string& address);

// Blocks, and gives the name's records as IP:PORT. A name that does not resolve has none.
std::vector<std::string> look_up(const std::string& address);

}  // namespace playcall::detail
