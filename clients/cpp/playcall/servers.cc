// Policies that servers run, or a listening trainer.

#include "playcall/addresses.h"
#include "playcall/checks.h"
#include "playcall/driver.h"

namespace playcall {
namespace detail {
namespace {

class Servers : public Source {
 public:
  [[nodiscard]] std::unique_ptr<Backend> start(const std::string& policy, const Options& options,
                                               Backend::Collect collect) const override {
    check_access(options);
    return std::make_unique<Driver>(policy, options, std::move(collect));
  }

  // Asks every address at once, and takes the first answer.
  [[nodiscard]] Description describe(const std::string& policy, const Options& options) const override {
    const Clock::time_point deadline = Clock::now() + options.timeout;
    Transport transport(options);
    std::vector<Error> causes;
    for (const std::string& address : options.addresses) {
      transport.start_get_policy(causes.size(), {address, address}, serialize_get_policy(policy));
      causes.push_back(no_answer(address, options.timeout));
    }
    for (std::size_t ended = 0; ended < causes.size() && Clock::now() < deadline;) {
      for (const auto& event : transport.wait(deadline - Clock::now())) {
        if (event.failure) {
          causes[event.stream] = event.failure->error;
          ++ended;
        } else if (auto described = parse_get_policy(event.message)) {
          return std::move(*described);
        }
      }
    }
    for (const Error& cause : causes) {
      if (cause.reason != "UNAVAILABLE") throw Error(cause);
    }
    throw no_replica("answered", causes);
  }
};

}  // namespace
}  // namespace detail

AgentGroup::AgentGroup(std::string policy, Options options)
    : AgentGroup(std::make_shared<detail::Servers>(), std::move(policy), std::move(options)) {}

Agents::Agents(std::string policy, Options options)
    : Agents(std::make_shared<detail::Servers>(), std::move(policy), std::move(options), nullptr) {}

Agents::Agents(std::string policy, Options options, const Snapshot& snapshot)
    : Agents(std::make_shared<detail::Servers>(), std::move(policy), std::move(options), &snapshot) {}

}  // namespace playcall
