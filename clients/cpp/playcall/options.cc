#include "playcall/options.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <random>
#include <sstream>

#include "playcall/checks.h"

namespace playcall::detail {
namespace {

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::uint64_t default_seed() {
  const std::string text = environment_variable("PLAYCALL_SEED");
  if (text.empty()) return random_number();
  std::uint64_t seed = 0;
  const char* end = text.data() + text.size();
  if (const auto [stop, error] = std::from_chars(text.data(), end, seed); error != std::errc() || stop != end) {
    throw Error("BAD_INPUT", "PLAYCALL_SEED must be a whole number from 0 to 2**64 - 1, not \"" + text + '"');
  }
  // Each group gets a range of seeds of its own.
  static std::atomic<std::uint64_t> groups = 0;
  return seed + (groups++ << 32);
}

}  // namespace

std::vector<std::string> default_addresses() {
  std::string listed = environment_variable("PLAYCALL_SERVER");
  std::replace(listed.begin(), listed.end(), ',', ' ');
  std::istringstream words(listed);
  std::vector<std::string> addresses;
  for (std::string address; words >> address;) addresses.push_back(address);
  if (addresses.empty()) addresses.emplace_back("localhost:50051");
  return addresses;
}

Options checked(const std::string& policy, Options options) {
  if (!is_utf8(policy)) throw Error("BAD_INPUT", "the policy's name is not UTF-8");
  if (options.hang_timeout.count() <= 0) throw Error("BAD_INPUT", "`hang_timeout` must be more than zero");
  for (auto* timeout : {&options.timeout, &options.hang_timeout, &options.failover_timeout}) {
    *timeout = std::clamp<std::chrono::milliseconds>(*timeout, {}, kForever);
  }
  if (!options.seed) options.seed = default_seed();
  return options;
}

std::uint64_t random_number() {
  std::random_device device;
  // Seeds of 52 bits survive any language that reads numbers as doubles, even with a count added.
  return std::uniform_int_distribution<std::uint64_t>(0, std::uint64_t{1} << 52)(device);
}

}  // namespace playcall::detail
