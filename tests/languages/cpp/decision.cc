// Times one sampling agent's decisions through a local group, and prints the best round: decision POLICY.onnx STEPS

#include <cmath>
#include <iostream>

#include "playcall/agents.h"

namespace {

constexpr int kRounds = 5;

// Every list is full, every mask allows all, and every choice is its lowest.
playcall::Observation example(const playcall::Policy& policy) {
  playcall::Observation observation;
  for (const playcall::Space& space : policy.observations) {
    std::vector<float> numbers(space.size(), 1);
    for (std::size_t at = 0; space.name != "action_mask" && at < numbers.size(); ++at) {
      if (space.discrete) {
        numbers[at] = static_cast<float>(space.low[at % space.low.size()]);
      } else if (space.dtype.rfind("float", 0) == 0) {
        numbers[at] = static_cast<float>(std::sin(at));
      }
    }
    observation[space.name] = numbers;
  }
  for (const playcall::Space& space : policy.observations) {
    if (!space.count.empty()) observation.erase(space.count);
  }
  return observation;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: decision POLICY.onnx STEPS");
  playcall::Options options;
  options.sample = true;
  playcall::AgentGroup group("npc", playcall::PolicyFile::load(argv[1]), options);
  const playcall::Observation observation = example(group.describe());
  const int steps = std::stoi(argv[2]);
  std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
  // The first round is the warm-up.
  for (int round = 0; round <= kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < steps; ++step) {
      group.submit(0, observation, 0.1);
      if (group.poll(std::chrono::seconds(0)).empty()) throw playcall::Error(group.errors().at(0));
    }
    if (round > 0) best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  std::cout << R"({"microseconds": )" << best.count() / steps << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
