#include "playcall/backend.h"

namespace playcall::detail {

Scalars parameters_of(Backend& backend, const Source& source, const std::string& policy, Options options) {
  auto lock = backend.lock();
  if (const auto& known = backend.parameters()) return *known;
  lock.unlock();
  options.timeout = std::min(options.timeout, options.hang_timeout);
  Scalars first;
  try {
    first = source.describe(policy, options).parameters;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the game's first step will report the same failure.
  }
  lock.lock();
  auto& known = backend.parameters();
  return known ? *known : known.emplace(first);
}

}  // namespace playcall::detail
